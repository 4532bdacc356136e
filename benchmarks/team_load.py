"""Thirty annotators on one app process, each making an edit a second, on SQLite and on PostgreSQL.

    python -m benchmarks.team_load BRAT_FOLDER [SECONDS]

Each labels the components of an essay one by one, then accepts it and goes on to the next.
"""

import asyncio
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

from atc_core.actions.team import managing
from atc_core.workspace.tables import decisions
from benchmarks.socket_annotator import SocketAnnotator
from benchmarks.workspaces import ESSAYS, essays_in, fill
from tests.browser.driving import App
from tests.helpers.making import join
from tests.helpers.postgres import Postgres

ANNOTATORS = 30


async def annotate(app, context, everybody_in, seconds):
    chance = random.Random(context.person.name)
    async with SocketAnnotator.opened(
        app, f"atc-{context.workspace.id[:12]}={context.person.token}"
    ) as annotator:
        while annotator.data["poll"]:
            await asyncio.sleep(0.2)
        await everybody_in.wait()
        started = time.monotonic() + chance.random()
        # People are not in step: each starts somewhere in their first essay.
        made = {annotator.document["id"]: chance.randrange(len(annotator.document["components"]))}
        for second in range(seconds):
            await asyncio.sleep(started + second - time.monotonic())
            components = annotator.document["components"]
            made[annotator.document["id"]] = index = made.get(annotator.document["id"], -1) + 1
            if index == len(components):
                annotator.accept_and_go_on()
            else:
                component = components[index % len(components)]
                label = component["label"] if chance.random() < 0.8 else None
                annotator.edit(
                    kind="label", component=component["key"], label=label or chance.choice(ESSAYS.names)
                )
        await annotator.saved()
        return annotator


async def everybody(app, contexts, seconds):
    barrier = asyncio.Barrier(len(contexts))
    return await asyncio.gather(*(annotate(app, context, barrier, seconds) for context in contexts))


def measure(title, home, folder, seconds):
    manager = join(fill(home, essays_in(folder, 300)), "manager")
    contexts = [join(home, f"annotator {number}") for number in range(ANNOTATORS)]
    managing.assign(manager, [context.person.id for context in contexts], overlap=2, blind_share=0)
    with App(home) as app:
        annotators = asyncio.run(everybody(app, contexts, seconds))
    sent = {
        (item["client"], item["sequence"], item["document_id"], context.person.id)
        for context, annotator in zip(contexts, annotators, strict=True)
        for item in annotator.sent
        if "edit" in item
    }
    with manager.workspace.reading() as db:
        stored = {
            (row.client, row.sequence, row.document_id, row.annotator)
            for row in db.execute(decisions.select())
        }
    waits = [wait for annotator in annotators for wait in annotator.seconds_to_save]
    cuts = quantiles(waits, n=100)
    print(
        f"{title}: {len(sent)} edits, {len(sent ^ stored)} lost or misattributed; saved in {cuts[49]:.2f} s "
        f"(median), {cuts[94]:.2f} s (95%); {sum(wait <= 1 for wait in waits) / len(waits):.1%} within 1 s"
    )


if __name__ == "__main__":
    given = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 120
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        measure("SQLite", Path(scratch) / "sqlite", *given)
        os.environ["ATC_DATABASE_URL"] = postgres.new_database()
        measure("PostgreSQL", Path(scratch) / "postgresql", *given)

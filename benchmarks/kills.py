"""Kills the app at random moments of editing, importing and training, and checks what is left.

    python -m benchmarks.kills BRAT_FOLDER [KILLS]

Edits go to the real server over its socket. Imports and trainings run the app's actions in a plain process.
"""

import asyncio
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from atc_core.actions import importing, model_catalog, training
from atc_core.actions.projects import open_project
from atc_core.models.finetuned.manifest import MANIFEST_FILE, TrainingOptions, check_files, read_manifest
from atc_core.workspace import listing, tables
from atc_core.workspace.database import Workspace
from benchmarks.socket_annotator import SocketAnnotator
from benchmarks.workspaces import ESSAYS, essays_in, fill
from tests.browser.driving import App

BATCH = 50
chance = random.Random(0)


async def edit_until_killed(app):
    """Returns the edits that were acknowledged."""
    async with SocketAnnotator.opened(app) as annotator:
        deadline = time.monotonic() + chance.uniform(0.2, 1.5)
        while time.monotonic() < deadline:
            annotator.edit(
                kind="label",
                component=chance.choice(annotator.document["components"])["key"],
                label=chance.choice(ESSAYS.names),
            )
            await asyncio.sleep(0.02)
        app.kill()
        await asyncio.sleep(0.05)
        return {
            (item["client"], item["sequence"])
            for item in annotator.sent
            if item["sequence"] not in annotator.waiting
        }


def work_until_killed(activity, home, folder):
    context = open_project(home)
    if activity == "train":
        job = training.start_training(
            context, f"model {time.time_ns()}", TrainingOptions(method="featxt", epochs=1)
        )
        while job.running and not (job.value and job.value.losses):
            time.sleep(0.05)
        print(job.error or "started", flush=True)
        job.done.wait()
        return
    essays = essays_in(folder, BATCH)
    print("started", flush=True)
    while True:
        tag = time.time_ns()
        importing.import_documents(context, [replace(e, name=f"{tag}/{e.name}") for e in essays], "check")


def check(home, acknowledged):
    workspace, context = Workspace(home), open_project(home)
    with workspace.reading() as db:
        assert db.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert acknowledged <= {(row.client, row.sequence) for row in db.execute(tables.decisions.select())}
        entries = listing.entries(db, context.scope, "all")
        assert len(context.load(db, [entry.id for entry in entries[-BATCH:]])) == len(entries[-BATCH:])
    assert set(Counter(entry.name.partition("/")[0] for entry in entries if "/" in entry.name).values()) <= {
        BATCH
    }
    for folder in {
        *(path.parent for path in home.glob(f"models/[!.]*/{MANIFEST_FILE}")),
        *(Path(c.name) for c in model_catalog.added(context)),
    }:
        check_files(folder, read_manifest(folder))
    assert all((folder / MANIFEST_FILE).exists() for folder in home.glob("models/[!.]*"))


def main(folder, kills, home):
    fill(home, essays_in(folder, 5))
    acknowledged, done = set(), Counter()
    for number in range(kills):
        activity = "train" if number % 10 == 9 else "import" if number % 3 == 2 else "edit"
        if activity == "edit":
            acknowledged |= asyncio.run(edit_until_killed(App(home).start()))
        else:
            command = [sys.executable, "-m", __spec__.name, folder, activity, home]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                assert (said := process.stdout.readline().strip()) == "started", said
                time.sleep(chance.uniform(0, 6 if activity == "train" else 0.4))
                process.kill()
        check(home, acknowledged)
        done[activity] += 1
    print(f"{dict(done)}: the workspace opened each time, with all {len(acknowledged)} acknowledged edits.")


if __name__ == "__main__":
    if len(sys.argv) == 4:
        work_until_killed(sys.argv[2], Path(sys.argv[3]), Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 50, Path(scratch) / "home")

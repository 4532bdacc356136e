"""Decisions, which are only ever added."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import sqlalchemy as sa

from atc_core.documents.decisions import Decision
from atc_core.documents.draft import Draft
from atc_core.workspace.projects import ADJUDICATED, Seat
from atc_core.workspace.rows import Database, find_row, rows_about, upsert
from atc_core.workspace.tables import decisions, progress

# The JSON is read as text, so that a row can be looked up before it is parsed.
_DECISIONS = (
    sa.select(
        *decisions.c["document_id", "client", "sequence", "time", "kind"],
        *(sa.cast(column, sa.Text) for column in decisions.c["payload", "on_screen"]),
    )
    .where(decisions.c.annotator == sa.bindparam("annotator"))
    .order_by(decisions.c.id)
)
_FINISHED = (
    sa.select(progress.c.document_id, progress.c.annotator)
    .where(progress.c.finished, progress.c.annotator != ADJUDICATED)
    .order_by(progress.c.annotator)
)


@lru_cache(maxsize=1024)
def _decision(
    document_id: int, client: str, sequence: int, time: str, kind: str, payload: str, seen: str
) -> Decision:
    """Each edit replays all the earlier ones on its document."""
    fields = {"document_id": document_id, "client": client, "sequence": sequence, "time": time}
    return Decision.model_validate(
        fields | {"edit": json.loads(payload) | {"kind": kind}, "on_screen": json.loads(seen)}
    )


def is_recorded(db: Database, decision: Decision) -> bool:
    return find_row(db, decisions, client=decision.client, sequence=decision.sequence) is not None


def add_decision(db: Database, seat: Seat, author: str, decision: Decision) -> None:
    values = decision.model_dump(mode="json")
    values["author"] = author
    payload = values.pop("edit")
    db.execute(decisions.insert(), seat.key | values | {"kind": payload.pop("kind"), "payload": payload})


def load_decisions(db: Database, seat: Seat, ids: Sequence[int]) -> dict[int, list[Decision]]:
    """By document, in the order in which they were saved."""
    found: dict[int, list[Decision]] = defaultdict(list)
    for row in rows_about(db, _DECISIONS, ids, annotator=seat.annotator):
        found[row.document_id].append(_decision(*row))
    return found


def set_progress(db: Database, seat: Seat, document_id: int, draft: Draft, revision: int) -> None:
    offered = [c for key in draft.decided if (c := draft.components[key]).suggestion and not c.blind]
    counted = {
        "components": draft.components,
        "decided": draft.decided,
        "proposed": draft.proposed,
        "flagged": draft.flagged,
        "dropped": draft.dropped,
        "conflicts": draft.conflicts(),
        "offered": offered,
        "taken": [c for c in offered if c.suggestion and c.suggestion.label == c.label],
    }
    state = {"revision": revision, "finished": draft.finished, "skipped": draft.skipped}
    upsert(db, progress, seat.on(document_id), {name: len(items) for name, items in counted.items()} | state)


def clear_progress(db: Database, seat: Seat, document_id: int) -> None:
    db.execute(progress.delete().filter_by(**seat.on(document_id)))


def finishers(db: Database, ids: Sequence[int]) -> dict[int, list[str]]:
    """The annotators who have finished each document."""
    found: dict[int, list[str]] = defaultdict(list)
    for document_id, annotator in rows_about(db, _FINISHED, ids):
        found[document_id].append(annotator)
    return found

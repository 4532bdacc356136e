"""Decisions, which are only ever added."""

import json
from collections import defaultdict
from collections.abc import Sequence, Sized
from functools import lru_cache

import sqlalchemy as sa

from atc_core.documents import Question
from atc_core.documents.editing.decisions import Decision
from atc_core.documents.editing.draft import Draft
from atc_core.workspace.projects import ADJUDICATED, AnnotatorScope
from atc_core.workspace.rows import Database, Query, batches, rows_about, upsert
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
# Edits that leave every span, label and link as it is, or only name another edit.
MINOR_KINDS = ("skip", "flag", "note", "layout", "undo", "redo")
_BEGUN = (
    sa.select(decisions.c.document_id, decisions.c.annotator)
    .where(decisions.c.kind.not_in(MINOR_KINDS))
    .distinct()
)

_SEQUENCE = sa.bindparam("sequence", type_=sa.Integer)
_HANDLED = sa.select(
    sa.exists().where(
        decisions.c.client == sa.bindparam("client"),
        decisions.c.sequence >= _SEQUENCE,
        (decisions.c.sequence == _SEQUENCE) | (decisions.c.document_id == sa.bindparam("document_id")),
    )
)


@lru_cache(maxsize=1024)
def _decision(
    document_id: int, client: str, sequence: int, time: str, kind: str, payload: str, seen: str
) -> Decision:
    """Parses a row. It is cached, since each edit replays all the earlier ones on its document."""
    fields = {"document_id": document_id, "client": client, "sequence": sequence, "time": time}
    return Decision.model_validate(
        fields | {"edit": json.loads(payload) | {"kind": kind}, "on_screen": json.loads(seen)}
    )


def is_handled(db: Database, decision: Decision) -> bool:
    """Whether this edit, or a later one of its browser on the document, is stored. They come in order."""
    key = {"client": decision.client, "sequence": decision.sequence, "document_id": decision.document_id}
    return bool(db.scalar(_HANDLED, key))


def add_decision(db: Database, scope: AnnotatorScope, author: str, decision: Decision) -> None:
    values = decision.model_dump(mode="json")
    values["author"] = author
    payload = values.pop("edit")
    db.execute(decisions.insert(), scope.key | values | {"kind": payload.pop("kind"), "payload": payload})


def load_decisions(db: Database, scope: AnnotatorScope, ids: Sequence[int]) -> dict[int, list[Decision]]:
    """Each document's decisions, in the order in which they were saved."""
    found: dict[int, list[Decision]] = defaultdict(list)
    for row in rows_about(db, _DECISIONS, ids, annotator=scope.annotator):
        found[row.document_id].append(_decision(*row))
    return found


def set_progress(db: Database, scope: AnnotatorScope, document_id: int, draft: Draft, revision: int) -> None:
    origins = {key: draft.origins[Question(key)] for key in draft.decided}
    offered = {key: each.suggestion for key, each in origins.items() if each.suggestion and not each.blind}
    counted: dict[str, Sized] = {
        "components": draft.components,
        "decided": origins,
        "proposed": draft.proposed,
        "flagged": draft.flagged,
        "dropped": draft.dropped,
        "conflicts": draft.conflicts(),
        "unapplied": draft.unapplied,
        "offered": offered,
        "taken": [key for key, found in offered.items() if found.label == draft.components[key].label],
    }
    state = {"revision": revision, "finished": draft.finished, "skipped": draft.skipped}
    state["open_questions"] = draft.open_questions
    upsert(db, progress, scope.on(document_id), {name: len(items) for name, items in counted.items()} | state)


def clear_progress(db: Database, scope: AnnotatorScope, document_id: int) -> None:
    db.execute(progress.delete().filter_by(**scope.on(document_id)))


def finishers(db: Database, ids: Sequence[int]) -> dict[int, list[str]]:
    """The annotators who have finished each document."""
    return _annotators(db, _FINISHED, ids)


def beginners(db: Database, ids: Sequence[int]) -> dict[int, list[str]]:
    """The annotators who have ever edited each document's spans, labels or links."""
    return _annotators(db, _BEGUN, ids)


def count_decisions(db: Database, project_id: int, ids: Sequence[int] | None = None) -> int:
    """Counts everybody's edits and rulings on these documents, or in the whole project."""
    query = sa.select(sa.func.count()).where(decisions.c.project_id == project_id)
    if ids is None:
        return db.scalar(query) or 0
    return sum(db.scalar(query.where(decisions.c.document_id.in_(batch))) or 0 for batch in batches(ids))


def _annotators(db: Database, query: Query, ids: Sequence[int]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = defaultdict(list)
    for document_id, annotator in rows_about(db, query, ids):
        found[document_id].append(annotator)
    return found

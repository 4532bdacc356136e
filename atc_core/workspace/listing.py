"""Lists and counts of documents with one annotator's progress. Nothing here parses a document."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from atc_core.workspace.database import Database
from atc_core.workspace.documents import Mode, searchable
from atc_core.workspace.projects import Seat
from atc_core.workspace.tables import contents, documents, progress

# `work` is the user's own documents to annotate or, until there are any, the practice ones.
Shelf = Literal["all", "work", "unfinished", "finished", "pool"]

_FINISHED = sa.func.coalesce(progress.c.finished, False)
_COMPONENTS = sa.func.coalesce(progress.c.components, documents.c.components)
_DECIDED = sa.func.coalesce(progress.c.decided, 0)


@dataclass(frozen=True)
class Entry:
    id: int
    name: str
    title: str
    mode: Mode | None
    in_pool: bool
    practice: bool
    components: int
    decided: int
    finished: bool
    revision: int


@dataclass(frozen=True)
class Totals:
    documents: int
    finished: int
    components: int
    decided: int


def _select(
    db: Database, seat: Seat, shelf: Shelf, search: str, *columns: Any
) -> sa.Select[*tuple[Any, ...]]:
    own_progress = (progress.c.document_id == documents.c.id) & (progress.c.annotator == seat.annotator)
    in_project = documents.c.project_id == seat.project_id
    query = sa.select(*columns).select_from(documents.outerjoin(progress, own_progress)).where(in_project)
    if search.strip():
        holds_words = contents.c.searchable.contains(searchable(search), autoescape=True)
        query = query.join(contents, contents.c.document_id == documents.c.id).where(holds_words)
    if shelf == "all":
        return query
    if shelf == "pool":
        return query.where((documents.c.in_pool | _FINISHED) & (_COMPONENTS > 0))
    to_annotate = documents.c.mode.is_not(None)
    has_own = db.scalar(sa.select(sa.exists().where(in_project, to_annotate, ~documents.c.practice)))
    query = query.where(to_annotate, documents.c.practice == (not has_own))
    return (
        query if shelf == "work" else query.where(sa.not_(_FINISHED) if shelf == "unfinished" else _FINISHED)
    )


def entries(
    db: Database, seat: Seat, shelf: Shelf, search: str = "", offset: int = 0, limit: int | None = None
) -> list[Entry]:
    own = documents.c["id", "name", "title", "mode", "in_pool", "practice"]
    columns = (own, _COMPONENTS, _DECIDED, _FINISHED, sa.func.coalesce(progress.c.revision, 0))
    query = _select(db, seat, shelf, search, *columns).order_by(documents.c.practice, documents.c.id)
    return [Entry(*row) for row in db.execute(query.offset(offset).limit(limit))]


def totals(db: Database, seat: Seat, shelf: Shelf, search: str = "") -> Totals:
    sums = (sa.func.sum(column) for column in (sa.cast(_FINISHED, sa.Integer), _COMPONENTS, _DECIDED))
    row = db.execute(_select(db, seat, shelf, search, sa.func.count(), *sums)).one()
    return Totals(*(value or 0 for value in row))


def count_before(db: Database, seat: Seat, document_id: int) -> int:
    query = _select(db, seat, "work", "", sa.func.count()).where(documents.c.id < document_id)
    return db.scalar(query) or 0


def next_unfinished(db: Database, seat: Seat, after: int, count: int) -> list[int]:
    """The first ones after `after`, going round to the start."""
    query = _select(db, seat, "unfinished", "", documents.c.id).order_by(documents.c.id).limit(count)
    ids = list(db.scalars(query.where(documents.c.id > after)))
    return ids if len(ids) == count else [*ids, *db.scalars(query.where(documents.c.id < after))][:count]

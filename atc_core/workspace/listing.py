"""Lists and counts of documents with one annotator's progress. Nothing here parses a document."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import sqlalchemy as sa

from atc_core.workspace.database import Database
from atc_core.workspace.documents import Mode, searchable
from atc_core.workspace.projects import ADJUDICATED, Seat, get_habits
from atc_core.workspace.tables import assignments, contents, documents, offers, progress

# `work` is the user's own documents to annotate or, until there are any, the practice ones.
Shelf = Literal["all", "work", "unfinished", "finished", "flagged", "skipped", "pool"]
Query = sa.Select[*tuple[Any, ...]]


def _of_progress(name: str, default: object = 0) -> sa.ColumnElement[Any]:
    """A document has no progress row until the annotator or a model has touched it."""
    return sa.func.coalesce(progress.c[name], default).label(name)


_FINISHED, _SKIPPED = _of_progress("finished", False), _of_progress("skipped", False)
_COMPONENTS = _of_progress("components", documents.c.components)
_COUNTS = [_COMPONENTS, *map(_of_progress, ("decided", "proposed", "flagged", "dropped", "conflicts"))]
_SHELVES: dict[Shelf, Any] = {
    "work": sa.true(),
    "unfinished": sa.not_(_FINISHED),
    "finished": _FINISHED,
    "flagged": progress.c.flagged > 0,
    "skipped": _SKIPPED,
}
_SETTLED = progress.alias("settled")
_PROJECT = sa.bindparam("project_id", type_=sa.Integer)
_SITUATION = sa.select(
    sa.exists().where(
        documents.c.project_id == _PROJECT, documents.c.mode.is_not(None), ~documents.c.practice
    ),
    sa.exists().where(assignments.c.project_id == _PROJECT),
    sa.exists().where(
        assignments.c.project_id == _PROJECT, assignments.c.annotator == sa.bindparam("annotator")
    ),
)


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
    proposed: int
    flagged: int
    dropped: int
    conflicts: int
    finished: bool
    skipped: bool
    revision: int
    doubt: float | None


@dataclass(frozen=True)
class Totals:
    documents: int
    finished: int
    components: int
    decided: int
    # Of the decided ones, those with a suggestion on screen, and those where it was taken.
    offered: int
    taken: int


@lru_cache(maxsize=256)
def _of_annotator(table: sa.Table, seat: Seat) -> sa.ColumnElement[bool]:
    return (table.c.document_id == documents.c.id) & (table.c.annotator == seat.annotator)


def _select(db: Database, seat: Seat, shelf: Shelf, search: str, *columns: Any) -> Query:
    in_project = documents.c.project_id == seat.project_id
    joined = documents.outerjoin(progress, _of_annotator(progress, seat))
    query = (
        sa.select(*columns)
        .select_from(joined.outerjoin(offers, _of_annotator(offers, seat)))
        .where(in_project)
    )
    if search.strip():
        holds_words = contents.c.searchable.contains(searchable(search), autoescape=True)
        query = query.join(contents, contents.c.document_id == documents.c.id).where(holds_words)
    if shelf == "pool":
        return query.where(_in_pool(seat))
    if seat.annotator == ADJUDICATED:
        disputed = progress.c.decided < progress.c.components
        own: dict[Shelf, Any] = {
            "all": sa.true(),
            "work": disputed | (progress.c.revision > 0),
            "unfinished": disputed,
        }
        return query.where(progress.c.document_id.is_not(None), (_SHELVES | own)[shelf])
    has_own, any_assigned, some_assigned = db.execute(_SITUATION, seat.key).one()
    if (some_assigned and shelf != "all") if seat.is_manager else any_assigned:
        query = query.where(_assigned(seat) | (progress.c.revision > 0))
    if shelf == "all":
        return query
    return query.where(documents.c.mode.is_not(None), documents.c.practice == (not has_own), _SHELVES[shelf])


@lru_cache(maxsize=256)
def _assigned(seat: Seat) -> sa.ColumnElement[bool]:
    return sa.exists().where(_of_annotator(assignments, seat))


@lru_cache(maxsize=256)
def _in_pool(seat: Seat) -> sa.ColumnElement[bool]:
    """A disputed document is in nobody's pool. Only a manager's has what others alone have settled."""
    of_document = _SETTLED.c.document_id == documents.c.id, _SETTLED.c.annotator == ADJUDICATED
    disputed = sa.exists().where(*of_document, _SETTLED.c.decided < _SETTLED.c.components)
    condition = (documents.c.in_pool | _FINISHED) & (_COMPONENTS > 0) & ~disputed
    if seat.is_manager:
        settled = sa.exists().where(*of_document, _SETTLED.c.finished, _SETTLED.c.components > 0)
        condition |= settled & (_FINISHED | ~_assigned(seat))
    return condition


def may_open(db: Database, seat: Seat, document_id: int) -> bool:
    """Also one that was open before the documents were assigned, so that no waiting edit is lost."""
    listed = _select(db, seat, "all", "", documents.c.id).where(documents.c.id == document_id)
    return bool(db.scalar(listed) or db.scalar(sa.select(offers.c.seen).filter_by(**seat.on(document_id))))


def _queue_order(db: Database, seat: Seat) -> list[Any]:
    return [offers.c.doubt.desc().nulls_last()] if get_habits(db, seat).by_doubt else []


def entries(
    db: Database, seat: Seat, shelf: Shelf, search: str = "", offset: int = 0, limit: int | None = None
) -> list[Entry]:
    own = documents.c["id", "name", "title", "mode", "in_pool", "practice"]
    columns = (own, *_COUNTS, _FINISHED, _SKIPPED, _of_progress("revision"), offers.c.doubt)
    query = _select(db, seat, shelf, search, *columns)
    ordered = query.order_by(documents.c.practice, *_queue_order(db, seat), documents.c.id)
    return [Entry(*row) for row in db.execute(ordered.offset(offset).limit(limit))]


def totals(db: Database, seat: Seat, shelf: Shelf, search: str = "") -> Totals:
    sums = (
        sa.func.sum(column)
        for column in (sa.cast(_FINISHED, sa.Integer), *_COUNTS[:2], progress.c.offered, progress.c.taken)
    )
    row = db.execute(_select(db, seat, shelf, search, sa.func.count(), *sums)).one()
    return Totals(*(value or 0 for value in row))


def count_before(db: Database, seat: Seat, document_id: int) -> int:
    """How many documents to annotate stand before this one in the queue."""
    earlier: sa.ColumnElement[bool] = documents.c.id < document_id
    if get_habits(db, seat).by_doubt:
        doubt = sa.func.coalesce(offers.c.doubt, -1)
        own = db.scalar(_select(db, seat, "all", "", doubt).where(documents.c.id == document_id))
        earlier = (doubt > own) | ((doubt == own) & earlier)
    return db.scalar(_select(db, seat, "work", "", sa.func.count()).where(earlier)) or 0


def next_unfinished(db: Database, seat: Seat, after: int, count: int) -> list[int]:
    """The most doubtful, or else those after `after`, going round to the start. Skipped ones come last."""
    query = _select(db, seat, "unfinished", "", documents.c.id).where(documents.c.id != after)
    # Skipping again raises a document's revision, so the skipped ones take turns.
    turn = sa.case((_SKIPPED, progress.c.revision), else_=0)
    order = turn, *_queue_order(db, seat), documents.c.id < after, documents.c.id
    return list(db.scalars(query.order_by(*order).limit(count)))

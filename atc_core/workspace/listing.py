"""Lists and counts of documents with one annotator's progress. Nothing here parses a document."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from atc_core.workspace import tables
from atc_core.workspace.documents import Mode, searchable
from atc_core.workspace.projects import ADJUDICATED, AnnotatorScope
from atc_core.workspace.rows import Database, Query, find_row
from atc_core.workspace.tables import assignments, contents, documents, offers, progress, projects, seats

# `queue` is the user's own documents to annotate or, until there are any, the practice ones.
DocumentFilter = Literal["all", "queue", "unfinished", "finished", "flagged", "skipped", "pool"]
_TO_ANNOTATE: tuple[DocumentFilter, ...] = ("queue", "unfinished")


def _of_progress(name: str, default: object = 0) -> sa.Label[Any]:
    """A progress column, with a default for a document that nobody has touched yet."""
    return sa.func.coalesce(progress.c[name], default).label(name)


_FINISHED, _SKIPPED = _of_progress("finished", False), _of_progress("skipped", False)
_COMPONENTS = _of_progress("components", documents.c.components)
_COUNTS = [
    _COMPONENTS,
    *map(_of_progress, ("decided", "proposed", "flagged", "dropped", "conflicts", "unapplied")),
]
_FILTERS: dict[DocumentFilter, Any] = {
    "queue": sa.true(),
    "unfinished": sa.not_(_FINISHED),
    "finished": _FINISHED,
    "flagged": progress.c.flagged > 0,
    "skipped": _SKIPPED,
}
_SETTLED = progress.alias("settled")
_PROJECT, _ANNOTATOR = sa.bindparam("project_id", type_=sa.Integer), tables.ANNOTATOR
_DOCUMENT, _LIMIT = sa.bindparam("document_id", type_=sa.Integer), sa.bindparam("limit", type_=sa.Integer)
_SITUATION = sa.select(
    sa.exists().where(
        documents.c.project_id == _PROJECT, documents.c.mode.is_not(None), ~documents.c.practice
    ),
    sa.exists().where(projects.c.id == _PROJECT, projects.c.assigning),
    sa.exists().where(assignments.c.project_id == _PROJECT, assignments.c.annotator == _ANNOTATOR),
    sa.exists().where(seats.c.project_id == _PROJECT, seats.c.annotator == _ANNOTATOR, seats.c.by_doubt),
)


# A tuple, since some lists have one for every document.
class Entry(NamedTuple):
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
    unapplied: int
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
    proposed: int
    flagged: int
    dropped: int
    conflicts: int
    unapplied: int
    # Of the decided ones, those with a suggestion on screen, and those where it was taken.
    offered: int = 0
    taken: int = 0

    @classmethod
    def of(cls, entry: Entry) -> Totals:
        return cls(1, entry.finished, *(getattr(entry, count.name) for count in _COUNTS))


@dataclass(frozen=True)
class _View:
    """What shapes a query. There are few, so each query is built once."""

    filter_: DocumentFilter
    searching: bool
    adjudicated: bool
    is_manager: bool
    only_practice: bool
    only_assigned: bool
    by_doubt: bool
    # Only the practice texts, only the user's own, or whichever the filter has.
    practice: bool | None

    @property
    def queue_order(self) -> list[Any]:
        return [offers.c.doubt.desc().nulls_last()] if self.by_doubt else []

    def select(self, *columns: Any) -> Query:
        joined = documents.outerjoin(progress, tables.of_annotator(progress))
        joined = joined.outerjoin(offers, tables.of_annotator(offers))
        query = sa.select(*columns).select_from(joined).where(documents.c.project_id == _PROJECT)
        if self.practice is not None:
            query = query.where(documents.c.practice == self.practice)
        if self.searching:
            holds_words = contents.c.searchable.contains(sa.bindparam("words"), escape="/")
            query = query.join(contents, contents.c.document_id == documents.c.id).where(holds_words)
        if self.filter_ == "pool":
            return query.where(self._in_pool())
        if self.filter_ != "all" and not self.only_practice:
            query = query.where(~documents.c.practice)
        if self.adjudicated:
            disputed = progress.c.open_questions > 0
            own: dict[DocumentFilter, Any] = {
                "all": sa.true(),
                "queue": ~progress.c.finished | (progress.c.revision > 0),
                "unfinished": disputed,
            }
            return query.where(progress.c.document_id.is_not(None), (_FILTERS | own)[self.filter_])
        if self.only_assigned:
            query = query.where(_assigned() | (progress.c.revision > 0))
        if self.filter_ == "all":
            return query
        if self.filter_ in _TO_ANNOTATE:
            query = query.where(documents.c.mode.is_not(None))
        return query.where(_FILTERS[self.filter_])

    def _in_pool(self) -> sa.ColumnElement[bool]:
        """The condition for the pool: never a disputed document, and others' only for a manager."""
        of_document = _SETTLED.c.document_id == documents.c.id, _SETTLED.c.annotator == ADJUDICATED
        disputed = sa.exists().where(*of_document, _SETTLED.c.open_questions > 0)
        condition = (documents.c.in_pool | _FINISHED) & (_COMPONENTS > 0) & ~disputed
        if self.is_manager:
            settled = sa.exists().where(*of_document, _SETTLED.c.finished, _SETTLED.c.components > 0)
            condition |= settled & (_FINISHED | ~_assigned())
        return condition


def _assigned() -> sa.ColumnElement[bool]:
    return sa.exists().where(tables.of_annotator(assignments))


def has_only_practice(db: Database, scope: AnnotatorScope) -> bool:
    """Whether the project has no document of the user's own to annotate."""
    return not db.execute(_SITUATION, scope.key).one()[0]


def _run(
    db: Database,
    scope: AnnotatorScope,
    filter_: DocumentFilter,
    build: Callable[[_View], Query],
    search: str = "",
    practice: bool | None = None,
    **parameters: object,
) -> sa.Result[*tuple[Any, ...]]:
    has_own, any_assigned, some_assigned, by_doubt = db.execute(_SITUATION, scope.key).one()
    view = _View(
        filter_,
        searching=bool(search.strip()),
        adjudicated=scope.annotator == ADJUDICATED,
        is_manager=scope.is_manager,
        only_practice=not has_own,
        only_assigned=(some_assigned and filter_ != "all") if scope.is_manager else any_assigned,
        by_doubt=by_doubt,
        practice=practice,
    )
    words = re.sub("[/%_]", r"/\g<0>", searchable(search))
    return db.execute(build(view), scope.key | parameters | {"words": words})


@cache
def _one(view: _View) -> Query:
    return view.select(documents.c.id).where(documents.c.id == _DOCUMENT)


def is_listed(db: Database, scope: AnnotatorScope, document_id: int) -> bool:
    return _run(db, scope, "all", _one, document_id=document_id).first() is not None


def may_edit(db: Database, scope: AnnotatorScope, document_id: int) -> bool:
    """Whether it is listed for the annotator or was once open, so that no waiting edit is lost."""
    proposal = find_row(db, offers, **scope.on(document_id))
    return bool(proposal and proposal.opened) or is_listed(db, scope, document_id)


@cache
def _entries(view: _View) -> Query:
    own = documents.c["id", "name", "title", "mode", "in_pool", "practice"]
    query = view.select(own, *_COUNTS, _FINISHED, _SKIPPED, _of_progress("revision"), offers.c.doubt)
    query = query.order_by(documents.c.practice, *view.queue_order, documents.c.id)
    return query.offset(sa.bindparam("offset", type_=sa.Integer)).limit(_LIMIT)


def entries(
    db: Database,
    scope: AnnotatorScope,
    filter_: DocumentFilter,
    search: str = "",
    offset: int = 0,
    limit: int = 2**31 - 1,
    practice: bool | None = None,
) -> list[Entry]:
    return [
        Entry(*row)
        for row in _run(db, scope, filter_, _entries, search, practice, offset=offset, limit=limit).all()
    ]


@cache
def _totals(view: _View) -> Query:
    counts = sa.cast(_FINISHED, sa.Integer), *_COUNTS, progress.c.offered, progress.c.taken
    return view.select(sa.func.count(), *map(sa.func.sum, counts))


def totals(
    db: Database,
    scope: AnnotatorScope,
    filter_: DocumentFilter,
    search: str = "",
    practice: bool | None = None,
) -> Totals:
    return Totals(*(value or 0 for value in _run(db, scope, filter_, _totals, search, practice).one()))


@cache
def _count_before(view: _View) -> Query:
    earlier: sa.ColumnElement[bool] = documents.c.id < _DOCUMENT
    if view.by_doubt:
        its = offers.alias("its")
        its_doubt = sa.select(its.c.doubt).filter_by(document_id=_DOCUMENT, annotator=_ANNOTATOR)
        own, other = sa.func.coalesce(its_doubt.scalar_subquery(), -1), sa.func.coalesce(offers.c.doubt, -1)
        earlier = (other > own) | ((other == own) & earlier)
    return view.select(sa.func.count()).where(earlier)


def count_before(db: Database, scope: AnnotatorScope, document_id: int) -> int:
    """How many documents to annotate stand before this one in the queue."""
    return _run(db, scope, "queue", _count_before, document_id=document_id).scalar() or 0


@cache
def _next_unfinished(view: _View) -> Query:
    # Skipping again raises a document's revision, so the skipped ones take turns.
    turn = sa.case((_SKIPPED, progress.c.revision), else_=0)
    query = view.select(documents.c.id).where(documents.c.id != _DOCUMENT)
    query = query.order_by(turn, *view.queue_order, documents.c.id < _DOCUMENT, documents.c.id)
    return query.limit(_LIMIT)


def next_unfinished(db: Database, scope: AnnotatorScope, after: int, count: int) -> list[int]:
    """The next ids: the most doubtful, or else those after `after`. Skipped ones come last."""
    return list(_run(db, scope, "unfinished", _next_unfinished, document_id=after, limit=count).scalars())

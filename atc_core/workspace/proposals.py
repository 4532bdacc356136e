"""The spans that a model has proposed to an annotator, and each document's doubt."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from atc_core.documents import Span
from atc_core.workspace.projects import AnnotatorScope, PoolVersion
from atc_core.workspace.rows import Database, rows_about, select_by, upsert
from atc_core.workspace.tables import documents, offers


@dataclass(frozen=True)
class Proposal:
    spans: tuple[Span, ...] = ()
    # The pool that the spans were learned from; None until a model has looked for any.
    pool: PoolVersion | None = None
    opened: bool = False
    # The model that found them; empty for `builtin`.
    finder: str = ""


def load_proposals(db: Database, scope: AnnotatorScope, ids: Sequence[int]) -> dict[int, Proposal]:
    found: dict[int, Proposal] = defaultdict(Proposal)
    for row in rows_about(db, select_by(offers, "annotator"), ids, annotator=scope.annotator):
        spans = tuple(Span(tuple(map(tuple, fragments))) for fragments in row.spans or ())
        pool = None if row.spans is None else PoolVersion(row.pool_edition, row.pool_growth)
        found[row.document_id] = Proposal(spans, pool, row.opened, row.finder)
    return found


def update_proposal(db: Database, scope: AnnotatorScope, document_id: int, **values: object) -> None:
    upsert(db, offers, scope.on(document_id), values)


def save_spans(
    db: Database, scope: AnnotatorScope, id_: int, spans: Sequence[Span], pool: PoolVersion, finder: str = ""
) -> None:
    fragments = [span.fragments for span in spans]
    update_proposal(
        db, scope, id_, spans=fragments, pool_edition=pool.edition, pool_growth=pool.growth, finder=finder
    )


def clear_doubts(db: Database, scope: AnnotatorScope) -> None:
    in_project = sa.select(documents.c.id).filter_by(project_id=scope.project_id)
    own = offers.c.annotator == scope.annotator, offers.c.document_id.in_(in_project)
    db.execute(offers.update().where(*own).values(doubt=None))

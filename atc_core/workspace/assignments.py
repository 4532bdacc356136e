"""Who is to annotate which document, and whether blind."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from atc_core.workspace.projects import AnnotatorScope
from atc_core.workspace.rows import Database, batches, rows_about, select_by
from atc_core.workspace.tables import accounts, assignments, documents, progress, projects


@dataclass(frozen=True)
class Assignment:
    document_id: int
    annotator: str
    blind: bool


def assignments_of(db: Database, ids: Sequence[int]) -> list[Assignment]:
    rows = rows_about(db, select_by(assignments), ids)
    return [Assignment(row.document_id, row.annotator, row.blind) for row in rows]


def add_assignments(db: Database, project_id: int, new: Sequence[Assignment]) -> None:
    if new:
        db.execute(assignments.insert(), [asdict(each) | {"project_id": project_id} for each in new])
        db.execute(projects.update().filter_by(id=project_id).values(assigning=True))


def remove_assignments(db: Database, ids: Sequence[int]) -> None:
    for batch in batches(ids):
        db.execute(assignments.delete().where(assignments.c.document_id.in_(batch)))


def unstarted_documents(db: Database, project_id: int) -> list[int]:
    """The assigned documents that nobody has started, apart from unfinished work of closed accounts."""
    started = sa.exists().where(
        progress.c.document_id == assignments.c.document_id,
        progress.c.annotator == accounts.c.id,
        progress.c.revision > 0,
        progress.c.finished | accounts.c.password_hash.is_not(None),
    )
    query = sa.select(assignments.c.document_id).filter_by(project_id=project_id).where(~started)
    return list(db.scalars(query.distinct().order_by(assignments.c.document_id)))


def versions_wanted(db: Database, project_id: int) -> dict[int, int]:
    query = sa.select(*documents.c["id", "versions_wanted"]).filter_by(project_id=project_id)
    return {row.id: row.versions_wanted for row in db.execute(query)}


def blind_assignments(db: Database, scope: AnnotatorScope, ids: Sequence[int]) -> set[int]:
    rows = rows_about(db, select_by(assignments, "annotator"), ids, annotator=scope.annotator)
    return {row.document_id for row in rows if row.blind}

"""Who is to annotate which document, and whether blind."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from atc_core.workspace.projects import Seat
from atc_core.workspace.rows import Database, find_row, rows_about, select_by
from atc_core.workspace.tables import assignments, progress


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


def withdraw_unstarted(db: Database, project_id: int) -> None:
    same = (
        progress.c.document_id == assignments.c.document_id,
        progress.c.annotator == assignments.c.annotator,
    )
    db.execute(
        assignments.delete()
        .filter_by(project_id=project_id)
        .where(~sa.exists().where(*same, progress.c.revision > 0))
    )


def assigned_blind(db: Database, seat: Seat, document_id: int) -> bool:
    row = find_row(db, assignments, **seat.on(document_id))
    return bool(row and row.blind)

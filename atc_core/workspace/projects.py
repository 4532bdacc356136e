"""Projects, and each annotator's seat in them."""

from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings
from atc_core.workspace.database import Database, upsert
from atc_core.workspace.tables import documents, projects, seats

# The seat of the version that settles the annotators' disagreements. No account has this id.
ADJUDICATED = "adjudicated"

# Built once, since every message from the editor asks for these.
_SEAT = sa.select(seats).filter_by(project_id=sa.bindparam("project_id"), annotator=sa.bindparam("annotator"))
_POOL_VERSION = sa.select(
    sa.select(projects.c.pool_edition).filter_by(id=sa.bindparam("project_id")).scalar_subquery(),
    _SEAT.with_only_columns(seats.c.pool_growth).scalar_subquery(),
)


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    scheme: LabelScheme


@dataclass(frozen=True)
class Seat:
    """Whose documents a query is about."""

    project_id: int
    annotator: str
    is_manager: bool = True

    @property
    def key(self) -> dict[str, Any]:
        return {"project_id": self.project_id, "annotator": self.annotator}

    def on(self, document_id: int) -> dict[str, Any]:
        return {"document_id": document_id, "annotator": self.annotator}


@dataclass(frozen=True)
class Habits:
    """How an annotator likes to work."""

    blind: bool = False
    by_doubt: bool = False


@dataclass(frozen=True)
class PoolVersion:
    """`edition` counts the user's own changes to the pool; `growth`, those from finishing documents."""

    edition: int
    growth: int

    def serves(self, now: "PoolVersion", lasting: bool) -> bool:
        """Whether what was learned from this pool will do. What is `lasting` outlives the pool's growth."""
        return self.edition == now.edition and (lasting or self.growth >= now.growth)


def list_projects(db: Database) -> list[Project]:
    rows = db.execute(sa.select(projects).order_by(projects.c.id))
    return [Project(row.id, row.name, LabelScheme.model_validate(row.scheme)) for row in rows]


def project_of(db: Database, document_id: int) -> int | None:
    project_id: int | None = db.scalar(sa.select(documents.c.project_id).filter_by(id=document_id))
    return project_id


def rename_project(db: Database, project_id: int, name: str) -> None:
    db.execute(projects.update().filter_by(id=project_id).values(name=name))


def delete_project(db: Database, project_id: int) -> None:
    db.execute(projects.delete().filter_by(id=project_id))


def add_project(db: Database, name: str, scheme: LabelScheme) -> Project:
    insert = projects.insert().values(name=name, scheme=scheme.model_dump()).returning(projects.c.id)
    return Project(db.execute(insert).scalar_one(), name, scheme)


def _of_project(db: Database, seat: Seat, column: str) -> Any:
    return db.scalar(sa.select(projects.c[column]).where(projects.c.id == seat.project_id))


def _of_seat(db: Database, seat: Seat, column: str) -> Any:
    return getattr(db.execute(_SEAT, seat.key).first(), column, None)


def get_position(db: Database, seat: Seat) -> int | None:
    position: int | None = _of_seat(db, seat, "position")
    return position


def set_position(db: Database, seat: Seat, document_id: int) -> None:
    upsert(db, seats, seat.key, {"position": document_id})


def get_settings(db: Database, seat: Seat) -> RunSettings:
    return RunSettings.model_validate(_of_seat(db, seat, "settings") or {})


def set_settings(db: Database, seat: Seat, settings: RunSettings) -> None:
    upsert(db, seats, seat.key, {"settings": settings.model_dump(exclude_defaults=True)})


def get_habits(db: Database, seat: Seat) -> Habits:
    row = db.execute(_SEAT, seat.key).first()
    return Habits(row.blind, row.by_doubt) if row else Habits()


def set_habits(db: Database, seat: Seat, habits: Habits) -> None:
    upsert(db, seats, seat.key, asdict(habits))


def get_use_samples(db: Database, seat: Seat) -> bool | None:
    choice: bool | None = _of_project(db, seat, "use_samples")
    return choice


def set_use_samples(db: Database, seat: Seat, choice: bool | None) -> None:
    db.execute(projects.update().where(projects.c.id == seat.project_id).values(use_samples=choice))
    note_pool_edited(db, seat)


def pool_version(db: Database, seat: Seat) -> PoolVersion:
    edition, growth = db.execute(_POOL_VERSION, seat.key).one()
    return PoolVersion(edition or 0, growth or 0)


def note_pool_edited(db: Database, seat: Seat) -> None:
    update = projects.update().where(projects.c.id == seat.project_id)
    db.execute(update.values(pool_edition=projects.c.pool_edition + 1))


def note_pool_grown(db: Database, seat: Seat) -> None:
    upsert(db, seats, seat.key, {"pool_growth": pool_version(db, seat).growth + 1})

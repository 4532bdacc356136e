"""Projects, and each annotator's position, settings and pool version in them."""

from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from atc_core.documents import LabelScheme, RunSettings
from atc_core.workspace.rows import Database, find_row, select_by, upsert
from atc_core.workspace.tables import documents, projects, seats

# The scope of the version that settles the annotators' disagreements. No account has this id.
ADJUDICATED = "adjudicated"

_POOL_VERSION = sa.select(
    select_by(projects, "id").with_only_columns(projects.c.pool_edition).scalar_subquery(),
    select_by(seats, "project_id", "annotator").with_only_columns(seats.c.pool_growth).scalar_subquery(),
)


@dataclass(frozen=True)
class Project:
    id: int
    # Only shown. Jobs and caches that are keyed by a project must outlast a new name.
    name: str = field(compare=False)
    scheme: LabelScheme


@dataclass(frozen=True)
class AnnotatorScope:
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
class Preferences:
    """How an annotator likes to work."""

    blind: bool = False
    by_doubt: bool = False


@dataclass(frozen=True)
class PoolVersion:
    """`edition` counts the user's own changes to the pool; `growth`, those from finishing documents."""

    edition: int
    growth: int


def list_projects(db: Database) -> list[Project]:
    rows = db.execute(sa.select(projects).order_by(projects.c.id))
    return [Project(row.id, row.name, LabelScheme.model_validate(row.scheme)) for row in rows]


def project_of(db: Database, document_id: int) -> int | None:
    row = find_row(db, documents, id=document_id)
    return row.project_id if row else None


def exists(db: Database, project_id: int) -> bool:
    return find_row(db, projects, id=project_id) is not None


def rename_project(db: Database, project_id: int, name: str) -> None:
    db.execute(projects.update().filter_by(id=project_id).values(name=name))


def delete_project(db: Database, project_id: int) -> None:
    db.execute(projects.delete().filter_by(id=project_id))


def add_project(db: Database, name: str, scheme: LabelScheme) -> Project:
    insert = (
        projects.insert().values(name=name, scheme=scheme.model_dump(), links=True).returning(projects.c.id)
    )
    return Project(db.execute(insert).scalar_one(), name, scheme)


def get_position(db: Database, scope: AnnotatorScope) -> int | None:
    row = find_row(db, seats, **scope.key)
    return row.position if row else None


def set_position(db: Database, scope: AnnotatorScope, document_id: int) -> None:
    upsert(db, seats, scope.key, {"position": document_id})


def get_settings(db: Database, scope: AnnotatorScope) -> RunSettings:
    row = find_row(db, seats, **scope.key)
    return RunSettings.model_validate(row.settings if row else {})


def set_settings(db: Database, scope: AnnotatorScope, settings: RunSettings) -> None:
    upsert(db, seats, scope.key, {"settings": settings.model_dump(exclude_defaults=True)})


def all_settings(db: Database) -> dict[AnnotatorScope, RunSettings]:
    rows = db.execute(sa.select(seats))
    return {
        AnnotatorScope(row.project_id, row.annotator): RunSettings.model_validate(row.settings)
        for row in rows
    }


def get_ranked_by(db: Database, scope: AnnotatorScope) -> str:
    row = find_row(db, seats, **scope.key)
    return row.ranked_by if row else ""


def set_ranked_by(db: Database, scope: AnnotatorScope, stamp: str) -> None:
    upsert(db, seats, scope.key, {"ranked_by": stamp})


def get_preferences(db: Database, scope: AnnotatorScope) -> Preferences:
    row = find_row(db, seats, **scope.key)
    return Preferences(row.blind, row.by_doubt) if row else Preferences()


def set_preferences(db: Database, scope: AnnotatorScope, preferences: Preferences) -> None:
    upsert(db, seats, scope.key, asdict(preferences))


def get_links(db: Database, scope: AnnotatorScope) -> bool:
    row = find_row(db, projects, id=scope.project_id)
    return bool(row and row.links)


def set_links(db: Database, scope: AnnotatorScope, choice: bool) -> None:
    db.execute(projects.update().filter_by(id=scope.project_id).values(links=choice))


def get_use_samples(db: Database, scope: AnnotatorScope) -> bool | None:
    row = find_row(db, projects, id=scope.project_id)
    return row.use_samples if row else None


def set_use_samples(db: Database, scope: AnnotatorScope, choice: bool | None) -> None:
    db.execute(projects.update().where(projects.c.id == scope.project_id).values(use_samples=choice))
    note_pool_edited(db, scope)


def pool_version(db: Database, scope: AnnotatorScope) -> PoolVersion:
    edition, growth = db.execute(_POOL_VERSION, scope.key | {"id": scope.project_id}).one()
    return PoolVersion(edition or 0, growth or 0)


def note_pool_edited(db: Database, scope: AnnotatorScope) -> None:
    update = projects.update().where(projects.c.id == scope.project_id)
    db.execute(update.values(pool_edition=projects.c.pool_edition + 1))


def note_pool_grown(db: Database, scope: AnnotatorScope) -> None:
    upsert(db, seats, scope.key, {"pool_growth": pool_version(db, scope).growth + 1})

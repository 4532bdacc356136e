"""Who is working, in which project: what every action on a workspace needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from atc_core.actions.samples import sample_documents
from atc_core.documents.decisions import Decision, replay
from atc_core.documents.draft import Draft
from atc_core.documents.scheme import LabelScheme, load_scheme
from atc_core.documents.settings import RunSettings
from atc_core.workspace import projects
from atc_core.workspace.database import Database, Workspace, open_workspace
from atc_core.workspace.decisions import load_decisions
from atc_core.workspace.documents import StoredDocument, add_documents, load_documents
from atc_core.workspace.projects import Project, Seat

LONE_ANNOTATOR = "me"


@dataclass(frozen=True)
class Work:
    """A stored document with what the annotator has made of it."""

    stored: StoredDocument
    decisions: Sequence[Decision]
    draft: Draft

    @classmethod
    def replayed(cls, stored: StoredDocument, decisions: Sequence[Decision], scheme: LabelScheme) -> "Work":
        return cls(
            stored, decisions, replay(Draft(stored.imported, scheme, stored.mode == "afresh"), decisions)
        )

    @property
    def id(self) -> int:
        return self.stored.id


@dataclass(frozen=True)
class Desk:
    workspace: Workspace
    project: Project
    annotator: str = LONE_ANNOTATOR

    @property
    def scheme(self) -> LabelScheme:
        return self.project.scheme

    @property
    def seat(self) -> Seat:
        return Seat(self.project.id, self.annotator)

    def load(self, db: Database, ids: Sequence[int]) -> list[Work]:
        decisions = load_decisions(db, self.seat, ids)
        stored = load_documents(db, self.project, ids)
        return [Work.replayed(document, decisions[document.id], self.scheme) for document in stored]

    def settings(self) -> RunSettings:
        with self.workspace.reading() as db:
            return projects.get_settings(db, self.seat)

    def save_settings(self, settings: RunSettings) -> None:
        with self.workspace.writing() as db:
            projects.set_settings(db, self.seat, settings)


def open_desk(folder: Path) -> Desk:
    """A new workspace starts with one project of practice essays."""
    workspace = open_workspace(folder)
    with workspace.reading() as db:
        known = projects.list_projects(db)
    if not known:
        with workspace.writing() as db:
            known = projects.list_projects(db) or [start_project(db, "Essays", load_scheme("essays"))]
    return Desk(workspace, known[0])


def start_project(db: Database, name: str, scheme: LabelScheme) -> Project:
    project = projects.add_project(db, name, scheme)
    add_documents(db, project, sample_documents(scheme, "practice"), "afresh", practice=True)
    return project

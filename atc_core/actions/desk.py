"""Who is working, in which project: what every action on a workspace needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from atc_core.documents.decisions import Decision, replay
from atc_core.documents.draft import Draft
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings
from atc_core.workspace import projects
from atc_core.workspace.database import Database, Workspace
from atc_core.workspace.decisions import load_decisions
from atc_core.workspace.documents import StoredDocument, load_documents
from atc_core.workspace.offers import Offer, load_offers
from atc_core.workspace.projects import Habits, Project, Seat

LONE_ANNOTATOR = "me"


@dataclass(frozen=True)
class Work:
    """A stored document with what the annotator has made of it."""

    stored: StoredDocument
    offer: Offer
    decisions: Sequence[Decision]
    draft: Draft

    @classmethod
    def replayed(
        cls, stored: StoredDocument, offer: Offer, decisions: Sequence[Decision], scheme: LabelScheme
    ) -> "Work":
        draft = Draft(stored.imported, scheme, stored.mode == "afresh", offer.spans)
        return cls(stored, offer, decisions, replay(draft, decisions))

    def after(self, decisions: Sequence[Decision]) -> "Work":
        return self.replayed(self.stored, self.offer, decisions, self.draft.scheme)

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
        decisions, offers = load_decisions(db, self.seat, ids), load_offers(db, self.seat, ids)
        stored = load_documents(db, self.project, ids)
        return [Work.replayed(found, offers[found.id], decisions[found.id], self.scheme) for found in stored]

    def find(self, document_id: int) -> Work | None:
        with self.workspace.reading() as db:
            return next(iter(self.load(db, [document_id])), None)

    def in_project_of(self, db: Database, document_id: int) -> "Desk":
        """An edit may have waited in the browser while the annotator changed project."""
        project_id = projects.project_of(db, document_id)
        if project_id in (None, self.project.id):
            return self
        return replace(self, project=next(p for p in projects.list_projects(db) if p.id == project_id))

    def settings(self) -> RunSettings:
        with self.workspace.reading() as db:
            return projects.get_settings(db, self.seat)

    def save_settings(self, settings: RunSettings) -> None:
        with self.workspace.writing() as db:
            projects.set_settings(db, self.seat, settings)

    def habits(self) -> Habits:
        with self.workspace.reading() as db:
            return projects.get_habits(db, self.seat)

    def save_habits(self, habits: Habits) -> None:
        with self.workspace.writing() as db:
            projects.set_habits(db, self.seat, habits)

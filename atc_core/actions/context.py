"""Who is working, in which project: what every action on a workspace needs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Concatenate, Literal, get_args

from atc_core.documents import AnnotatedText, LabelScheme, RunSettings
from atc_core.documents.editing.adjudication import JuryDraft
from atc_core.documents.editing.decisions import Decision, replay
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.jury import Jury
from atc_core.support.errors import NotAllowed, SignedOut, UnknownProject
from atc_core.workspace import ADJUDICATED, AnnotatorScope, Database, Workspace, accounts, projects
from atc_core.workspace.accounts import Person, Role
from atc_core.workspace.assignments import assignments_of
from atc_core.workspace.database import get_fact
from atc_core.workspace.decisions import beginners, finishers, load_decisions
from atc_core.workspace.documents import StoredDocument, load_documents
from atc_core.workspace.listing import may_edit
from atc_core.workspace.projects import Preferences, Project
from atc_core.workspace.proposals import Proposal, load_proposals

# Whoever works on their own machine, with no account. The first account takes over their work.
ALONE = Person("me", "me", "manager")
GUEST = Person("guest", "Guest", "guest")


@dataclass(frozen=True)
class OpenDocument:
    """A stored document with one annotator's decisions and draft. The adjudicated one has a jury."""

    stored: StoredDocument
    proposal: Proposal
    decisions: Sequence[Decision]
    draft: Draft
    jury: Jury | None = None

    @classmethod
    def replayed(
        cls,
        stored: StoredDocument,
        proposal: Proposal,
        decisions: Sequence[Decision],
        scheme: LabelScheme,
        jury: Jury | None = None,
    ) -> OpenDocument:
        draft = (
            JuryDraft(stored.imported, scheme, jury)
            if jury
            else Draft(stored.imported, scheme, stored.mode == "afresh", proposal.spans)
        )
        return cls(stored, proposal, decisions, replay(draft, decisions), jury)

    def after(self, decisions: Sequence[Decision]) -> OpenDocument:
        return self.replayed(self.stored, self.proposal, decisions, self.draft.scheme, self.jury)

    @property
    def id(self) -> int:
        return self.stored.id

    @property
    def name(self) -> str:
        return self.stored.imported.name


@dataclass(frozen=True)
class ProjectContext:
    """A person in a project. `annotator` is whose annotations are open: another's only for a manager."""

    workspace: Workspace
    project: Project
    person: Person = ALONE
    annotator: str = ALONE.id

    @property
    def scheme(self) -> LabelScheme:
        return self.project.scheme

    @property
    def scope(self) -> AnnotatorScope:
        own = self.annotator == self.person.id
        return AnnotatorScope(self.project.id, self.annotator, self.is_manager and own)

    @property
    def is_manager(self) -> bool:
        return self.person.role == "manager"

    @property
    def in_team(self) -> bool:
        return bool(self.person.token)

    def subject(
        self, kind: Literal["project", "document", "pool", "account", "model"], id_: Hashable
    ) -> Hashable:
        """Names a thing that a job is about. “pool” stands for all of a project's documents."""
        return self.workspace, kind, id_

    @property
    def subjects(self) -> list[Hashable]:
        """What every job of this person in this project is about."""
        return [self.subject("project", self.project.id), self.subject("account", self.person.id)]

    def require(self, role: Role, in_project: bool = True) -> None:
        """Raises NotAllowed unless the person has this role now. A sign-in may have ended since."""
        with self.workspace.reading() as db:
            if self.person.token:
                now = accounts.signed_in_as(db, self.person.token)
            elif self.person == GUEST:
                now = GUEST if get_fact(db, "guests") else None
            else:
                now = None if accounts.any_account(db) else ALONE
            deleted = in_project and not projects.exists(db, self.project.id)
        if now is None or now.id != self.person.id:
            raise SignedOut("You are not signed in any more. Reload and sign in; waiting edits are kept.")
        ranks = get_args(Role)
        if ranks.index(now.role) < ranks.index("manager" if self.annotator != now.id else role):
            raise NotAllowed("Only a manager may do that." if role == "manager" else "Sign in to do that.")
        if deleted:
            raise UnknownProject(f"The project “{self.project.name}” has been deleted. Reload the page.")

    def read[**P, T](
        self, query: Callable[Concatenate[Database, AnnotatorScope, P], T], *a: P.args, **k: P.kwargs
    ) -> T:
        """Runs one of the workspace's queries for this annotator and project."""
        with self.workspace.reading() as db:
            return query(db, self.scope, *a, **k)

    def reading(self, role: Role | None = None) -> AbstractContextManager[Database]:
        """A transaction, after checking the role if one is given."""
        if role:
            self.require(role)
        return self.workspace.reading()

    def writing(self, role: Role | None = None) -> AbstractContextManager[Database]:
        if role:
            self.require(role)
        return self.workspace.writing()

    def of(self, annotator: str) -> ProjectContext:
        """The same context with another annotator's version open, or the adjudicated one."""
        other = replace(self, annotator=annotator)
        other.require("annotator")
        return other

    def load(self, db: Database, ids: Sequence[int]) -> list[OpenDocument]:
        if not (stored := load_documents(db, self.project, ids)):
            return []
        juries = self._juries(db, stored) if self.annotator == ADJUDICATED else {}
        return self._replayed(db, self.scope, stored, juries)

    def _replayed(
        self,
        db: Database,
        scope: AnnotatorScope,
        stored: Sequence[StoredDocument],
        juries: Mapping[int, Jury],
    ) -> list[OpenDocument]:
        ids = [document.id for document in stored]
        decisions, proposals = load_decisions(db, scope, ids), load_proposals(db, scope, ids)
        return [
            OpenDocument.replayed(d, proposals[d.id], decisions[d.id], self.scheme, juries.get(d.id))
            for d in stored
        ]

    def _juries(self, db: Database, stored: Sequence[StoredDocument]) -> dict[int, Jury]:
        ids = [document.id for document in stored]
        finished, begun = finishers(db, ids), beginners(db, ids)
        assigned = defaultdict(list)
        for each in assignments_of(db, ids):
            assigned[each.document_id].append(each.annotator)
        versions: dict[int, dict[str, AnnotatedText]] = defaultdict(dict)
        awaited = defaultdict(list)
        for account in accounts.list_accounts(db):
            person = account.person
            own = [document for document in stored if person.id in finished[document.id]]
            for opened in self._replayed(db, AnnotatorScope(self.project.id, person.id), own, {}):
                versions[opened.id][person.name] = opened.draft.as_decided()
            # Nobody waits for a closed account.
            for id_ in ids if account.password_hash else ():
                if person.id in (assigned[id_] or begun[id_]) and person.id not in finished[id_]:
                    awaited[id_].append(person.name)
        return {d.id: Jury(versions[d.id], d.versions_wanted, tuple(awaited[d.id])) for d in stored}

    def find(self, document_id: int) -> OpenDocument | None:
        with self.workspace.reading() as db:
            return next(iter(self.load(db, [document_id])), None)

    def in_project_of(self, db: Database, document_id: int) -> ProjectContext | None:
        """The context in the document's own project. None if it is gone, or not theirs to edit."""
        project_id, context = projects.project_of(db, document_id), self
        if project_id not in (None, self.project.id):
            context = replace(self, project=next(p for p in projects.list_projects(db) if p.id == project_id))
        allowed = project_id and (self.is_manager or may_edit(db, context.scope, document_id))
        return context if allowed else None

    def settings(self) -> RunSettings:
        stored = self.read(projects.get_settings)
        return stored.model_copy(update={"model": self.workspace.relocated(stored.model)})

    def save_settings(self, settings: RunSettings) -> None:
        """Stores the settings. Permission to use their model is checked at each use."""
        with self.writing("annotator") as db:
            projects.set_settings(db, self.scope, settings)

    def suggests_links(self) -> bool:
        return self.read(projects.get_links)

    def preferences(self) -> Preferences:
        return self.read(projects.get_preferences)

    def save_preferences(self, preferences: Preferences) -> None:
        with self.writing("annotator") as db:
            projects.set_preferences(db, self.scope, preferences)

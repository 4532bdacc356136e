"""Keeping the adjudicated version's progress in step with the annotators' versions."""

from collections.abc import Sequence
from dataclasses import replace

from atc_core.actions import OpenDocument, ProjectContext
from atc_core.workspace import ADJUDICATED, AnnotatorScope, Database, Workspace, listing, projects
from atc_core.workspace.accounts import any_account, list_accounts
from atc_core.workspace.decisions import clear_progress, finishers, set_progress


def store_progress(db: Database, context: ProjectContext, opened: OpenDocument) -> None:
    """Stores the counts for lists. A document that nobody has finished has no adjudicated row."""
    if opened.jury and not opened.jury.versions:
        clear_progress(db, context.scope, opened.id)
    else:
        set_progress(db, context.scope, opened.id, opened.draft, len(opened.decisions))


def settle(db: Database, context: ProjectContext, ids: Sequence[int]) -> None:
    """Recounts these documents' disputes. Call it whenever a version, or who owes one, changes."""
    adjudicated = replace(context, annotator=ADJUDICATED)
    for opened in adjudicated.load(db, ids):
        store_progress(db, adjudicated, opened)
    affected = {annotator for those in finishers(db, ids).values() for annotator in those}
    managers = (account.person.id for account in list_accounts(db) if account.person.role == "manager")
    for annotator in affected.union(managers):
        projects.note_pool_grown(db, AnnotatorScope(context.project.id, annotator))


def settle_all(db: Database, context: ProjectContext) -> None:
    ids = [entry.id for entry in listing.entries(db, replace(context.scope, is_manager=True), "all")]
    settle(db, context, list(finishers(db, ids)))


def settle_every_project(db: Database, workspace: Workspace) -> None:
    for project in projects.list_projects(db) if any_account(db) else ():
        settle_all(db, ProjectContext(workspace, project))

"""Keeping the adjudicated version's progress in step with the annotators' versions."""

from collections.abc import Sequence
from dataclasses import replace

from atc_core.actions.desk import Desk, Work
from atc_core.workspace import listing, projects
from atc_core.workspace.accounts import any_account, list_accounts
from atc_core.workspace.database import Workspace
from atc_core.workspace.decisions import clear_progress, finishers, set_progress
from atc_core.workspace.projects import ADJUDICATED, Seat
from atc_core.workspace.rows import Database


def store_progress(db: Database, desk: Desk, work: Work) -> None:
    """A document that nobody has finished has no adjudicated version. Its rulings wait for one."""
    if work.jury and not work.jury.versions:
        clear_progress(db, desk.seat, work.id)
    else:
        set_progress(db, desk.seat, work.id, work.draft, len(work.decisions))


def settle(db: Database, desk: Desk, ids: Sequence[int]) -> None:
    """Call it in the transaction that changes a finished version, or who is expected to make one."""
    adjudicated = replace(desk, annotator=ADJUDICATED)
    for work in adjudicated.load(db, ids):
        store_progress(db, adjudicated, work)
    affected = {annotator for those in finishers(db, ids).values() for annotator in those}
    managers = (account.person.id for account in list_accounts(db) if account.person.role == "manager")
    for annotator in affected.union(managers):
        projects.note_pool_grown(db, Seat(desk.project.id, annotator))


def settle_all(db: Database, desk: Desk) -> None:
    ids = [entry.id for entry in listing.entries(db, replace(desk.seat, is_manager=True), "all")]
    settle(db, desk, list(finishers(db, ids)))


def settle_every_project(db: Database, workspace: Workspace) -> None:
    for project in projects.list_projects(db) if any_account(db) else ():
        settle_all(db, Desk(workspace, project))

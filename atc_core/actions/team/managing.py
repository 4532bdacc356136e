"""What a manager does with a team: people, assignments, progress and agreement."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from atc_core.actions import ProjectContext, jobs
from atc_core.actions.team import signing_in
from atc_core.actions.team.settling import settle_all
from atc_core.documents import AnnotatedText
from atc_core.support import AtcError
from atc_core.workspace import ADJUDICATED, AnnotatorScope, accounts, assignments, listing
from atc_core.workspace.accounts import Person, Role
from atc_core.workspace.assignments import Assignment
from atc_core.workspace.database import get_fact, set_fact
from atc_core.workspace.decisions import finishers
from atc_core.workspace.documents import unique_names, update_documents
from atc_core.workspace.listing import Totals


@dataclass(frozen=True)
class TeamMember:
    person: Person
    closed: bool
    totals: Totals


@dataclass(frozen=True)
class Settlement:
    """Documents by state, each counted once. A waiting one has no dispute, but too few versions."""

    settled: int
    disputed: int
    waiting: int
    # Nobody has finished it.
    unfinished: int
    # The project has no documents of the user's own, so these are its practice texts.
    practice: bool = False

    @property
    def total(self) -> int:
        return self.settled + self.disputed + self.waiting + self.unfinished


def members(context: ProjectContext) -> list[Person]:
    with context.reading("manager") as db:
        return [account.person for account in accounts.list_accounts(db)]


def progress(context: ProjectContext) -> list[TeamMember]:
    with context.reading("manager") as db:
        return [
            TeamMember(
                each.person,
                not each.password_hash,
                listing.totals(
                    db,
                    AnnotatorScope(context.project.id, each.person.id, each.person.role == "manager"),
                    "queue",
                ),
            )
            for each in accounts.list_accounts(db)
        ]


def settlement(context: ProjectContext) -> Settlement:
    scope = context.of(ADJUDICATED).scope
    with context.reading() as db:
        practice = listing.has_only_practice(db, scope)
        started = listing.entries(db, scope, "all", practice=practice)
        disputed = listing.totals(db, scope, "unfinished", practice=practice).documents
        every = listing.entries(db, replace(context.scope, is_manager=True), "all", practice=practice)
    settled = sum(entry.finished for entry in started)
    unfinished = {entry.id for entry in every if entry.mode} - {entry.id for entry in started}
    return Settlement(settled, disputed, len(started) - settled - disputed, len(unfinished), practice)


def invite(context: ProjectContext, names: Sequence[str], role: Role) -> dict[str, str]:
    """Makes all the accounts or none, and returns their passwords by name."""
    context.require("manager")
    if not names:
        raise AtcError("Type at least one name.")
    wanted = [(name, signing_in.new_password()) for name in names]
    signing_in.create_accounts(context.workspace, wanted, role)
    return dict(wanted)


def reset_password(context: ProjectContext, account_id: str, close: bool = False) -> str | None:
    """Gives the account a new password and returns it, or with `close` closes the account."""
    if not (person := next((person for person in members(context) if person.id == account_id), None)):
        raise AtcError("There is no such account.")
    if person.id == context.person.id:
        raise AtcError("Change your own password under your name in the sidebar.")
    password = None if close else signing_in.new_password()
    signing_in.reset_password(context.workspace, person.name, password)
    if close:
        jobs.end([context.subject("account", person.id)], "the account was closed")
    return password


def guests_welcome(context: ProjectContext) -> bool:
    with context.reading() as db:
        return bool(get_fact(db, "guests"))


def welcome_guests(context: ProjectContext, welcome: bool) -> None:
    with context.writing("manager") as db:
        set_fact(db, "guests", welcome)


def assign(context: ProjectContext, annotators: Sequence[str], overlap: int, blind_share: float) -> int:
    """Brings each document up to `overlap` annotators, evenly. Returns how many documents got any."""
    context.require("manager")
    if not 1 <= overlap <= len(set(annotators)):
        raise AtcError("Choose at least as many people as are to annotate each document.")
    chance = random.Random(f"assign {context.project.id}")
    with context.writing() as db:
        entries = listing.entries(db, replace(context.scope, is_manager=True), "all")
        own = [entry.id for entry in entries if entry.mode and not entry.practice]
        earlier, finished = assignments.assignments_of(db, own), finishers(db, own)
        if not (active := accounts.open_account_ids(db)).issuperset(annotators):
            raise AtcError("One of those accounts has been closed. Choose the people again.")
        load, have = Counter(each.annotator for each in earlier), defaultdict(set)
        for each in earlier:
            # What a closed account has not finished needs somebody else.
            if each.annotator in active or each.annotator in finished[each.document_id]:
                have[each.document_id].add(each.annotator)
        ids = [document_id for document_id in own if len(have[document_id]) < overlap]
        # A document is blind for all who have it, or for none, so that their labels can be compared.
        assigned = {each.document_id for each in earlier}
        fresh = [document_id for document_id in ids if document_id not in assigned]
        blind = {
            *chance.sample(fresh, round(blind_share * len(fresh))),
            *(each.document_id for each in earlier if each.blind),
        }
        new = []
        for document_id in ids:
            free = sorted(set(annotators) - have[document_id])
            for annotator in sorted(free, key=lambda other: (load[other], chance.random()))[
                : overlap - len(have[document_id])
            ]:
                load[annotator] += 1
                new.append(Assignment(document_id, annotator, document_id in blind))
        assignments.add_assignments(db, context.project.id, new)
        wanted = assignments.versions_wanted(db, context.project.id)
        raised = [document_id for document_id in ids if wanted[document_id] < overlap]
        update_documents(db, context.project, [*fresh, *raised], versions_wanted=overlap)
        settle_all(db, context)
    return len(ids)


def count_unstarted(context: ProjectContext) -> int:
    with context.reading("manager") as db:
        return len(assignments.unstarted_documents(db, context.project.id))


def withdraw_unstarted(context: ProjectContext) -> int:
    """Takes back the documents that nobody has started, and returns how many."""
    with context.writing("manager") as db:
        assignments.remove_assignments(db, ids := assignments.unstarted_documents(db, context.project.id))
        settle_all(db, context)
    return len(ids)


def finished_versions(context: ProjectContext) -> dict[str, list[AnnotatedText]]:
    """Each annotator's finished documents, under names that are unique in the project."""
    versions = {}
    for person in members(context):
        theirs = context.of(person.id)
        with context.reading() as db:
            names = unique_names(db, context.project)
            loaded = theirs.load(db, [entry.id for entry in listing.entries(db, theirs.scope, "finished")])
        if loaded:
            versions[person.name] = [replace(each.draft.as_decided(), name=names[each.id]) for each in loaded]
    return versions

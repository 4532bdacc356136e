"""What a manager does with a team: people, assignments, progress and agreement."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from atc_core.actions import signing_in
from atc_core.actions.desk import Desk
from atc_core.actions.settling import settle_all
from atc_core.documents.annotations import AnnotatedText
from atc_core.errors import AtcError
from atc_core.workspace import accounts, assignments, listing
from atc_core.workspace.accounts import Person, Role
from atc_core.workspace.assignments import Assignment
from atc_core.workspace.database import get_fact, set_fact
from atc_core.workspace.listing import Totals
from atc_core.workspace.projects import ADJUDICATED, Seat


@dataclass(frozen=True)
class Member:
    person: Person
    closed: bool
    totals: Totals


@dataclass(frozen=True)
class Settlement:
    """Of the documents that somebody has finished. A waiting one has no dispute, but an annotator to come."""

    settled: int
    disputed: int
    waiting: int


def members(desk: Desk) -> list[Person]:
    desk.require("manager")
    with desk.workspace.reading() as db:
        return [account.person for account in accounts.list_accounts(db)]


def progress(desk: Desk) -> list[Member]:
    desk.require("manager")
    with desk.workspace.reading() as db:
        return [
            Member(
                each.person,
                not each.password_hash,
                listing.totals(db, Seat(desk.project.id, each.person.id, False), "work"),
            )
            for each in accounts.list_accounts(db)
        ]


def settlement(desk: Desk) -> Settlement:
    seat = desk.of(ADJUDICATED).seat
    with desk.workspace.reading() as db:
        started, disputed = listing.totals(db, seat, "all"), listing.totals(db, seat, "unfinished").documents
    return Settlement(started.finished, disputed, started.documents - started.finished - disputed)


def invite(desk: Desk, name: str, role: Role) -> str:
    """Returns the new account's password."""
    desk.require("manager")
    signing_in.create_account(desk.workspace, name, role, password := signing_in.new_password())
    return password


def reset_password(desk: Desk, name: str, close: bool = False) -> str | None:
    desk.require("manager")
    if name == desk.person.name:
        raise AtcError("Change your own password under your name in the sidebar.")
    signing_in.reset_password(desk.workspace, name, password := None if close else signing_in.new_password())
    return password


def guests_welcome(desk: Desk) -> bool:
    with desk.workspace.reading() as db:
        return bool(get_fact(db, "guests"))


def welcome_guests(desk: Desk, welcome: bool) -> None:
    desk.require("manager")
    with desk.workspace.writing() as db:
        set_fact(db, "guests", welcome)


def assign(desk: Desk, annotators: Sequence[str], overlap: int, blind_share: float) -> int:
    """Brings each document up to `overlap` annotators, evenly. Returns how many documents got any."""
    desk.require("manager")
    if not 1 <= overlap <= len(set(annotators)):
        raise AtcError("Choose at least as many people as are to annotate each document.")
    chance = random.Random(f"assign {desk.project.id}")
    with desk.workspace.writing() as db:
        entries = listing.entries(db, replace(desk.seat, is_manager=True), "all")
        earlier = assignments.assignments_of(db, [entry.id for entry in entries])
        load, have = Counter(each.annotator for each in earlier), defaultdict(set)
        for each in earlier:
            have[each.document_id].add(each.annotator)
        ids = [
            entry.id
            for entry in entries
            if entry.mode and not entry.practice and len(have[entry.id]) < overlap
        ]
        # A document is blind for all who have it, or for none, so that their labels can be compared.
        fresh = [document_id for document_id in ids if not have[document_id]]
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
        assignments.add_assignments(db, desk.project.id, new)
        settle_all(db, desk)
    return len(ids)


def withdraw_unstarted(desk: Desk) -> None:
    desk.require("manager")
    with desk.workspace.writing() as db:
        assignments.withdraw_unstarted(db, desk.project.id)
        settle_all(db, desk)


def finished_versions(desk: Desk) -> dict[str, list[AnnotatedText]]:
    """By annotator's name. Documents are named by their ids, since two may share a name."""
    versions = {}
    for person in members(desk):
        theirs = desk.of(person.id)
        with desk.workspace.reading() as db:
            works = theirs.load(db, [entry.id for entry in listing.entries(db, theirs.seat, "finished")])
        if works:
            versions[person.name] = [replace(work.draft.as_decided(), name=str(work.id)) for work in works]
    return versions

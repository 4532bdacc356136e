"""Saving an annotator's decisions, and keeping their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from atc_core.actions.blindness import is_blind, with_true_blindness
from atc_core.actions.desk import Desk, Work
from atc_core.actions.settling import settle
from atc_core.documents.decisions import Decision, carry_out
from atc_core.documents.edits import Undo
from atc_core.errors import AtcError, NotAllowed
from atc_core.workspace import listing, projects
from atc_core.workspace.decisions import add_decision, is_recorded, set_progress
from atc_core.workspace.projects import ADJUDICATED
from atc_core.workspace.rows import Database

_NEARBY = 100
_NOT_THERE = "That document has been deleted, or is not assigned to you."


@dataclass(frozen=True)
class Place:
    """The open document, those that Enter leads to, and where they stand among the others."""

    current: Work
    following: list[Work]
    totals: listing.Totals
    nearby: list[listing.Entry]
    # The number of the first of them, counted from 1.
    first_nearby: int


def record(desk: Desk, decisions: Sequence[Decision]) -> list[str]:
    """Saves each once, however often it is sent. Returns why any did not fit its document."""
    desk.require("annotator")
    if desk.annotator not in (desk.person.id, ADJUDICATED):
        raise NotAllowed("Nobody may change another annotator’s version.")
    refusals = []
    with desk.workspace.writing() as db:
        for document_id, group in groupby(decisions, lambda decision: decision.document_id):
            if not (new := [decision for decision in group if not is_recorded(db, decision)]):
                continue
            if its_desk := desk.in_project_of(db, document_id):
                refusals += _record_on(db, its_desk, its_desk.load(db, [document_id])[0], new)
            else:
                refusals.append(_NOT_THERE)
    return refusals


def _record_on(db: Database, desk: Desk, work: Work, decisions: Sequence[Decision]) -> list[str]:
    refusals = []
    before, blind = _settled_version(work), is_blind(db, desk, work.id)
    for sent in decisions:
        try:
            decision = sent.model_copy(update={"edit": sent.edit.settled(work.draft)})
            decision = with_true_blindness(decision, work, blind)
            if isinstance(decision.edit, Undo):
                work = work.after([*work.decisions, decision])
            else:
                carry_out(decision, work.draft)
                work = replace(work, decisions=[*work.decisions, decision])
        except AtcError as error:
            refusals.append(str(error))
            work = work.after(work.decisions)
        else:
            add_decision(db, desk.seat, desk.person.id, decision)
    set_progress(db, desk.seat, work.id, work.draft, len(work.decisions))
    if _settled_version(work) != before:
        projects.note_pool_grown(db, desk.seat)
        if desk.in_team:
            settle(db, desk, [work.id])
    return refusals


def _settled_version(work: Work) -> object:
    """What the pool and the adjudication know of it."""
    return work.draft.as_decided() if work.stored.in_pool or work.draft.finished else None


def open_document(desk: Desk, document_id: int) -> bool:
    """False if it is gone or not theirs."""
    desk.require("annotator")
    with desk.workspace.writing() as db:
        if its_desk := desk.in_project_of(db, document_id):
            projects.set_position(db, its_desk.seat, document_id)
        return bool(its_desk)


def open_next(desk: Desk, after: int) -> int | None:
    """None when nothing else is unfinished."""
    with desk.workspace.reading() as db:
        following = listing.next_unfinished(db, desk.seat, after, 1)
    return following[0] if following and open_document(desk, following[0]) else None


def find_place(desk: Desk, document_id: int | None = None, ahead: int = 1) -> Place | None:
    """At `document_id`, or else where the annotator last was. None when there is nothing to annotate."""
    desk.require("annotator")
    seat = desk.seat
    with desk.workspace.reading() as db:
        found = desk.load(db, [document_id or 0]) or desk.load(db, [projects.get_position(db, seat) or 0])
        found = found or desk.load(db, listing.next_unfinished(db, seat, 0, 1))
        found = found or desk.load(db, [entry.id for entry in listing.entries(db, seat, "work", limit=1)])
        if not found:
            return None
        current = found[0]
        following = desk.load(db, listing.next_unfinished(db, seat, current.id, ahead))
        offset = max(0, listing.count_before(db, seat, current.id) - _NEARBY // 2)
        nearby = listing.entries(db, seat, "work", offset=offset, limit=_NEARBY)
        totals = listing.totals(db, seat, "work")
        return Place(current, following, totals, nearby, offset + 1)

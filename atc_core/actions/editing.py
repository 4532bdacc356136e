"""Saving an annotator's decisions, and keeping their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from atc_core.actions.blindness import Exposure
from atc_core.actions.desk import Desk, Work
from atc_core.actions.settling import settle, store_progress
from atc_core.documents.decisions import Decision, carry_out
from atc_core.documents.edits import AcceptRest, Undo
from atc_core.errors import AtcError, NotAllowed
from atc_core.workspace import listing, offers, projects
from atc_core.workspace.decisions import MINOR_KINDS, add_decision, finishers, is_handled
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
            if not (new := [decision for decision in group if not is_handled(db, decision)]):
                continue
            if its_desk := desk.in_project_of(db, document_id):
                refusals += _record_on(db, its_desk, its_desk.load(db, [document_id])[0], new)
            else:
                refusals.append(_NOT_THERE)
    return refusals


def _record_on(db: Database, desk: Desk, work: Work, decisions: Sequence[Decision]) -> list[str]:
    refusals = []
    before, had_begun, exposure = _settled_version(work), _has_begun(work), Exposure(db, desk, work)
    for sent in decisions:
        exposure.uncover(work)
        try:
            edit = sent.edit.sparing(exposure.hidden_from(sent, work), work.draft).settled(work.draft)
            decision = exposure.judged(sent.model_copy(update={"edit": edit}), work)
            work = _after(work, decision)
        except AtcError as error:
            refusals.append(str(error))
            work = work.after(work.decisions)
            continue
        add_decision(db, desk.seat, desk.person.id, decision)
        if isinstance(edit, AcceptRest) and not work.draft.finished:
            refusals.append(f"“{work.stored.imported.name}” is not finished: it has changed meanwhile.")
    exposure.uncover(work)
    exposure.save(db)
    store_progress(db, desk, work)
    if changed := _settled_version(work) != before:
        projects.note_pool_grown(db, desk.seat)
    # Those who have finished it now wait for this annotator too.
    if desk.in_team and (changed or (_has_begun(work) != had_begun and finishers(db, [work.id]))):
        settle(db, desk, [work.id])
    return refusals


def _after(work: Work, decision: Decision) -> Work:
    """Raises AtcError if the decision does not fit, and may then have spoiled `work.draft`."""
    decisions = [*work.decisions, decision]
    if not isinstance(decision.edit, Undo):
        carry_out(decision, work.draft)
        return work.after(decisions) if work.jury else replace(work, decisions=decisions)
    after = work.after(decisions)
    if after.draft.unapplied.keys() - work.draft.unapplied.keys():
        raise AtcError(f"That {decision.edit.kind} clashes with a later edit, perhaps from another tab.")
    return after


def _has_begun(work: Work) -> bool:
    return any(decision.edit.kind not in MINOR_KINDS for decision in work.decisions)


def _settled_version(work: Work) -> object:
    """What the pool and the adjudication know of it."""
    draft = work.draft
    return (draft.finished, draft.as_decided()) if work.stored.in_pool or draft.finished else None


def open_document(desk: Desk, document_id: int) -> bool:
    """False if it is gone or not theirs."""
    desk.require("annotator")
    with desk.workspace.writing() as db:
        if its_desk := desk.in_project_of(db, document_id):
            projects.set_position(db, its_desk.seat, document_id)
        return bool(its_desk)


def note_opened(desk: Desk, work: Work) -> None:
    """Call it before a document goes to the browser."""
    if not work.offer.opened:
        with desk.workspace.writing() as db:
            if projects.project_of(db, work.id):
                offers.mark_opened(db, desk.seat, work.id)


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
        wanted = filter(None, (document_id, projects.get_position(db, seat)))
        found = desk.load(db, [next((id_ for id_ in wanted if listing.is_listed(db, seat, id_)), 0)])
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

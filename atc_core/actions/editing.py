"""Saving an annotator's decisions, and their position in the queue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from atc_core.actions import OpenDocument, ProjectContext
from atc_core.actions.blindness import Exposure
from atc_core.actions.team.settling import settle, store_progress
from atc_core.documents.editing.decisions import Decision, carry_out
from atc_core.documents.editing.edits import AcceptRest, Undo
from atc_core.support import AtcError
from atc_core.support.errors import NotAllowed
from atc_core.workspace import ADJUDICATED, Database, listing, projects, proposals
from atc_core.workspace.decisions import MINOR_KINDS, add_decision, finishers, is_handled

_NEARBY = 100
_NOT_THERE = "That document has been deleted, or is not assigned to you."


@dataclass(frozen=True)
class QueuePosition:
    """The open document, those that Enter leads to, and where they stand among the others."""

    current: OpenDocument
    following: list[OpenDocument]
    totals: listing.Totals
    nearby: list[listing.Entry]
    # The number of the first of them, counted from 1.
    first_nearby: int


def record(context: ProjectContext, decisions: Sequence[Decision]) -> list[str]:
    """Saves each decision once, however often it is sent. Returns the reasons for any refusals."""
    context.require("annotator")
    if context.annotator not in (context.person.id, ADJUDICATED):
        raise NotAllowed("Nobody may change another annotator’s version.")
    refusals = []
    with context.writing() as db:
        for document_id, group in groupby(decisions, lambda decision: decision.document_id):
            if not (new := [decision for decision in group if not is_handled(db, decision)]):
                continue
            if its_context := context.in_project_of(db, document_id):
                refusals += _record_on(db, its_context, its_context.load(db, [document_id])[0], new)
            else:
                refusals.append(_NOT_THERE)
    return refusals


def _record_on(
    db: Database, context: ProjectContext, opened: OpenDocument, decisions: Sequence[Decision]
) -> list[str]:
    refusals = []
    before, had_begun, exposure = _settled_version(opened), _has_begun(opened), Exposure(db, context, opened)
    for sent in decisions:
        exposure.uncover(opened)
        try:
            edit = sent.edit.sparing(exposure.hidden_from(sent, opened), opened.draft).resolved(opened.draft)
            decision = exposure.judged(sent.model_copy(update={"edit": edit}), opened)
            opened = _after(opened, decision)
        except AtcError as error:
            refusals.append(str(error))
            opened = opened.after(opened.decisions)
            continue
        add_decision(db, context.scope, context.person.id, decision)
        if isinstance(edit, AcceptRest) and edit.finishing and not opened.draft.finished:
            refusals.append(f"“{opened.name}” is not finished: it has changed meanwhile.")
    exposure.uncover(opened)
    exposure.save(db)
    store_progress(db, context, opened)
    if changed := _settled_version(opened) != before:
        projects.note_pool_grown(db, context.scope)
    # Those who have finished it now wait for this annotator too.
    if context.in_team and (changed or (_has_begun(opened) != had_begun and finishers(db, [opened.id]))):
        settle(db, context, [opened.id])
    return refusals


def _after(opened: OpenDocument, decision: Decision) -> OpenDocument:
    """The document after the decision. If that raises AtcError, `opened.draft` is half changed."""
    decisions = [*opened.decisions, decision]
    if not isinstance(decision.edit, Undo):
        carry_out(decision, opened.draft)
        return opened.after(decisions) if opened.jury else replace(opened, decisions=decisions)
    after = opened.after(decisions)
    if after.draft.unapplied.keys() - opened.draft.unapplied.keys():
        raise AtcError(f"That {decision.edit.kind} clashes with a later edit, perhaps from another tab.")
    return after


def _has_begun(opened: OpenDocument) -> bool:
    return any(decision.edit.kind not in MINOR_KINDS for decision in opened.decisions)


def _settled_version(opened: OpenDocument) -> object:
    """The part of the document that the pool and the adjudication depend on."""
    draft = opened.draft
    return (draft.finished, draft.as_decided()) if opened.stored.in_pool or draft.finished else None


def open_document(context: ProjectContext, document_id: int) -> bool:
    """Makes it the annotator's current document. False if it is gone or not theirs."""
    with context.writing("annotator") as db:
        if its_context := context.in_project_of(db, document_id):
            projects.set_position(db, its_context.scope, document_id)
        return bool(its_context)


def note_opened(context: ProjectContext, opened: OpenDocument) -> None:
    """Records that the document goes to the browser, which may then hold edits of it."""
    if not opened.proposal.opened:
        with context.writing() as db:
            if projects.project_of(db, opened.id):
                proposals.update_proposal(db, context.scope, opened.id, opened=True)


def open_next(context: ProjectContext, after: int) -> int | None:
    """Opens the next unfinished document and returns its id, or None if there is none."""
    following = context.read(listing.next_unfinished, after, 1)
    return following[0] if following and open_document(context, following[0]) else None


def find_position(
    context: ProjectContext, document_id: int | None = None, ahead: int = 1
) -> QueuePosition | None:
    """The queue at `document_id`, or else where the annotator last was. None if it is empty."""
    context.require("annotator")
    scope = context.scope
    with context.reading() as db:
        wanted = filter(None, (document_id, projects.get_position(db, scope)))
        found = context.load(db, [next((id_ for id_ in wanted if listing.is_listed(db, scope, id_)), 0)])
        found = found or context.load(db, listing.next_unfinished(db, scope, 0, 1))
        found = found or context.load(
            db, [entry.id for entry in listing.entries(db, scope, "queue", limit=1)]
        )
        if not found:
            return None
        current = found[0]
        following = context.load(db, listing.next_unfinished(db, scope, current.id, ahead))
        offset = max(0, listing.count_before(db, scope, current.id) - _NEARBY // 2)
        nearby = listing.entries(db, scope, "queue", offset=offset, limit=_NEARBY)
        totals = listing.totals(db, scope, "queue")
        return QueuePosition(current, following, totals, nearby, offset + 1)

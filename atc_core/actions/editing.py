"""Saving an annotator's decisions, and keeping their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from atc_core.actions.blindness import Exposure
from atc_core.actions.context import OpenDocument, ProjectContext
from atc_core.actions.team.settling import settle, store_progress
from atc_core.documents.editing.decisions import Decision, carry_out
from atc_core.documents.editing.edits import AcceptRest, Undo
from atc_core.support.errors import AtcError, NotAllowed
from atc_core.workspace import listing, offers, projects
from atc_core.workspace.decisions import MINOR_KINDS, add_decision, finishers, is_handled
from atc_core.workspace.projects import ADJUDICATED
from atc_core.workspace.rows import Database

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
    """Saves each once, however often it is sent. Returns why any did not fit its document."""
    context.require("annotator")
    if context.annotator not in (context.person.id, ADJUDICATED):
        raise NotAllowed("Nobody may change another annotator’s version.")
    refusals = []
    with context.workspace.writing() as db:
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
        if isinstance(edit, AcceptRest) and not opened.draft.finished:
            refusals.append(f"“{opened.stored.imported.name}” is not finished: it has changed meanwhile.")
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
    """Raises AtcError if the decision does not fit, and may then have spoiled `work.draft`."""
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
    """What the pool and the adjudication know of it."""
    draft = opened.draft
    return (draft.finished, draft.as_decided()) if opened.stored.in_pool or draft.finished else None


def open_document(context: ProjectContext, document_id: int) -> bool:
    """False if it is gone or not theirs."""
    context.require("annotator")
    with context.workspace.writing() as db:
        if its_context := context.in_project_of(db, document_id):
            projects.set_position(db, its_context.scope, document_id)
        return bool(its_context)


def note_opened(context: ProjectContext, opened: OpenDocument) -> None:
    """Call it before a document goes to the browser."""
    if not opened.proposal.opened:
        with context.workspace.writing() as db:
            if projects.project_of(db, opened.id):
                offers.mark_opened(db, context.scope, opened.id)


def open_next(context: ProjectContext, after: int) -> int | None:
    """None when nothing else is unfinished."""
    with context.workspace.reading() as db:
        following = listing.next_unfinished(db, context.scope, after, 1)
    return following[0] if following and open_document(context, following[0]) else None


def find_position(
    context: ProjectContext, document_id: int | None = None, ahead: int = 1
) -> QueuePosition | None:
    """At `document_id`, or else where the annotator last was. None when there is nothing to annotate."""
    context.require("annotator")
    scope = context.scope
    with context.workspace.reading() as db:
        wanted = filter(None, (document_id, projects.get_position(db, scope)))
        found = context.load(db, [next((id_ for id_ in wanted if listing.is_listed(db, scope, id_)), 0)])
        found = found or context.load(db, listing.next_unfinished(db, scope, 0, 1))
        found = found or context.load(db, [entry.id for entry in listing.entries(db, scope, "work", limit=1)])
        if not found:
            return None
        current = found[0]
        following = context.load(db, listing.next_unfinished(db, scope, current.id, ahead))
        offset = max(0, listing.count_before(db, scope, current.id) - _NEARBY // 2)
        nearby = listing.entries(db, scope, "work", offset=offset, limit=_NEARBY)
        totals = listing.totals(db, scope, "work")
        return QueuePosition(current, following, totals, nearby, offset + 1)

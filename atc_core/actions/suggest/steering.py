"""Saving decisions in a project that suggests links, where a correction steers what is still undecided.

Labels and links follow by themselves, through `advise`. This is about the two things that need a model at
the time of saving: redoing proposed spans, and an accept that came before a redo was on screen. An edit of
the layout redoes spans in every project.
"""

from collections.abc import Sequence

from atc_core.actions import OpenDocument, ProjectContext, editing
from atc_core.actions.suggest.proposing import load_finder
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents import Span
from atc_core.documents.editing.decisions import Decision, carry_out
from atc_core.documents.editing.draft import proposal_key
from atc_core.documents.editing.edits import AcceptRest, Rearrange, SpanEdit
from atc_core.documents.editing.showing import undecided
from atc_core.documents.layout import layout_of
from atc_core.support import AtcError
from atc_core.workspace import ADJUDICATED

# How long saving waits for a model. One that is still loading leaves the suggestions as they are.
_FINDER_SECONDS, _VOTES_SECONDS = 0.5, 2
STAYS_OPEN = "Your correction changed other suggestions, so that document stays open. Check them, then go on."


def record(context: ProjectContext, decisions: Sequence[Decision]) -> list[str]:
    """Like `editing.record`. Models run between its transactions, so that nobody else waits for them."""
    refusals, ready = [], list[Decision]()
    for decision in decisions:
        edit = decision.edit
        needs_model = isinstance(edit, SpanEdit) or (isinstance(edit, AcceptRest) and edit.early)
        if needs_model and not decision.covered and context.annotator != ADJUDICATED:
            refusals += editing.record(context, ready) if ready else []
            ready, decision = [], _steered(context, decision)
            if getattr(edit, "finishing", None) != getattr(decision.edit, "finishing", None):
                refusals.append(STAYS_OPEN)
        ready.append(decision)
    return refusals + (editing.record(context, ready) if ready else [])


def _steered(context: ProjectContext, decision: Decision) -> Decision:
    with context.reading("annotator") as db:
        its_context = context.in_project_of(db, decision.document_id)
    steers = its_context and (isinstance(decision.edit, Rearrange) or its_context.suggests_links())
    if not (its_context and steers and (opened := its_context.find(decision.document_id))):
        return decision
    try:
        suggester = Suggester(its_context, its_context.settings())
        if isinstance(decision.edit, AcceptRest):
            edit = decision.edit.model_copy(update=_still_suggested(suggester, opened, decision.edit))
        else:
            edit = decision.edit.model_copy(update=_redone_spans(suggester, opened, decision))  # type: ignore[assignment]
    except AtcError:
        # Saving says why, if it is the edit that does not fit.
        return decision
    return decision.model_copy(update={"edit": edit})


def _still_suggested(suggester: Suggester, opened: OpenDocument, accept: AcceptRest) -> dict[str, object]:
    """The part of an accept that the redo has left as it was. If that is not all, the document stays open."""
    wait = _VOTES_SECONDS if suggester.model.is_quick() else 0
    advice = suggester.votes(opened, being_read=True, wait=wait).advice(opened.draft, links=True)
    if not advice.suggestions:
        return {}
    labels, links = undecided(opened.draft, advice.suggestions, accept.link_kinds)
    same_labels = {key: label for key, label in accept.labels.items() if labels.get(key) == label}
    same_links = {n: its for n, its in accept.links.items() if n in links and set(links[n]) == set(its)}
    gone = accept.labels.keys() - opened.draft.components.keys()
    unchanged = (len(same_labels), len(same_links)) == (len(labels), len(links)) and not gone
    return {"labels": same_labels, "links": same_links, "finishing": accept.finishing and unchanged}


def _redone_spans(suggester: Suggester, opened: OpenDocument, decision: Decision) -> dict[str, object]:
    """Which proposed spans go and come in the sentences that the edit touches. It changes `opened.draft`."""
    draft, title = opened.draft, opened.draft.scheme.first_line_is_title
    if draft.accepted or not (opened.proposal.spans or draft.proposed):
        return {}
    before = {component.span for component in draft.components.values()}
    undecided_spans = [c.span for key, c in draft.components.items() if not draft.is_decided(key)]
    earlier_paragraphs = set(layout_of(draft.document, title).paragraphs)
    had_proposals = bool(draft.proposed)
    carry_out(decision.model_copy(update={"edit": decision.edit.resolved(draft)}), draft)
    after = {key: component.span for key, component in draft.components.items()}
    paragraphs = [Span.between(*each) for each in layout_of(draft.document, title).paragraphs]
    # A paragraph in which everything was decided gets no new proposals.
    open_ones = [paragraph for paragraph in paragraphs if any(map(paragraph.overlaps, undecided_spans))]
    if isinstance(decision.edit, Rearrange):
        new = (paragraph for paragraph in paragraphs if paragraph.extent not in earlier_paragraphs)
        changed = [each for each in new if each in open_ones or not any(map(each.overlaps, before))]
    else:
        moved = before ^ set(after.values()) if had_proposals else ()
        changed = [span for span in moved if any(map(span.overlaps, open_ones))]
    if not changed:
        return {}
    loading = load_finder(suggester.context, opened, suggester.own_finder)
    if not (loading.done.wait(_FINDER_SECONDS) and loading.value):
        return {}
    kept = [span for key, span in after.items() if key not in draft.proposed]
    sentences, spans = loading.value.find_again(draft.document, changed, kept, draft.rejected)
    earlier = {key for key in draft.proposed if any(map(after[key].overlaps, sentences))}
    return {
        "withdrawn": tuple(sorted(earlier - set(map(proposal_key, spans)))),
        "proposed": tuple(span.fragments for span in spans if proposal_key(span) not in earlier),
    }

"""The lines above the text that say what the model is doing, and what to do next."""

from collections.abc import Collection

from atc_core.actions import Job, OpenDocument, ProjectContext
from atc_core.actions.blindness import Cover, Exposure
from atc_core.actions.editing import QueuePosition
from atc_core.actions.model_catalog import chosen, describe_sending
from atc_core.actions.suggest import chores
from atc_core.actions.suggest.suggester import Suggester, VotingStatus
from atc_core.documents import Usage
from atc_core.documents.editing.decisions import in_force
from atc_core.documents.editing.showing import is_replaced
from atc_core.documents.layout import layout_of
from atc_core.documents.links import broken_rule, describe_kinds, describe_link
from atc_core.support import counted
from atc_core.ui.editor.views import Json


def notice(level: str, text: str, *actions: Json) -> Json:
    return {"level": level, "text": text, "actions": actions}


def go_to(page: str, title: str) -> Json:
    return {"title": title, "name": "page", "page": page}


def all_notices(suggester: Suggester, queue: QueuePosition, cover: Cover, votes: VotingStatus) -> list[Json]:
    opened, blind = cover.opened, bool(cover.hidden)
    retry = {"title": "Try again", "name": "retry"}
    failures = [notice("warning", text, retry) for text in chores.failures(suggester.context)]
    status = _model_notices(suggester, opened, votes, blind)
    if blind:
        status = _blind_notices(suggester.context, cover) + status
    status = status or _text_notices(suggester, opened, votes) or _progress_notices(queue, opened)
    status += _layout_notices(opened)
    if not (suggester.links and not cover.blind and votes.result and votes.result.links):
        return line_notices(cover) + failures + status
    kinds = votes.result.links.kinds
    return line_notices(cover, kinds) + failures + status + _unsuggested_notices(opened, kinds)


def _layout_notices(opened: OpenDocument) -> list[Json]:
    draft = opened.draft
    if draft.finished or not layout_of(draft.document, draft.scheme.first_line_is_title).guessed:
        return []
    text = (
        "No paragraphs were found in this text, so the breaks that you see are guesses. Press b to start a "
        "paragraph at the focused component, or to take its break away."
    )
    return [notice("info", text)]


def _unsuggested_notices(opened: OpenDocument, kinds: Collection[str]) -> list[Json]:
    scheme = opened.draft.scheme
    if opened.draft.finished or not (what := describe_kinds(set(scheme.link_kinds) - set(kinds), scheme)):
        return []
    return [
        notice(
            "hint",
            f"The model has had no example of {what}, so it suggests none. Any here stay as they came.",
        )
    ]


def line_notices(cover: Cover, suggested: Collection[str] = ()) -> list[Json]:
    """`suggested` are the kinds of link that the model suggests."""
    draft = cover.opened.draft
    notices = [
        notice("warning", "This edit no longer fits the document:", _withdraw(id_)) | {"lines": [text]}
        for id_, text in draft.unapplied.items()
    ]
    conflicts, just_dropped = draft.conflicts(), draft.dropped[draft.dropped_earlier :]
    if suggested and (conflicts or just_dropped):
        # A line that a suggestion stands in for is not on screen.
        conflicts, just_dropped = (
            [k for k in those if not is_replaced(draft, k, suggested)] for those in (conflicts, just_dropped)
        )
    if not (conflicts or just_dropped):
        return notices
    names = {component.id: f"component {number}" for number, component in enumerate(draft.shown({}), 1)}
    labels = {component.id: component.label for component in draft.components.values()}
    if lines := [
        f"{describe_link(link, names)} ({broken_rule(link, labels, draft.scheme)})"
        for link in cover.visible(conflicts)
    ]:
        mend = {"title": f"Remove {counted(len(lines), 'line')}", "key": "!", "edit": {"kind": "mend"}}
        notices.append(notice("warning", "This no longer fits the scheme’s rules:", mend) | {"lines": lines})
    if lines := [describe_link(link, names) for link in cover.visible(just_dropped)]:
        undo = _withdraw(in_force(cover.opened.decisions)[0][-1].id, "Undo")
        notices.append(notice("info", "The last edit removed:", undo) | {"lines": lines})
    return notices


def _withdraw(decision_id: str, title: str = "Withdraw it") -> Json:
    return {"title": title, "edit": {"kind": "undo", "target": decision_id}}


def _blind_notices(context: ProjectContext, cover: Cover) -> list[Json]:
    with context.reading() as db:
        exposure = Exposure(db, context, cover.opened)
    if exposure.whole:
        text = "Labels of this text have been shown to you before, so your choices do not count as blind."
    elif seen := sum(exposure.is_spoiled(cover.opened, key) for key in cover.hidden):
        text = f"Blind, except for {counted(seen, 'component')} whose label has been shown to you before."
    else:
        text = "Blind: each component shows its suggestion only once you have labelled it."
    return [notice("hint", text)]


def _text_notices(suggester: Suggester, opened: OpenDocument, votes: VotingStatus) -> list[Json]:
    if opened.draft.finished:
        return []
    if opened.draft.proposed:
        return [
            notice("hint", "Dotted spans are the model’s suggestions. Select words to add or replace one.")
        ]
    if not opened.draft.components:
        return [notice("hint", "Select words, then press a label’s number to add a component.")]
    if not votes.result and suggester.has_nothing_to_learn(opened):
        return [
            notice("hint", "The pool is empty, so label this by hand. The model learns from what you finish.")
        ]
    return []


def _model_notices(
    suggester: Suggester, opened: OpenDocument, votes: VotingStatus, blind: bool
) -> list[Json]:
    result = votes.result
    again = {"title": "Try again", "name": "run"}
    uncovered = not result or not result.covers(opened.draft.document)
    if votes.running:
        stop = {"title": "Stop", "name": "stop"}
        return [notice("busy", _activity(suggester, opened, votes.running), stop)]
    if votes.error:
        return [notice("warning", f"{votes.error} You can go on labelling by hand.", again)]
    if (
        uncovered
        and opened.draft.components
        and (suggester.model.sends_text() or not suggester.model.runs_unattended())
    ):
        text = "The components or the layout have changed. " * bool(result) + _before_asking(
            suggester, opened
        )
        return [notice("info", text, {"title": "Ask the model", "name": "run"})]
    if votes.outdated:
        text = "These votes are from before the pool changed, so exports leave them out. "
        text += _before_asking(suggester, opened)
        return [notice("warning", text, {"title": "Ask again", "name": "run"})]
    # The rest leads to the prompts, or may quote a reply.
    if not result or blind:
        return []
    waiting = [ballot.round for ballot in result.ballots if not ballot.is_whole]
    if waiting and not suggester.model.runs_unattended():
        text = f"Copy each round’s prompt into a new chat and paste its reply. {len(waiting)} to go."
        return [
            notice(
                "hint",
                text,
                {"title": f"Open round {waiting[0]}", "name": "tab", "tab": "Prompt", "round": waiting[0]},
            )
        ]
    if result.reasons:
        heading = "Some rounds abstained." if result.by_question else "No round gave a usable vote."
        return [notice("warning", f"{heading} {' '.join(result.reasons[:2])}", again)]
    if suggester.model.is_remote():
        usage, price = Usage.of(result.ballots), chosen(suggester.context, suggester.settings, "model").price
        return [
            notice(
                "hint",
                f"The server reported {usage.describe(price)}."
                if usage.requests
                else "All replies came from the cache.",
            )
        ]
    return []


def _before_asking(suggester: Suggester, opened: OpenDocument) -> str:
    def usage() -> Usage:
        return suggester.predictor().estimate([opened.draft.document])

    sending = describe_sending(
        suggester.context, suggester.settings, f"this {suggester.context.scheme.noun}", usage
    )
    return sending or "Asking again makes new prompts, and drops the pasted replies." * (
        not suggester.model.runs_unattended()
    )


def _activity(suggester: Suggester, opened: OpenDocument, job: Job) -> str:
    if not opened.draft.components:
        return "Learning from the pool. You can start labelling meanwhile."
    return suggester.model.describe_progress(
        *((len(job.value.ballots), len(job.value.rounds)) if job.value else (None, 0))
    )


def _progress_notices(queue: QueuePosition, opened: OpenDocument) -> list[Json]:
    if opened.draft.finished and queue.totals.finished == queue.totals.documents:
        actions = go_to("Export", "Export"), go_to("Documents", "Add documents")
        return [notice("done", "Every document is finished.", *actions)]
    if opened.stored.practice:
        text = (
            "This is a practice text, written by a model. Click a highlight, then press a number to "
            "relabel it."
        )
        return [notice("hint", text, go_to("Documents", "Add your own"))]
    return []

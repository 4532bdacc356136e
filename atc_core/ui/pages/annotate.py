"""The Annotate page."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from atc_core.actions import ProjectContext, jobs
from atc_core.actions.blindness import Cover
from atc_core.actions.pooling import pool_size
from atc_core.actions.suggest import batches, chores
from atc_core.actions.suggest.inspecting import admit_similar
from atc_core.actions.suggest.preparing import Prepared, prepare
from atc_core.actions.suggest.proposing import without_unseen_proposals
from atc_core.actions.suggest.suggester import Suggester, VotingStatus
from atc_core.documents import Span
from atc_core.selection.similar import Similar
from atc_core.ui import sidebar
from atc_core.ui.editor import frame, inspector
from atc_core.ui.editor.frame import Scene
from atc_core.ui.editor.inbox import Delivery
from atc_core.ui.editor.notices import all_notices
from atc_core.ui.editor.views import Json, document_data
from atc_core.ui.shell import page
from atc_core.workspace.projects import Preferences

# How soon the editor asks again: for what its user awaits, for what can come later, and about chores.
_SOON_MS, _LATER_MS, _RARELY_MS = 250, 1000, 5000
_CORRECTING = (
    "label",
    "attribute",
    "relation",
    "accept",
    "add",
    "resize",
    "nudge",
    "split",
    "merge",
    "delete",
)


def render(context: ProjectContext) -> None:
    # First, so that the browser draws the text before it loads the sidebar's widgets.
    frame.show_editor(context, partial(_compose, context), partial(_nothing_to_annotate, context))
    sidebar.model_settings(context)


def _nothing_to_annotate(context: ProjectContext) -> None:
    st.title("Nothing to annotate")
    if context.is_manager:
        st.page_link(page("Documents"), label="Add documents to begin", icon=":material/upload:")
    else:
        st.write("No document of this project is assigned to you. Ask a manager.")


def _compose(context: ProjectContext, delivery: Delivery) -> Scene:
    return _corrected(delivery) or _anew(context, delivery)


def _corrected(delivery: Delivery) -> Scene:
    """The last screen with the open document redone, which is all that most messages need. None if not."""
    if delivery.commands or "stage" not in st.session_state:
        return None
    prepared, similar, was_covered, tab, data = st.session_state.stage
    changes = {(decision.edit.kind, decision.document_id) for decision in delivery.decisions}
    if (
        tab == delivery.tab
        and changes <= {(kind, prepared.queue.current.id) for kind in _CORRECTING}
        and (changes or not prepared.lacks_similar)
        and (now := prepared.reloaded())
    ):
        cover = frame.admit(now.suggester.context, now.queue.current, now.votes)
        if (cover.blind, bool(cover.hidden)) == was_covered:
            st.session_state.stage = now, similar, was_covered, tab, data
            poll = min(data["poll"] or _LATER_MS, _LATER_MS) if now.lacks_similar else data["poll"]
            return data | {"poll": poll, "document": _view(now, cover, now.votes, similar)}, lambda: None
    return None


def _anew(context: ProjectContext, delivery: Delivery) -> Scene:
    st.session_state.pop("stage", None)
    arriving = "position" not in st.session_state
    suggester = sidebar.suggester(context)
    suggester.update_doubts()
    for command in delivery.commands:
        _obey(command, suggester)
    if not (queue := frame.find_position(context, suggester.model.documents_ahead)):
        return None
    preferences = context.preferences()
    if preferences.by_doubt:
        batches.rank_in_background(suggester)
    # Opened by name, its votes have not been on screen yet.
    unseen = any(each.get("name") == "open" and not each.get("prepared") for each in delivery.commands)
    with st.spinner("The model is learning from the pool") if arriving else nullcontext():
        prepared = prepare(suggester, queue, arriving=arriving, being_read=not unseen)
    opened, votes = prepared.queue.current, prepared.votes
    _drop_abandoned(prepared)
    cover = frame.admit(context, opened, votes)
    similar = admit_similar(context, (prepared.similar and prepared.similar.value) or {})
    # While anything is hidden, the other tabs would give it away.
    data = frame.frame_data(context, queue, () if cover.hidden else inspector.TABS)
    inspection = inspector.prepare(data["tab"], suggester, opened, votes)
    soon = arriving or not delivery.tab or (inspection and inspection.running)
    data |= {
        "poll": _SOON_MS if soon else _poll(prepared),
        "model": _model_data(suggester),
        "preferences": asdict(preferences),
        "document": _view(prepared, cover, votes, similar),
        "following": _following_view(prepared, delivery.tab),
    }
    if not arriving and data["tab"] not in inspector.TABS:
        st.session_state.stage = prepared, similar, (cover.blind, bool(cover.hidden)), delivery.tab, data
    return data, partial(inspector.show, data["tab"], suggester, opened, votes, inspection)


def _poll(prepared: Prepared) -> int:
    if prepared.votes.running or any(job is prepared.similar for job, _ in prepared.awaited):
        return _SOON_MS
    # A team's chores are long and many, and its next edit brings their news.
    watching = prepared.chores and not prepared.suggester.context.in_team
    return _LATER_MS if prepared.awaited or prepared.postponed else _RARELY_MS if watching else 0


def _following_view(prepared: Prepared, tab: str) -> Json | None:
    """The next document, sent ahead so that Enter shows it without waiting for Python."""
    context = prepared.suggester.context
    following = prepared.ahead or [
        (without_unseen_proposals(context, w), VotingStatus()) for w in prepared.queue.following[:1]
    ]
    if not (following and tab):
        return None
    opened, votes = following[0]
    return _view(prepared, frame.admit(context, opened, votes, tab), votes, {})


def _view(
    prepared: Prepared, cover: Cover, votes: VotingStatus, similar: Mapping[Span, list[Similar]]
) -> Json:
    notices = all_notices(prepared.suggester, prepared.queue, cover, votes)
    return document_data(cover, votes, notices, similar, prepared.suggester.links)


def _drop_abandoned(prepared: Prepared) -> None:
    """Stops a local LLM's work on a document, or with settings, that the annotator has left."""
    if prepared.postponed:
        return
    suggester = prepared.suggester
    wanted = prepared.voting if suggester.model.reads_prompts() and not suggester.model.sends_text() else []
    for job in st.session_state.get("wanted jobs", []):
        if job.running and job not in wanted:
            jobs.forget(job.key)
    st.session_state["wanted jobs"] = wanted


def _model_data(suggester: Suggester) -> Json:
    model = suggester.model
    pool = f" Pool: {pool_size(suggester.context)}." if model.uses_pool() else ""
    return {"committee": not model.uses_demonstrations(), "about": (model.votes_note + pool).strip()}


def _obey(command: dict[str, Any], suggester: Suggester) -> None:
    context = suggester.context
    match command:
        case {"name": "preferences", "blind": bool(blind), "by_doubt": bool(by_doubt)}:
            context.save_preferences(Preferences(blind, by_doubt))
        case {"name": "retry"}:
            chores.retry(context)
        case {"name": "run" | "stop" as name, "document_id": int(document_id)}:
            is_open = frame.is_current(command) and document_id == st.session_state.get("position")
            if opened := is_open and context.find(document_id):
                (suggester.ask if name == "run" else suggester.stop)(opened)
        case _:
            frame.follow(command, context)

"""The Annotate page."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from atc_core.actions import batches, chores, jobs
from atc_core.actions.blindness import Cover
from atc_core.actions.desk import Desk
from atc_core.actions.inspecting import admit_similar
from atc_core.actions.pooling import pool_size
from atc_core.actions.preparing import AHEAD, Prepared, prepare
from atc_core.actions.proposing import without_unseen_proposals
from atc_core.actions.suggesting import Suggester, Votes
from atc_core.documents.document import Span
from atc_core.selection.similar import Similar
from atc_core.ui import editor_frame, inspector, sidebar
from atc_core.ui.editor_data import Json, document_data
from atc_core.ui.editor_frame import Scene
from atc_core.ui.mailbox import Delivery
from atc_core.ui.notices import all_notices
from atc_core.ui.shell import page
from atc_core.workspace.projects import Habits

# How soon the editor asks again: for what its user is waiting for, and for what can come later.
_SOON_MS, _LATER_MS = 250, 1000


def render(desk: Desk) -> None:
    # First, so that the browser draws the text before it loads the sidebar's widgets.
    editor_frame.show_editor(desk, partial(_compose, desk), partial(_nothing_to_annotate, desk))
    sidebar.model_settings(desk)


def _nothing_to_annotate(desk: Desk) -> None:
    st.title("Nothing to annotate")
    if desk.is_manager:
        st.page_link(page("Documents"), label="Add documents to begin", icon=":material/upload:")
    else:
        st.write("No document of this project is assigned to you. Ask a manager.")


def _compose(desk: Desk, delivery: Delivery) -> Scene:
    return _relabelled(delivery) or _anew(desk, delivery)


def _relabelled(delivery: Delivery) -> Scene:
    """Most messages change only labels in the open text, or ask for news, so little need be redone."""
    if delivery.commands or "stage" not in st.session_state:
        return None
    prepared, similar, was_covered, tab, data = st.session_state.stage
    changes = {(decision.edit.kind, decision.document_id) for decision in delivery.decisions}
    if (
        tab == delivery.tab
        and changes <= {("label", prepared.place.current.id)}
        and (now := prepared.reloaded())
    ):
        cover = editor_frame.admit(now.suggester.desk, now.place.current, now.votes)
        if (cover.blind, bool(cover.hidden)) == was_covered:
            return data | {"document": _view(now, cover, now.votes, similar)}, lambda: None
    return None


def _anew(desk: Desk, delivery: Delivery) -> Scene:
    st.session_state.pop("stage", None)
    arriving = "position" not in st.session_state
    suggester = sidebar.suggester(desk)
    suggester.update_doubts()
    for command in delivery.commands:
        _obey(command, suggester)
    if not (place := editor_frame.find_place(desk, AHEAD[suggester.kind.reads])):
        return None
    habits = desk.habits()
    if habits.by_doubt:
        batches.rank_in_background(suggester)
    # Opened by name, its votes have not been on screen yet.
    unseen = any(each.get("name") == "open" and not each.get("prepared") for each in delivery.commands)
    with st.spinner("The model is learning from the pool") if arriving else nullcontext():
        prepared = prepare(suggester, place, arriving=arriving, being_read=not unseen)
    work, votes = prepared.place.current, prepared.votes
    _drop_abandoned(prepared)
    cover = editor_frame.admit(desk, work, votes)
    similar = admit_similar(desk, (prepared.similar and prepared.similar.value) or {})
    # While anything is hidden, the other tabs would give it away.
    data = editor_frame.frame_data(desk, place, () if cover.hidden else inspector.TABS)
    inspection = inspector.prepare(data["tab"], suggester, work, votes)
    soon = arriving or not delivery.tab or (inspection and inspection.running)
    data |= {
        "poll": _SOON_MS if soon else _poll(prepared),
        "model": _model_data(suggester),
        "habits": asdict(habits),
        "document": _view(prepared, cover, votes, similar),
        "following": _following_view(prepared, delivery.tab),
    }
    if not arriving and data["tab"] not in inspector.TABS:
        st.session_state.stage = prepared, similar, (cover.blind, bool(cover.hidden)), delivery.tab, data
    return data, partial(inspector.show, data["tab"], suggester, work, votes, inspection)


def _poll(prepared: Prepared) -> int:
    if prepared.votes.running or any(job is prepared.similar for job, _ in prepared.awaited):
        return _SOON_MS
    # A team's chores are long and many, and its next edit brings their news.
    watching = prepared.chores and not prepared.suggester.desk.in_team
    return _LATER_MS if prepared.awaited or prepared.postponed or watching else 0


def _following_view(prepared: Prepared, tab: str) -> Json | None:
    """Sent ahead, so that Enter shows it without waiting for Python. The tab reports if it never does."""
    desk = prepared.suggester.desk
    following = prepared.ahead or [
        (without_unseen_proposals(desk, w), Votes()) for w in prepared.place.following[:1]
    ]
    if not (following and tab):
        return None
    work, votes = following[0]
    return _view(prepared, editor_frame.admit(desk, work, votes, tab), votes, {})


def _view(prepared: Prepared, cover: Cover, votes: Votes, similar: Mapping[Span, list[Similar]]) -> Json:
    return document_data(cover, votes, all_notices(prepared.suggester, prepared.place, cover, votes), similar)


def _drop_abandoned(prepared: Prepared) -> None:
    """A local LLM should not finish a document, or settings, that the annotator has left."""
    if prepared.postponed:
        return
    suggester = prepared.suggester
    wanted = prepared.voting if suggester.kind.reads == "prompt" and not suggester.needs_a_click else []
    for job in st.session_state.get("wanted jobs", []):
        if job.running and job not in wanted:
            jobs.forget(job.key)
    st.session_state["wanted jobs"] = wanted


def _model_data(suggester: Suggester) -> Json:
    if suggester.kind.trained:
        return {
            "committee": True,
            "about": "A fine-tuned model, with its probability. It reads no demonstrations.",
        }
    about = {
        "pool": (
            "Each member learned from its own resample of the pool. None reads a prompt or demonstrations."
        ),
        "demonstrations": "Each round is a small learner fitted on that round’s examples alone.",
        "prompt": "",
    }[suggester.kind.reads]
    return {
        "committee": suggester.kind.reads == "pool",
        "about": f"{about} Pool: {pool_size(suggester.desk)}.".strip(),
    }


def _obey(command: dict[str, Any], suggester: Suggester) -> None:
    desk = suggester.desk
    match command:
        case {"name": "habits", "blind": bool(blind), "by_doubt": bool(by_doubt)}:
            desk.save_habits(Habits(blind, by_doubt))
        case {"name": "retry"}:
            chores.retry(desk)
        case {"name": "run" | "stop" as name, "document_id": int(document_id)}:
            is_open = editor_frame.is_current(command) and document_id == st.session_state.get("position")
            if work := is_open and desk.find(document_id):
                (suggester.ask if name == "run" else suggester.stop)(work)
        case _:
            editor_frame.follow(command, desk)

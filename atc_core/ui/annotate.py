"""The Annotate page."""

import threading
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from atc_core.actions import batches, blindness, jobs
from atc_core.actions.desk import Desk, Work
from atc_core.actions.editing import Place
from atc_core.actions.inspecting import find_similar
from atc_core.actions.jobs import Job
from atc_core.actions.learning import refits
from atc_core.actions.pooling import pool_size
from atc_core.actions.suggesting import Suggester, Votes
from atc_core.ui import editor_frame, inspector, sidebar
from atc_core.ui.editor_data import Json, document_data
from atc_core.ui.editor_frame import Scene
from atc_core.ui.mailbox import Delivery
from atc_core.ui.notices import all_notices
from atc_core.ui.shell import page
from atc_core.workspace.projects import Habits

# How long a page may wait for a quick model, rather than show a text and then its votes.
_FIRST_WAIT_SECONDS = 4
_WAIT_SECONDS = 0.15
# How many of the next documents are prepared, by what the model reads.
_AHEAD = {"pool": 1, "demonstrations": 1, "prompt": 3}
# One page at a time works ahead. On a busy server the others put that off, so that saving comes first.
_working_ahead = threading.Lock()


@dataclass(frozen=True)
class _Stage:
    """All that the editor's data was last made from."""

    suggester: Suggester
    place: Place
    votes: Votes
    similar: Job | None
    data: Json
    # The jobs that it waits for, each with what it had reported.
    awaited: list[tuple[Job, object]]
    refits: int
    # The next document and the similar components were left for later.
    postponed: bool

    @property
    def holds_good(self) -> bool:
        no_news = all(job.running and job.value is value for job, value in self.awaited)
        nothing_to_add = not self.postponed and self.refits == refits[self.suggester.desk]
        return no_news and (nothing_to_add or _working_ahead.locked())


def render(desk: Desk) -> None:
    sidebar.model_settings(desk)
    editor_frame.show_editor(desk, partial(_compose, desk), partial(_nothing_to_annotate, desk))


def _nothing_to_annotate(desk: Desk) -> None:
    st.title("Nothing to annotate")
    if desk.is_manager:
        st.page_link(page("Documents"), label="Add documents to begin", icon=":material/upload:")
    else:
        st.write("No document of this project is assigned to you. Ask a manager.")


def _view(suggester: Suggester, place: Place, work: Work, votes: Votes, similar: Job | None = None) -> Json:
    hidden = blindness.hidden_keys(suggester.desk, work)
    notices = all_notices(suggester, place, work, votes, bool(hidden))
    return document_data(work, votes, notices, hidden, (similar and similar.value) or {})


def _relabelled(delivery: Delivery) -> Scene:
    """Most messages change only labels in the open text, or ask for news, so little need be redone."""
    stage: _Stage | None = st.session_state.get("stage")
    if not stage or delivery.commands or not stage.holds_good:
        return None
    before = stage.place.current
    if any(
        decision.edit.kind != "label" or decision.document_id != before.id for decision in delivery.decisions
    ):
        return None
    stage.suggester.desk.require("annotator")
    work = stage.suggester.desk.find(before.id)
    if (
        not work
        or work.draft.finished != before.draft.finished
        or work.draft.document != before.draft.document
    ):
        return None
    return stage.data | {
        "document": _view(stage.suggester, stage.place, work, stage.votes, stage.similar)
    }, lambda: None


def _compose(desk: Desk, delivery: Delivery) -> Scene:
    if scene := _relabelled(delivery):
        return scene
    arriving = "position" not in st.session_state
    suggester = sidebar.suggester(desk)
    for command in delivery.commands:
        _obey(command, suggester)
    if not (place := editor_frame.find_place(desk, _AHEAD[suggester.kind.reads])):
        return None
    # Opened by name, its votes have not been on screen yet.
    unseen = any(
        command.get("name") == "open" and not command.get("prepared") for command in delivery.commands
    )
    wait = _FIRST_WAIT_SECONDS if arriving and suggester.kind.reads == "pool" else _WAIT_SECONDS
    work, votes = suggester.prepare(place.current, being_read=not unseen, wait=wait)
    place = replace(place, current=work)
    ahead: list[tuple[Work, Votes]] = []
    similar = None
    if not (postponed := not _working_ahead.acquire(timeout=0.05)):
        try:
            ahead = [] if votes.running else _prepare_ahead(suggester, place)
            # Not on arrival: loading scikit-learn would hold up the first paint.
            if similar := None if arriving else find_similar(desk, work):
                similar.done.wait(_WAIT_SECONDS / 2)
        finally:
            _working_ahead.release()
    running = [found.running for _, found in ((work, votes), *ahead) if found.running]
    if not postponed:
        _drop_abandoned(running if suggester.kind.reads == "prompt" and not suggester.needs_a_click else [])
    if (habits := desk.habits()).by_doubt:
        batches.rank_in_background(suggester)
    blindness.note_seen(desk, work, votes.suggestions)
    # While anything is hidden, the other tabs would give it away.
    data = editor_frame.frame_data(desk, place, () if blindness.hidden_keys(desk, work) else inspector.TABS)
    inspection = inspector.prepare(data["tab"], suggester, work, votes)
    similar_known = similar and not similar.running
    soon = votes.running or not (similar_known or postponed) or (inspection and inspection.running)
    following = ahead or [(later, Votes()) for later in place.following]
    data |= {
        "poll": 250 if soon else 1000 if running or postponed else 0,
        "model": _model_data(suggester),
        "habits": asdict(habits),
        "document": _view(suggester, place, work, votes, similar),
        # Sent ahead, so that Enter shows it without waiting for Python.
        "following": _view(suggester, place, *following[0]) if following else None,
    }
    awaited = [(job, job.value) for job in (*running, *([similar] if similar and not similar_known else []))]
    settled = not arriving and not votes.running and data["tab"] not in inspector.TABS
    st.session_state.stage = (
        _Stage(suggester, place, votes, similar, data, awaited, refits[desk], postponed) if settled else None
    )
    return data, partial(inspector.show, data["tab"], suggester, work, votes, inspection)


def _prepare_ahead(suggester: Suggester, place: Place) -> list[tuple[Work, Votes]]:
    """One document at a time, so that the nearest is ready first."""
    ahead: list[tuple[Work, Votes]] = []
    for work in place.following:
        ahead.append(suggester.prepare(work, being_read=False, wait=_WAIT_SECONDS))
        if ahead[-1][1].running or ahead[-1][1].error:
            break
    return ahead


def _drop_abandoned(wanted: list[Job]) -> None:
    """A local LLM should not finish a document, or settings, that the annotator has left."""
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
        case {"name": "run" | "stop" as name, "document_id": int(document_id)}:
            is_open = editor_frame.is_current(command) and document_id == st.session_state.get("position")
            if work := is_open and desk.find(document_id):
                (suggester.ask if name == "run" else suggester.stop)(work)
        case _:
            editor_frame.follow(command, desk)

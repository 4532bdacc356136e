"""The Annotate page."""

import secrets
from dataclasses import asdict
from typing import Any

import streamlit as st

from atc_core.actions import batches, blindness, editing, jobs
from atc_core.actions.desk import Desk, Work
from atc_core.actions.editing import Place
from atc_core.actions.inspecting import find_similar
from atc_core.actions.jobs import Job
from atc_core.actions.pooling import pool_size
from atc_core.actions.suggesting import Suggester, Votes
from atc_core.ui import inspector, mailbox, sidebar
from atc_core.ui.editor_data import Json, document_data, queue_data, scheme_data
from atc_core.ui.notices import all_notices
from atc_core.ui.shell import page
from atc_core.ui.text import errors_as_messages
from atc_core.workspace.projects import Habits

# How long a page may wait for a quick model, rather than show a text and then its votes.
_FIRST_WAIT_SECONDS = 4
_WAIT_SECONDS = 0.15
# How many of the next documents are prepared, by what the model reads.
_AHEAD = {"pool": 1, "demonstrations": 1, "prompt": 3}


def render(desk: Desk) -> None:
    sidebar.model_settings(desk)
    if "editor" not in st.session_state:
        # Coming from another page, which may have opened a document.
        st.session_state.pop("position", None)
        st.session_state.pop("tab", None)
    _workbench(desk)


@st.fragment
def _workbench(desk: Desk) -> None:
    with errors_as_messages():
        state = st.session_state
        arriving = "position" not in state
        state.setdefault("session", secrets.token_hex(8))
        suggester = sidebar.suggester(desk)
        delivery = mailbox.receive(desk, "editor")
        unseen = [_obey(command, suggester) for command in delivery.commands]
        place = editing.find_place(desk, state.get("position"), _AHEAD[suggester.kind.reads])
        if place is None:
            mailbox.deliver_waiting_edits(desk)
            st.title("Nothing to annotate")
            st.page_link(page("Documents"), label="Add documents to begin", icon=":material/upload:")
            return
        # Kept in the session as well, so that two tabs can read different documents.
        state.position = place.current.id
        wait = _FIRST_WAIT_SECONDS if arriving and suggester.kind.reads == "pool" else _WAIT_SECONDS
        work, votes = suggester.prepare(place.current, being_read=not any(unseen), wait=wait)
        ahead = _prepare_ahead(suggester, place) if not votes.running else []
        running = [found.running for _, found in ((work, votes), *ahead) if found.running]
        _drop_abandoned(running if suggester.kind.reads == "prompt" and not suggester.needs_a_click else [])
        if desk.habits().by_doubt:
            batches.rank_in_background(suggester)

        hidden = blindness.hidden_keys(desk, work)
        blindness.note_seen(desk, work, votes.suggestions)
        # The other tabs would give the suggestions away.
        tabs = [desk.scheme.noun.capitalize(), "Argument map", *(() if hidden else inspector.TABS)]
        tab = state.tab if state.get("tab") in tabs else tabs[0]
        inspection = inspector.prepare(tab, suggester, work, votes)
        # Not on arrival: loading scikit-learn would hold up the first paint.
        similar = None if arriving else find_similar(desk, work)
        soon = votes.running or not similar or similar.running or (inspection and inspection.running)

        def view(shown: Work, its_votes: Votes, its_similar: Job | None = None) -> Json:
            notices = all_notices(suggester, place, shown, its_votes)
            nearest = (its_similar and its_similar.value) or {}
            return document_data(shown, its_votes, notices, blindness.hidden_keys(desk, shown), nearest)

        following = ahead or [(later, Votes()) for later in place.following]
        data = {
            "session": state.session,
            "poll": 250 if soon else 1000 if running else 0,
            "scheme": scheme_data(desk.scheme),
            "model": _model_data(suggester),
            "habits": asdict(desk.habits()),
            "queue": queue_data(place),
            "tabs": tabs,
            "tab": tab,
            "focus": state.pop("focus", None),
            "document": view(work, votes, similar),
            # Sent ahead, so that Enter shows it without waiting for Python.
            "following": view(*following[0]) if following else None,
        }
        mailbox.mount("editor", desk, delivery, data)
        inspector.show(tab, suggester, work, votes, inspection)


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


def _obey(command: dict[str, Any], suggester: Suggester) -> bool:
    """True if it opened a document whose votes the annotator has not seen yet."""
    desk, state = suggester.desk, st.session_state
    match command:
        case {"name": "open", "id": int(document_id)}:
            editing.open_document(desk, document_id)
            state.position = document_id
            return not command.get("prepared")
        case {"name": "open", "document_id": int(after)}:
            state.position = editing.open_next(desk, after)
        case {"name": "tab", "tab": str(tab)}:
            state.tab = tab
            state.round = command.get("round") or state.get("round", 1)
        # After a restart the browser repeats its last message, and that must not ask a paid model again.
        case {"session": session} if session != state.session:
            pass
        case {"name": "page", "page": "Documents" | "Export" as title}:
            st.switch_page(page(title))
        case {"name": "habits", "blind": bool(blind), "by_doubt": bool(by_doubt)}:
            desk.save_habits(Habits(blind, by_doubt))
        case {"name": "run" | "stop" as name, "document_id": int(document_id)} if work := desk.find(
            document_id
        ):
            (suggester.ask if name == "run" else suggester.stop)(work)
    return False

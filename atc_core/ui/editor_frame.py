"""What Annotate and Adjudicate share: the editor's messages, its place, and trouble with storage."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from atc_core.actions import blindness, editing
from atc_core.actions.blindness import Cover
from atc_core.actions.desk import Desk, Work
from atc_core.actions.editing import Place
from atc_core.actions.suggesting import Votes
from atc_core.ui import mailbox
from atc_core.ui.editor_data import Json, queue_data, scheme_data
from atc_core.ui.mailbox import Delivery
from atc_core.ui.patches import patch
from atc_core.ui.shell import page
from atc_core.ui.text import errors_as_messages

# What the editor shows and what the page draws below it; None when there is no document.
Scene = tuple[Json, Callable[[], None]] | None


def show_editor(desk: Desk, compose: Callable[[Delivery], Scene], when_empty: Callable[[], None]) -> None:
    state = st.session_state
    if "editor" not in state or state.get("editor desk") != desk:
        # Coming from another page or project, which may have opened a document.
        for name in ("position", "tab"):
            state.pop(name, None)
    state["editor desk"] = desk
    # The sidebar may have changed anything.
    state.pop("stage", None)
    _editor(desk, compose, when_empty)


@st.fragment
def _editor(desk: Desk, compose: Callable[[Delivery], Scene], when_empty: Callable[[], None]) -> None:
    state = st.session_state
    with errors_as_messages():
        try:
            delivery = mailbox.receive(desk, "editor")
            scene = compose(delivery)
        except mailbox.PASSING as error:
            if "position" not in state or "editor data" not in state:
                raise
            # The editor stays up with what it had, and keeps asking.
            mailbox.mount("editor", "editor", desk, Delivery(trouble=str(error)), state["editor data"])
            return
        if scene is None:
            mailbox.deliver_waiting_edits(desk)
            when_empty()
            return
        data, below = scene
        before, data = (
            state.get("editor data"),
            data | {"version": secrets.token_hex(6), "focus": state.pop("focus", None)},
        )
        state["editor data"] = data
        if before and delivery.holds == before["version"] and before.keys() == data.keys():
            data = patch(before, data) | {"base": delivery.holds}
        mailbox.mount("editor", "editor", desk, delivery, data)
        below()


def follow(command: dict[str, Any], desk: Desk) -> None:
    """The commands that only move about."""
    state = st.session_state
    match command:
        case {"name": "open", "id": int(document_id)}:
            if editing.open_document(desk, document_id):
                state.position = document_id
        case {"name": "open", "document_id": int(after)}:
            state.position = editing.open_next(desk, after) or state.get("position")
        case {"name": "tab", "tab": str(tab)}:
            state.tab = tab
            state.round = command.get("round") or state.get("round", 1)
        case {"name": "page", "page": "Documents" | "Export" | "Team" as title} if is_current(command):
            st.switch_page(page(title))


def is_current(command: dict[str, Any]) -> bool:
    """A click from before a restart may have been obeyed already, and must not ask a paid model again."""
    return bool(command.get("session") == mailbox.session_id())


def find_place(desk: Desk, ahead: int) -> Place | None:
    place = editing.find_place(desk, st.session_state.get("position"), ahead)
    if place:
        # Kept in the session as well, so that two tabs can read different documents.
        st.session_state.position = place.current.id
    return place


def admit(desk: Desk, work: Work, votes: Votes, tab: str = "") -> Cover:
    """Every document passes here on its way to the editor. `tab` is given for the one that is sent ahead."""
    editing.note_opened(desk, work)
    return blindness.admit(desk, [work], votes.suggestions, tab)[0]


def frame_data(desk: Desk, place: Place, further_tabs: tuple[str, ...] = ()) -> Json:
    tabs = [desk.scheme.noun.capitalize(), "Argument map", *further_tabs]
    return {
        "scheme": scheme_data(desk.scheme),
        "queue": queue_data(place),
        "tabs": tabs,
        "tab": tab if (tab := st.session_state.get("tab")) in tabs else tabs[0],
    }

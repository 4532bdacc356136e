"""What Annotate and Adjudicate share: the editor's messages, its place, and trouble with storage."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from atc_core.actions import OpenDocument, ProjectContext, blindness, editing
from atc_core.actions.blindness import Cover
from atc_core.actions.editing import QueuePosition
from atc_core.actions.suggest.suggester import VotingStatus
from atc_core.ui.editor import inbox
from atc_core.ui.editor.inbox import Delivery
from atc_core.ui.editor.patches import patch
from atc_core.ui.editor.views import Json, queue_data, scheme_data
from atc_core.ui.shell import page
from atc_core.ui.widgets import errors_as_messages

# What the editor shows and what the page draws below it; None when there is no document.
Scene = tuple[Json, Callable[[], None]] | None
Composer = Callable[[Delivery], Scene]


def show_editor(context: ProjectContext, compose: Composer, when_empty: Callable[[], None]) -> None:
    state = st.session_state
    if "editor" not in state or state.get("editor context") != context:
        # Coming from another page or project, which may have opened a document.
        for name in ("position", "tab"):
            state.pop(name, None)
    state["editor context"] = context
    # The sidebar may have changed anything.
    state.pop("stage", None)
    _editor(context, compose, when_empty)


@st.fragment
def _editor(context: ProjectContext, compose: Composer, when_empty: Callable[[], None]) -> None:
    state = st.session_state
    with errors_as_messages():
        try:
            delivery = inbox.receive(context, "editor")
            scene = compose(delivery)
        except inbox.PASSING as error:
            if "position" not in state or "editor data" not in state:
                raise
            # The editor stays up with what it had, and keeps asking.
            inbox.mount("editor", "editor", context, Delivery(trouble=str(error)), state["editor data"])
            return
        if scene is None:
            inbox.deliver_waiting_edits(context)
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
        inbox.mount("editor", "editor", context, delivery, data)
        below()


def follow(command: dict[str, Any], context: ProjectContext) -> None:
    """Obeys the commands that open a document, a tab or a page."""
    state = st.session_state
    match command:
        case {"name": "open", "id": int(document_id)}:
            if editing.open_document(context, document_id):
                state.position = document_id
        case {"name": "open", "document_id": int(after)}:
            state.position = editing.open_next(context, after) or state.get("position")
        case {"name": "tab", "tab": str(tab)}:
            state.tab = tab
            state.round = command.get("round") or state.get("round", 1)
        case {"name": "page", "page": "Documents" | "Export" | "Team" as title} if is_current(command):
            st.switch_page(page(title))


def is_current(command: dict[str, Any]) -> bool:
    """Whether the command is from this session. An older one may have asked a paid model already."""
    return bool(command.get("session") == inbox.session_id())


def find_position(context: ProjectContext, ahead: int) -> QueuePosition | None:
    queue = editing.find_position(context, st.session_state.get("position"), ahead)
    if queue:
        # Kept in the session as well, so that two tabs can read different documents.
        st.session_state.position = queue.current.id
    return queue


def admit(context: ProjectContext, opened: OpenDocument, votes: VotingStatus, tab: str = "") -> Cover:
    """Passes a document through the blind gate. `tab` is given for the one that is sent ahead."""
    editing.note_opened(context, opened)
    return blindness.admit(context, [opened], votes.advice(opened.draft).suggestions, tab)[0]


def frame_data(context: ProjectContext, queue: QueuePosition, further_tabs: tuple[str, ...] = ()) -> Json:
    tabs = [context.scheme.noun.capitalize(), "Argument map", *further_tabs]
    return {
        "scheme": scheme_data(context.scheme),
        "queue": queue_data(queue),
        "tabs": tabs,
        "tab": tab if (tab := st.session_state.get("tab")) in tabs else tabs[0],
    }

"""Widgets whose value is kept elsewhere: in the database, or in the page's address."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from atc_core.ui.text import errors_as_messages

OnChange = Callable[[Any], object]


def _mirrors() -> dict[str, tuple[object, OnChange]]:
    """By widget key, the value that is kept elsewhere and what changes it."""
    mirrors: dict[str, tuple[object, OnChange]] = st.session_state.setdefault("mirrors", {})
    return mirrors


def mirroring(key: str, value: object, on_change: OnChange) -> dict[str, Any]:
    """Widget arguments that show `value`, and hand over each change."""
    # On another page it is another widget, which starts without the value.
    key = f"{st.session_state.get('page')} {key}"
    mirrors = _mirrors()
    # Setting it always would undo whatever is being typed into the widget just now.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    mirrors[key] = value, on_change
    return {"key": key}


def hand_over_changes() -> None:
    """Call it first in each run. A callback would not do: the next click can stop it, and it never reruns."""
    mirrors = _mirrors()
    for key, (kept, on_change) in list(mirrors.items()):
        if key not in st.session_state:
            del mirrors[key]
        elif (value := st.session_state[key]) != kept:
            with errors_as_messages():
                on_change(value)
            mirrors[key] = value, on_change

"""Widgets whose value is kept elsewhere: in the database, or in the page's address."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def mirroring(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Widget arguments that show `value`, and hand over each change."""
    # On another page it is another widget, which starts without the value.
    key = f"{st.session_state.get('page')} {key}"
    # Setting it always would undo whatever is being typed into the widget just now.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def hand_over() -> None:
        on_change(st.session_state[key])

    return {"key": key, "on_change": hand_over}

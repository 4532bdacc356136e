"""What one browser tab remembers between pages."""

from dataclasses import dataclass

import streamlit as st


@dataclass
class Visit:
    """A tab's state. Get it before an action, and change it afterwards.

    The next click can end a run at any use of `st.session_state`, but not at a change to this.
    """

    # None asks for the project that was last chosen.
    project_id: int | None = None
    # The page to go to in the next run.
    next_page: str = ""
    # What the last action on this page did.
    outcome: object = None


def visit() -> Visit:
    """This tab's state. After a reload or a restart, it takes the project from the address."""
    if "visit" not in st.session_state:
        given = st.query_params.get("project", "")
        number = int(given) if given.isascii() and given.isdigit() and len(given) < 10 else -1
        st.session_state.visit = Visit(number if given else None)
    current: Visit = st.session_state.visit
    return current

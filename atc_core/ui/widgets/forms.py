"""Forms that act once however often they are clicked, and the question before what cannot be undone."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import streamlit as st

from atc_core.ui.widgets.text import errors_as_messages, say, say_each
from atc_core.ui.widgets.visit import visit


@dataclass
class _Submissions:
    count: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Form:
    """Its fields keep what was typed, also on another page or after a refusal, until it has acted."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._submissions: _Submissions = st.session_state.setdefault(f"form {name}", _Submissions())
        self._count = self._submissions.count

    def key(self, part: str) -> str:
        """It changes with each submission, which empties a field and lets a second click on a button miss."""
        return f"{self._name} {self._count} {part}"

    def field(self, part: str) -> dict[str, Any]:
        return {"key": self.key(part), "persist_state": "session"}

    def submit(self, act: Callable[[], object]) -> NoReturn:
        """`act` must not use Streamlit. What it returns is the outcome that the page shows."""
        current = visit()
        # A double click can start a second run while the first still acts.
        with self._submissions.lock:
            if self._submissions.count == self._count:
                current.outcome = act()
                self._submissions.count += 1
        st.rerun()


def show_outcome() -> None:
    """It always takes one place, since tabs further down start anew when their place changes."""
    with st.container(key="outcome"):
        if isinstance(outcome := visit().outcome, str):
            say("success", outcome)


def ask_first(
    title: str, warning: str, act: Callable[[], str], yes: str, no: str = "Cancel", names: Sequence[str] = ()
) -> None:
    """`warning` names the thing and the work that it holds. `act` returns what it did."""
    form = Form("question")

    @st.dialog(title)
    def question() -> None:
        if names:
            say_each("warning", warning, names)
        else:
            say("warning", warning)
        with errors_as_messages():
            with st.container(horizontal=True):
                confirmed = st.button(yes, type="primary", key=form.key("yes"))
                if st.button(no):
                    st.rerun()
            if confirmed:
                form.submit(act)

    question()

"""Forms that act once however often they are clicked, and the question before what cannot be undone."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import streamlit as st

from atc_core.ui.widgets.text import errors_as_messages, say, say_each
from atc_core.ui.widgets.visits import visit


@dataclass
class _Submissions:
    count: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Form:
    """A form that acts once. Until then its fields keep what was typed, also on another page."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._submissions: _Submissions = st.session_state.setdefault(f"form {name}", _Submissions())
        self._count = self._submissions.count

    def key(self, part: str) -> str:
        """A widget key that changes with each submission: fields empty, and a second click misses."""
        return f"{self._name} {self._count} {part}"

    def field(self, part: str) -> dict[str, Any]:
        return {"key": self.key(part), "persist_state": "session"}

    def submit(self, act: Callable[[], object]) -> NoReturn:
        """Runs `act` once and reruns the page, which shows its result. `act` must not use Streamlit."""
        current = visit()
        # A double click can start a second run while the first still acts.
        with self._submissions.lock:
            if self._submissions.count == self._count:
                current.outcome = act()
                self._submissions.count += 1
        st.rerun()


def show_outcome() -> None:
    """Shows what the last action did. It always takes one place, so that tabs below stay open."""
    with st.container(key="outcome"):
        if isinstance(outcome := visit().outcome, str):
            say("success", outcome)


def ask_first(
    title: str, warning: str, act: Callable[[], str], yes: str, no: str = "Cancel", names: Sequence[str] = ()
) -> None:
    """Opens a dialog that runs `act` on a yes. `warning` names the thing and the work that it holds."""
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

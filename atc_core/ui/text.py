"""Showing text that users control. Streamlit's own alerts and labels would render it as Markdown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from atc_core.errors import AtcError

Level = Literal["info", "success", "warning", "error"]

_MAX_LINES = 200


def say(level: Level, text: str) -> None:
    role = "alert" if level == "error" else "status"
    st.html(f'<div class="atc-note {level}" role="{role}">{escape(text)}</div>')


def say_each(level: Level, heading: str, lines: Sequence[str]) -> None:
    if lines:
        more = [f"… and {len(lines) - _MAX_LINES} more."] if len(lines) > _MAX_LINES else []
        say(level, "\n".join([heading, *(f"• {line}" for line in lines[:_MAX_LINES]), *more]))


@contextmanager
def errors_as_messages() -> Iterator[None]:
    try:
        yield
    except AtcError as error:
        say("error", str(error))

"""Showing text that users control. Streamlit's own alerts and labels would render it as Markdown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from atc_core.support import AtcError

Level = Literal["info", "success", "warning", "error"]

_MAX_LINES = 200


def say(level: Level, text: str) -> None:
    role = "alert" if level == "error" else "status"
    st.html(f'<div class="atc-note {level}" role="{role}">{escape(text)}</div>')


def say_each(level: Level, heading: str, lines: Sequence[str]) -> None:
    if lines:
        more = [f"… and {len(lines) - _MAX_LINES} more."] if len(lines) > _MAX_LINES else []
        say(level, "\n".join([heading, *(f"• {line}" for line in lines[:_MAX_LINES]), *more]))


def table(rows: Sequence[Sequence[object]], header: Sequence[str] = ()) -> None:
    """A small table, in which each row's first cell is its heading."""

    def cells(tag: str, values: Sequence[object]) -> str:
        return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)

    body = "".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows)
    st.html(f'<table class="atc-table"><thead>{cells("th", header)}</thead><tbody>{body}</tbody></table>')


@contextmanager
def errors_as_messages() -> Iterator[None]:
    try:
        yield
    except AtcError as error:
        say("error", str(error))

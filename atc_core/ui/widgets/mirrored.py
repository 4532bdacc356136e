"""Widgets whose value is kept elsewhere: in the database, or in the page's address."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from atc_core.documents import digest
from atc_core.support import AtcError, one_line
from atc_core.support.wording import numbered
from atc_core.ui.widgets.text import errors_as_messages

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


def by_id[Id](key: str, names: Mapping[Id, str], value: object, on_change: OnChange) -> dict[str, Any]:
    """Arguments for a selectbox or multiselect that chooses among ids, and shows their names.

    The browser sends back the name. So each must be unique, and other names make another widget.
    """
    unique = dict(zip(names, numbered(map(one_line, names.values())), strict=True))

    def change(new: Any) -> None:
        if any(each not in unique for each in (new if isinstance(new, list) else filter(None, [new]))):
            raise AtcError("That choice is no longer there. Choose again.")
        on_change(new)

    arguments = {"options": list(unique), "format_func": lambda id_: unique.get(id_, "")}
    return arguments | mirroring(f"{key} {digest(list(map(str, unique.items())))}", value, change)


def remembered[Id](key: str, names: Mapping[Id, str], default: Id | list[Id] | None = None) -> dict[str, Any]:
    """Like `by_id`, for a choice that only this tab keeps. If its thing has gone, nothing is chosen."""
    choices = st.session_state.setdefault("choices", {})
    value = choices.setdefault(key, default)
    kept = (
        [each for each in value if each in names]
        if isinstance(value, list)
        else value
        if value in names
        else None
    )
    return by_id(key, names, kept, lambda new: choices.update({key: new}))


def hand_over_changes() -> None:
    """Passes on changed values, first in each run. The next click could stop a callback for good."""
    mirrors = _mirrors()
    for key, (kept, on_change) in list(mirrors.items()):
        if key not in st.session_state:
            del mirrors[key]
        elif (value := st.session_state[key]) != kept:
            with errors_as_messages():
                on_change(value)
            mirrors[key] = value, on_change

"""The browser code in assets/editor, as Streamlit components."""

import re
from collections.abc import Mapping
from functools import cache

import streamlit as st

from atc_core.support import ASSETS

_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)


def show_component(name: str, key: str, data: Mapping[str, object]) -> None:
    """Draws a component. What the browser sends is in `st.session_state[key]["message"]`."""
    script, styles = _sources(name)
    component = st.components.v2.component(f"atc_{name}", js=script, css=styles)
    # In a list, since Streamlit would load pandas to search a dictionary for tables.
    component(key=key, data=[data], on_message_change=lambda: None)


@cache
def _sources(name: str) -> tuple[str, str | None]:
    """A component's script and styles. Streamlit takes one script, so the modules are joined."""
    modules: dict[str, str] = {}

    def include(file_name: str) -> None:
        source = (ASSETS / "editor" / file_name).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(source):
            include(imported)
        modules.setdefault(file_name, _IMPORT.sub("", source))

    include(f"{name}.js")
    styles = ASSETS / "editor" / f"{name}.css"
    return "\n".join(modules.values()), styles.read_text(encoding="utf-8") if styles.exists() else None

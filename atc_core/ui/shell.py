"""The set-up that every page goes through."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache

import streamlit as st

from atc_core.actions.desk import Desk, open_desk
from atc_core.paths import APP_FOLDER, ASSETS, home
from atc_core.ui.text import errors_as_messages

PAGES = ("Annotate", "Documents", "Export", "Models")

_navigated = ContextVar("navigated", default=False)


def page(title: str) -> "st.Page":
    return st.Page(APP_FOLDER / "pages" / f"{title.lower()}.py", title=title, default=title == PAGES[0])


@cache
def _styles() -> str:
    return "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("page.css", "highlights.css"))


def navigate() -> None:
    st.set_page_config(page_title="ATC Assist", page_icon=ASSETS / "icon.svg", layout="wide")
    st.html(f"<style>{_styles()}</style>")
    token = _navigated.set(True)
    try:
        st.navigation([page(title) for title in PAGES]).run()
    finally:
        _navigated.reset(token)


def show(render: Callable[[Desk], None]) -> None:
    # A deep link just after a server start runs its page file without app.py.
    if not _navigated.get():
        navigate()
        return
    with errors_as_messages():
        render(open_desk(home()))

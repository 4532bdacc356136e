"""The set-up that every page goes through."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial

import streamlit as st

from atc_core.actions import editing, projects
from atc_core.actions.desk import GUEST, Desk
from atc_core.documents.memory import collect_seldom
from atc_core.errors import AtcError
from atc_core.paths import APP_FOLDER, ASSETS, home
from atc_core.ui import sign_in
from atc_core.ui.text import errors_as_messages
from atc_core.ui.widgets import hand_over_changes, mirroring
from atc_core.workspace.accounts import Person, Role

# Each page, with the least role that may open it.
PAGES: dict[str, Role] = {
    "Annotate": "annotator",
    "Documents": "annotator",
    "Export": "annotator",
    "Audit": "manager",
    "Learn": "guest",
    "Evaluate": "manager",
    "Train": "manager",
    "Models": "manager",
    "Projects": "manager",
    "Team": "manager",
    "Adjudicate": "manager",
}

_navigated = ContextVar("navigated", default=False)


def page(title: str, listed: bool = True) -> "st.Page":
    path = APP_FOLDER / "pages" / f"{title.lower()}.py"
    return st.Page(
        path, title=title, default=title == "Annotate", visibility="visible" if listed else "hidden"
    )


def _listed(title: str, person: Person | None) -> bool:
    if person is None or (title == "Adjudicate" and not person.token):
        return False
    return person.role == "manager" or (
        PAGES[title] != "manager" and (person != GUEST or title in ("Annotate", "Learn"))
    )


@cache
def _styles() -> str:
    return "".join(
        (ASSETS / name).read_text(encoding="utf-8")
        for name in ("page.css", "tables.css", "lesson.css", "highlights.css")
    )


def navigate() -> None:
    # `streamlit run` does not pass through the command line's set-up.
    collect_seldom()
    st.set_page_config(page_title="ATC Assist", page_icon=ASSETS / "icon.svg", layout="wide")
    st.html(f"<style>{_styles()}</style>")
    person = None
    # The page itself reports what is wrong with the workspace.
    with suppress(AtcError):
        person = sign_in.visitor()
    token = _navigated.set(True)
    try:
        st.navigation([page(title, _listed(title, person)) for title in PAGES], expanded=True).run()
    finally:
        _navigated.reset(token)


def show(title: str, render: Callable[[Desk], None]) -> None:
    # A deep link just after a server start runs its page file without app.py.
    if not _navigated.get():
        navigate()
        return
    hand_over_changes()
    if st.session_state.get("page") != title:
        # It told of the last upload.
        st.session_state.pop("report", None)
    st.session_state.page = title
    with errors_as_messages():
        person = sign_in.visitor()
        if person is None or (person == GUEST and PAGES[title] != "guest"):
            sign_in.form(page("Learn") if person else None)
            return
        desk = projects.open_desk(home(), st.session_state.get("project"), person)
        sign_in.account_menu(desk)
        desk.require(PAGES[title])
        if person != GUEST:
            _project_picker(desk)
        render(desk)


def enter_project(desk: Desk, project_id: int) -> None:
    """Kept in the session as well, so that two tabs can work in two projects."""
    projects.choose_project(desk, project_id)
    st.session_state.project = project_id
    st.session_state.pop("report", None)


def _project_picker(desk: Desk) -> None:
    names = {project.id: project.name for project in projects.all_projects(desk)}
    st.session_state.project = desk.project.id
    if len(names) > 1:
        chosen = mirroring("project picker", desk.project.id, partial(enter_project, desk))
        st.sidebar.selectbox("Project", names, format_func=names.__getitem__, **chosen)


def open_in_editor(desk: Desk, document_id: int, component: str | None = None) -> None:
    editing.open_document(desk, document_id)
    st.session_state.focus = component
    st.switch_page(page("Annotate"))

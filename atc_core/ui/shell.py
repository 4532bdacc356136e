"""The set-up that every page goes through."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial

import streamlit as st

from atc_core.actions import ProjectContext, editing, projects
from atc_core.actions.context import GUEST
from atc_core.support import ASSETS, AtcError
from atc_core.support.errors import UnknownProject
from atc_core.support.memory import collect_seldom
from atc_core.support.paths import APP_FOLDER, home
from atc_core.ui import sign_in
from atc_core.ui.editor import inbox
from atc_core.ui.widgets import by_id, errors_as_messages, say, show_outcome, visit
from atc_core.ui.widgets.mirrored import hand_over_changes
from atc_core.ui.widgets.scripts import show_component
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


def page(title: str, listed: bool = True) -> st.Page:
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
    # Before the answer below, which lets the browser leave the page.
    with st.container(key="refused"):
        hand_over_changes()
    show_component("address", "address", {"heard": st.session_state.get("address", {}).get("message")})
    person = None
    # The page itself reports what is wrong with the workspace.
    with suppress(AtcError):
        person = sign_in.visitor()
    token = _navigated.set(True)
    try:
        st.navigation([page(title, _listed(title, person)) for title in PAGES], expanded=True).run()
    finally:
        _navigated.reset(token)


def show(title: str, render: Callable[[ProjectContext], None], framed: bool = True) -> None:
    """Runs a page. If `framed`, it first saves waiting edits, and shows the title and the last outcome."""
    # A deep link just after a server start runs its page file without app.py.
    if not _navigated.get():
        navigate()
        return
    current = visit()
    if st.session_state.get("page") != title and current.next_page != title:
        current.outcome = None
    st.session_state.page = title
    if current.next_page not in ("", title):
        st.switch_page(page(current.next_page))
    current.next_page = ""
    with errors_as_messages():
        person = sign_in.visitor()
        if person is None or (person == GUEST and PAGES[title] != "guest"):
            sign_in.form(page("Learn") if person else None)
            return
        try:
            context = projects.open_project(home(), None if person == GUEST else current.project_id, person)
        except UnknownProject as error:
            context = projects.open_project(home(), None, person)
            # A link to a lesson on the samples works in any workspace.
            if title != "Learn" or st.query_params.get("corpus") == "project":
                _ask_for_project(context, str(error))
                return
        sign_in.account_menu(context)
        context.require(PAGES[title])
        if person != GUEST:
            _keep_project(context)
        if framed:
            inbox.deliver_waiting_edits(context)
            st.title(title)
            show_outcome()
        render(context)


def _keep_project(context: ProjectContext) -> None:
    """Keeps the project in the session and the address, so a reload returns to it. Draws the picker."""
    visit().project_id = context.project.id
    if st.query_params.get("project") != str(context.project.id):
        st.query_params["project"] = str(context.project.id)
    names = {project.id: project.name for project in projects.all_projects(context)}
    if len(names) > 1:
        st.sidebar.selectbox(
            "Project", **by_id("project", names, context.project.id, partial(_enter_project, context))
        )


def _ask_for_project(context: ProjectContext, reason: str) -> None:
    sign_in.account_menu(context)
    say("error", reason)
    names = {project.id: project.name for project in projects.all_projects(context)}
    choice = by_id("another project", names, None, partial(_enter_project, context))
    st.selectbox("Project", index=None, placeholder="Choose the project to work in", width=400, **choice)


def _enter_project(context: ProjectContext, project_id: int | None) -> None:
    if project_id:
        current = visit()
        current.project_id, current.outcome = project_id, None
        projects.choose_project(context, project_id)


def open_in_editor(context: ProjectContext, document_id: int, component: str | None = None) -> None:
    if not editing.open_document(context, document_id):
        raise AtcError("That document has been deleted.")
    st.session_state.focus = component
    st.switch_page(page("Annotate"))

"""Who is at this browser, and the form that asks."""

import streamlit as st

from atc_core.actions import ProjectContext
from atc_core.actions.team import signing_in
from atc_core.support.paths import home
from atc_core.ui.widgets import Form, errors_as_messages, say, visit
from atc_core.ui.widgets.scripts import show_component
from atc_core.workspace import Workspace
from atc_core.workspace.accounts import Person
from atc_core.workspace.database import open_workspace


class _PasswordChanged:
    """An outcome that is shown in the account’s menu, not on the page."""


def _cookie(workspace: Workspace) -> str:
    # Cookies ignore ports, so each workspace on a host needs its own.
    return f"atc-{workspace.id[:12]}"


def visitor() -> Person | None:
    workspace = open_workspace(home())
    token = st.session_state.get("token") or str(st.context.cookies.get(_cookie(workspace), ""))
    exposed = signing_in.is_exposed(st.get_option("server.address"), st.context.headers)
    return signing_in.identify(workspace, token, exposed)


def form(open_to_guests: st.Page | None) -> None:
    workspace = open_workspace(home())
    if not signing_in.has_accounts(workspace):
        st.title("This server has no account yet")
        st.write(
            "Others can reach it, so it needs sign-in. Make the first account on the server’s command line:"
        )
        st.code("atc account add YOUR-NAME", "sh")
        st.write("That prints your password. Then reload this page.")
        return
    st.title("Sign in")
    with st.form("sign in", width=420), errors_as_messages():
        name = st.text_input("Name", autocomplete="username")
        password = st.text_input("Password", type="password", autocomplete="current-password")
        if st.form_submit_button("Sign in", type="primary"):
            token = signing_in.sign_in(workspace, name, password)
            # Nothing of whoever used this tab before is left.
            st.session_state.clear()
            st.session_state.token = token
            st.rerun()
    if open_to_guests:
        st.page_link(open_to_guests, label="Go to the lesson as a guest", icon=":material/school:")


def account_menu(context: ProjectContext) -> None:
    if not context.in_team:
        return
    with st.sidebar, st.container(horizontal=True, vertical_alignment="center"):
        cookie = {"name": _cookie(context.workspace), "value": context.person.token}
        show_component("cookie", "cookie", cookie)
        st.text(context.person.name, width="stretch")
        with st.popover("Account"):
            if st.button("Sign out"):
                signing_in.sign_out(context)
                st.session_state.clear()
                st.rerun()
            _change_password(context)


def _change_password(context: ProjectContext) -> None:
    form = Form("password")
    with st.form(form.key("form"), border=False), errors_as_messages():
        old = st.text_input("Current password", type="password", autocomplete="current-password")
        new = st.text_input("New password", type="password", autocomplete="new-password")

        def change() -> _PasswordChanged:
            signing_in.change_password(context, old, new)
            return _PasswordChanged()

        if st.form_submit_button("Change the password"):
            form.submit(change)
        if isinstance(visit().outcome, _PasswordChanged):
            say("success", "Changed. Your other sign-ins have ended.")

"""The Team page."""

from functools import partial

import streamlit as st

from atc_core.actions import ProjectContext
from atc_core.actions.team import managing
from atc_core.actions.team.managing import TeamMember
from atc_core.evaluation.agreement import TypeAgreement, agreement, coefficient_rows, link_rows, shown
from atc_core.support import AtcError, counted, one_line
from atc_core.ui.shell import page
from atc_core.ui.widgets import errors_as_messages, mirroring, remembered, say, say_each, table
from atc_core.ui.widgets.forms import Form, ask_first


def render(context: ProjectContext) -> None:
    if not context.in_team:
        st.write(
            "You are working alone, with no sign-in. To work with others, make your account in a terminal:"
        )
        st.code("atc account add YOUR-NAME", "sh")
        st.caption(
            "In the app’s folder, `atc` is `.venv/bin/atc` after `make run`, or else `python -m atc_core`."
        )
        st.write(
            "Your work so far becomes that account’s, and this page then adds the others. To let them "
            "reach the app, start it with `atc app --server.address 0.0.0.0`."
        )
        return
    sections = {"Progress": _progress, "Agreement": _agreement, "Assign": _assign, "People": _people}
    name = st.segmented_control(
        "Show", sections, default="Progress", required=True, label_visibility="collapsed"
    )
    with errors_as_messages():
        sections[name](context, managing.progress(context))


def _progress(context: ProjectContext, members: list[TeamMember]) -> None:
    rows = [
        (
            member.person.name,
            "closed" if member.closed else member.person.role,
            f"{member.totals.finished:,} of {member.totals.documents:,}",
            f"{member.totals.decided:,}",
            f"{member.totals.taken / member.totals.offered:.0%} of {member.totals.offered:,}"
            if member.totals.offered
            else "–",
        )
        for member in members
    ]
    table(rows, ["Person", "Role", "Documents finished", "Components decided", "Suggestions accepted"])
    state = managing.settlement(context)
    figures = {
        "Documents settled": state.settled,
        "In dispute": state.disputed,
        "Waiting for an annotator": state.waiting,
        "Finished by nobody yet": state.unfinished,
    }
    for column, (title, count) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(title, f"{count:,}", border=True)
    st.caption(
        f"Of {counted(state.total, 'practice text' if state.practice else 'document')}. Each is counted once."
    )
    if state.disputed or state.waiting:
        st.page_link(page("Adjudicate"), label="Adjudicate", icon=":material/gavel:")


def _agreement(context: ProjectContext, _: list[TeamMember]) -> None:
    with st.spinner("Comparing the versions"):
        found = agreement(managing.finished_versions(context), context.scheme)
    left_out = [f"{name}: {reason}" for name, reason in found.left_out.items()]
    heading = f"The figures leave out {counted(len(left_out), 'finished document')}:"
    if not found.documents:
        say("info", "No document has been finished by two people yet. Assign documents with an overlap.")
        say_each("info", heading, left_out)
        return
    st.write(
        f"On {counted(found.documents, 'document')} that two or more have finished, **span F1** is "
        f"{shown(found.span_f1)}, and {shown(found.typed_span_f1)} with the type. Below is the agreement on "
        "the types of equal spans. Report the blind figures: a shared suggestion inflates the others."
    )
    for column, title, group in zip(
        st.columns(2, gap="large"), ("Blind", "Assisted"), (found.blind, found.assisted), strict=True
    ):
        with column:
            st.subheader(title)
            if group:
                _type_agreement(group)
            else:
                st.write("No such work yet. *Assign* sets the share that is done blind.")
    if found.links:
        st.subheader("Links")
        st.write(
            "Blind and assisted together. The coefficients are over equal spans, and for relations over "
            "their pairs. For F1, a link’s spans must be equal too."
        )
        header, *rows = link_rows(found)
        table(rows, header)
    say_each("info", heading, left_out)


def _type_agreement(group: TypeAgreement) -> None:
    fewer = group.fleiss_components < group.components
    fleiss = (
        f" Fleiss’ κ is over the {group.fleiss_components:,} with the usual number of annotators." * fewer
    )
    st.write(f"{counted(group.components, 'component')}. Cohen’s κ is the mean over pairs.{fleiss}")
    header, *rows = coefficient_rows(group)
    table(rows, header)
    table(
        [(label, *row) for label, row in zip(group.labels, group.confusion, strict=True)],
        ["One ↓ another →", *group.labels],
    )


def _assign(context: ProjectContext, members: list[TeamMember]) -> None:
    st.write(
        "Until you assign documents, everybody sees them all. After that, each annotator sees only their own."
    )
    people = {member.person.id: member.person for member in members if not member.closed}
    annotators = [key for key, person in people.items() if person.role == "annotator"] or list(people)
    form = Form("assign")
    with st.container(border=True):
        names = {key: person.name for key, person in people.items()}
        # New people are among those who are chosen at first.
        chosen = st.multiselect("People", **remembered(f"people {sorted(people)}", names, annotators))
        left, right = st.columns(2, gap="large")
        overlap = left.number_input("People on each document", 1, len(people), min(2, len(annotators)))
        blind = right.slider("Share of the documents done blind", 0, 100, 20, 5, "%d%%")

        def assign() -> str:
            count = managing.assign(context, chosen, overlap, blind / 100)
            return (
                f"Assigned {counted(count, 'document')}."
                if count
                else "No document of your own needs more people."
            )

        if st.button("Assign", type="primary", key=form.key("assign")):
            with errors_as_messages():
                form.submit(assign)
    if st.button("Take back what nobody has started"):
        _confirm_taking_back(context)


def _confirm_taking_back(context: ProjectContext) -> None:
    if not (count := managing.count_unstarted(context)):
        say("info", "There is nothing to take back: no assigned document is still untouched.")
        return
    ask_first(
        "Take back assignments",
        f"This takes back {counted(count, 'document')} that nobody has started. Annotators do not see them "
        "until you assign them again. A document that anybody has started stays with all who have it.",
        lambda: f"Took back {counted(managing.withdraw_unstarted(context), 'document')}.",
        "Take them back",
    )


def _people(context: ProjectContext, members: list[TeamMember]) -> None:
    # By name. They are shown until the manager dismisses them, and are never stored.
    passwords: dict[str, str] = st.session_state.setdefault("new passwords", {})
    with st.container(border=True), errors_as_messages():
        _invite(context, passwords)
    with st.container(key="passwords"):
        if passwords:
            st.write("Hand out these passwords now. Once you dismiss them or reload, they are gone.")
            table(list(passwords.items()), ["Name", "Password"])
            st.button("Dismiss the passwords", on_click=passwords.clear)
    others = {member.person.id: member for member in members if member.person != context.person}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {key: member.person.name for key, member in others.items()}
        who = st.selectbox("An account", index=None, **remembered("account", names))
        reset, close = st.button("New password"), st.button("Close it", help="Their work stays.")
    welcome = mirroring("guests", managing.guests_welcome(context), partial(managing.welcome_guests, context))
    st.toggle("Open Learn to guests, on the samples and local models only", **welcome)
    if reset or close:
        if not who:
            raise AtcError("Choose an account first.")
        (_confirm_closing if close else _confirm_reset)(context, others[who], passwords)


def _invite(context: ProjectContext, passwords: dict[str, str]) -> None:
    form = Form("invite")
    typed = st.text_area("Names of new people, one a line", height=100, **form.field("names"))
    managers = st.checkbox("They are managers", **form.field("managers"))

    def invite() -> str:
        names = [one_line(line) for line in typed.splitlines() if line.strip()]
        passwords.update(managing.invite(context, names, "manager" if managers else "annotator"))
        return f"Made {counted(len(names), 'account')}."

    if st.button("Make their accounts", type="primary", key=form.key("make")):
        form.submit(invite)


def _confirm_reset(context: ProjectContext, member: TeamMember, passwords: dict[str, str]) -> None:
    name = member.person.name

    def reset() -> str:
        passwords[name] = managing.reset_password(context, member.person.id) or ""
        return f"{name} has a new password, shown below."

    effect = "reopens the account" if member.closed else "ends their sign-ins, and the old one stops working"
    ask_first("A new password", f"A new password for {name} {effect}.", reset, "Make a new password")


def _confirm_closing(context: ProjectContext, member: TeamMember, passwords: dict[str, str]) -> None:
    name, totals = member.person.name, member.totals
    if member.closed:
        raise AtcError(f"The account of {name} is closed already.")

    def close() -> str:
        managing.reset_password(context, member.person.id, close=True)
        passwords.pop(name, None)
        return f"The account of {name} is closed. Assign gives their unfinished documents to others."

    warning = (
        f"{name} can then no longer sign in. In this project they have finished {totals.finished:,} of "
        f"{counted(totals.documents, 'document')}. That work stays, and a new password reopens the account."
    )
    ask_first("Close the account", warning, close, "Close the account")

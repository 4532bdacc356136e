"""The Team page."""

from functools import partial

import streamlit as st

from atc_core.actions import team
from atc_core.actions.desk import Desk
from atc_core.actions.team import Member
from atc_core.documents.wording import counted
from atc_core.errors import AtcError
from atc_core.evaluation.agreement import TypeAgreement, agreement, coefficient_rows, shown
from atc_core.ui import mailbox
from atc_core.ui.shell import page
from atc_core.ui.text import errors_as_messages, say, table
from atc_core.ui.widgets import mirroring


def render(desk: Desk) -> None:
    mailbox.deliver_waiting_edits(desk)
    st.title("Team")
    if not desk.in_team:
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
        sections[name](desk, team.progress(desk))


def _progress(desk: Desk, members: list[Member]) -> None:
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
    state = team.settlement(desk)
    figures = {
        "Documents settled": state.settled,
        "In dispute": state.disputed,
        "Waiting for an annotator": state.waiting,
    }
    for column, (title, count) in zip(st.columns(3), figures.items(), strict=True):
        column.metric(title, f"{count:,}", border=True)
    if state.disputed:
        st.page_link(page("Adjudicate"), label="Adjudicate", icon=":material/gavel:")


def _agreement(desk: Desk, _: list[Member]) -> None:
    with st.spinner("Comparing the versions"):
        found = agreement(team.finished_versions(desk), desk.scheme)
    if not found.documents:
        say("info", "No document has been finished by two people yet. Assign documents with an overlap.")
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


def _assign(desk: Desk, members: list[Member]) -> None:
    st.write(
        "Until you assign documents, everybody sees them all. After that, each annotator sees only their own."
    )
    people = {member.person.id: member.person for member in members if not member.closed}
    annotators = [key for key, person in people.items() if person.role == "annotator"] or list(people)
    with st.form("assign"):
        chosen = st.multiselect("People", people, annotators, format_func=lambda key: people[key].name)
        left, right = st.columns(2, gap="large")
        overlap = left.number_input("People on each document", 1, len(people), min(2, len(annotators)))
        blind = right.slider("Share of the documents done blind", 0, 100, 20, 5, "%d%%")
        if st.form_submit_button("Assign", type="primary"):
            count = team.assign(desk, chosen, overlap, blind / 100)
            say(
                "success",
                f"Assigned {counted(count, 'document')}."
                if count
                else "No document of your own needs more people.",
            )
    if st.button("Take back what nobody has started"):
        team.withdraw_unstarted(desk)
        say("success", "Taken back. Started documents stay with their annotators.")


def _people(desk: Desk, members: list[Member]) -> None:
    with st.form("invite", clear_on_submit=True):
        names = st.text_area("Names of new people, one a line", height=100)
        managers = st.checkbox("They are managers")
        if st.form_submit_button("Make their accounts", type="primary"):
            passwords = []
            for name in filter(str.strip, names.splitlines()):
                with errors_as_messages():
                    passwords.append((name, team.invite(desk, name, "manager" if managers else "annotator")))
            if passwords:
                st.write("Hand out these passwords now. They are not shown again.")
                table(passwords, ["Name", "Password"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        who = st.selectbox(
            "An account", [m.person.name for m in members if m.person != desk.person], index=None
        )
        reset, close = st.button("New password"), st.button("Close it", help="Their work stays.")
    if reset or close:
        if not who:
            raise AtcError("Choose an account first.")
        password = team.reset_password(desk, who, close)
        say(
            "success",
            f"{who} is closed. A new password reopens it." if close else f"New password of {who}: {password}",
        )
    welcome = mirroring("guests", team.guests_welcome(desk), partial(team.welcome_guests, desk))
    st.toggle("Open Learn to guests, on the samples and local models only", **welcome)

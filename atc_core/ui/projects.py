"""The Projects page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from atc_core.actions import projects
from atc_core.actions.desk import Desk
from atc_core.documents.scheme import (
    LabelScheme,
    load_scheme,
    parse_scheme,
    scheme_of_typed_labels,
    shipped_schemes,
)
from atc_core.documents.wording import counted
from atc_core.errors import AtcError
from atc_core.ui import mailbox
from atc_core.ui.shell import enter_project, page
from atc_core.ui.text import errors_as_messages, say, table
from atc_core.ui.widgets import mirroring
from atc_core.workspace import listing

_TYPED, _FILE = "My own labels", "A TOML file or brat’s annotation.conf"


def render(desk: Desk) -> None:
    mailbox.deliver_waiting_edits(desk)
    st.title("Projects")
    st.write("Each project has its own documents, pool, labels and settings.")
    current, new = st.columns(2, gap="large")
    with current, errors_as_messages():
        _current(desk)
    with new, errors_as_messages():
        _new(desk)


def _current(desk: Desk) -> None:
    st.subheader("This project")
    naming = mirroring(f"name {desk.project.id}", desk.project.name, partial(projects.rename_project, desk))
    st.text_input("Name", max_chars=80, **naming)
    _describe(desk.scheme)
    if st.button("Delete this project"):
        _confirm_deletion(desk)


def _describe(scheme: LabelScheme) -> None:
    def either(labels: Sequence[str]) -> str:
        return " or ".join(map(scheme.display, labels))

    rows = [
        (f"{scheme.key(label.name)} {scheme.display(label.name)}", label.definition)
        for label in scheme.labels
    ]
    rows += [
        (rule.name, f"{' or '.join(rule.values) or 'On or off'}, on {either(rule.on)}")
        for rule in scheme.attributes
    ]
    rows += [
        (rule.name, f"From {either(rule.sources)} to {either(rule.targets)}") for rule in scheme.relations
    ]
    table(rows)


def _new(desk: Desk) -> None:
    st.subheader("A new project")
    name = st.text_input("Name of the new project", max_chars=80)
    source = st.radio(
        "Labels", [*shipped_schemes(), _TYPED, _FILE], format_func=lambda name: name[0].upper() + name[1:]
    )
    scheme = _scheme_from(source)
    if scheme:
        _describe(scheme)
    if st.button("Create the project", type="primary"):
        if not scheme:
            raise AtcError("Type the labels, or choose a file that has them.")
        enter_project(desk, projects.create_project(desk, name, scheme).project.id)
        st.switch_page(page("Documents"))


def _scheme_from(source: str) -> LabelScheme | None:
    if source == _TYPED:
        typed = st.text_area("Labels, one a line or with commas between", max_chars=5000)
        scheme = scheme_of_typed_labels(typed) if typed.strip() else None
    elif source == _FILE:
        file = st.file_uploader("The scheme’s file", type=["toml", "conf"], max_upload_size=1)
        scheme = parse_scheme(file.getvalue(), file.name) if file else None
        if not (file and file.name.lower().endswith(".conf")):
            return scheme
    else:
        return load_scheme(source)
    titled = st.checkbox("The first line of each text is its title")
    return scheme and scheme.model_copy(update={"first_line_is_title": titled})


@st.dialog("Delete the project")
def _confirm_deletion(desk: Desk) -> None:
    with desk.workspace.reading() as db:
        count = listing.totals(db, desk.seat, "all").documents
    say(
        "warning",
        f"This removes “{desk.project.name}” with its {counted(count, 'document')} and every decision on "
        "them. It cannot be undone.",
    )
    with errors_as_messages(), st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            projects.delete_project(desk)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()

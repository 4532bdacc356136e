"""The Projects page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from atc_core.actions import ProjectContext, projects
from atc_core.documents import LabelScheme
from atc_core.documents.scheme import load_scheme, parse_scheme, scheme_of_typed_labels, shipped_schemes
from atc_core.support import AtcError, counted
from atc_core.ui.widgets import errors_as_messages, mirroring, say, table, visit
from atc_core.ui.widgets.forms import Form, ask_first
from atc_core.workspace import listing
from atc_core.workspace.decisions import count_decisions

_TYPED, _FILE = "My own labels", "A TOML file or brat’s annotation.conf"


def render(context: ProjectContext) -> None:
    st.write("Each project has its own documents, pool, labels and settings.")
    current, new = st.columns(2, gap="large")
    with current, errors_as_messages():
        _current(context)
    with new, errors_as_messages():
        _new(context)


def _current(context: ProjectContext) -> None:
    st.subheader("This project")
    # By project, the name that was typed and why it was refused.
    refused: dict[int, tuple[str, str]] = st.session_state.setdefault("refused names", {})

    def rename(name: str) -> None:
        refused.pop(context.project.id, None)
        try:
            projects.rename_project(context, name)
        except AtcError as error:
            refused[context.project.id] = name, f"{error} It is still named “{context.project.name}”."

    typed, reason = refused.get(context.project.id, (context.project.name, ""))
    st.text_input("Name", max_chars=80, **mirroring(f"name {context.project.id}", typed, rename))
    with st.container(key="refusal"):
        if reason:
            say("error", reason)
    st.toggle(
        "Suggest links",
        help="The model suggests stances and relations too, and redoes its suggestions after each "
        "correction. With this off, you can still make links by hand. Switching it changes no decision.",
        **mirroring(
            f"links {context.project.id}", context.suggests_links(), partial(projects.choose_links, context)
        ),
    )
    _describe(context.scheme)
    if st.button("Delete this project"):
        _confirm_deletion(context)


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


def _new(context: ProjectContext) -> None:
    st.subheader("A new project")
    form, current = Form("new project"), visit()
    name = st.text_input("Name of the new project", max_chars=80, **form.field("name"))
    source = st.radio(
        "Labels",
        [*shipped_schemes(), _TYPED, _FILE],
        format_func=lambda name: name[0].upper() + name[1:],
        **form.field("source"),
    )
    scheme = _scheme_from(source, form)
    if scheme:
        _describe(scheme)

    def create() -> str:
        if not scheme:
            raise AtcError("Type the labels, or choose a file that has them.")
        project = projects.create_project(context, name, scheme).project
        current.project_id, current.next_page = project.id, "Documents"
        return f"Made the project “{project.name}”."

    if st.button("Create the project", type="primary", key=form.key("create")):
        form.submit(create)


def _scheme_from(source: str, form: Form) -> LabelScheme | None:
    if source == _TYPED:
        typed = st.text_area(
            "Labels, one a line or with commas between", max_chars=5000, **form.field("labels")
        )
        scheme = scheme_of_typed_labels(typed) if typed.strip() else None
    elif source == _FILE:
        file = st.file_uploader("The scheme’s file", type=["toml", "conf"], max_upload_size=1)
        scheme = parse_scheme(file.getvalue(), file.name) if file else None
        if not (file and file.name.lower().endswith(".conf")):
            return scheme
    else:
        return load_scheme(source)
    titled = st.checkbox("The first line of each text is its title", **form.field("titled"))
    return scheme and scheme.model_copy(update={"first_line_is_title": titled})


def _confirm_deletion(context: ProjectContext) -> None:
    with context.reading() as db:
        documents = counted(listing.totals(db, context.scope, "all").documents, "document")
        edits = counted(count_decisions(db, context.project.id), "saved edit")
    what, current = f"“{context.project.name}” with its {documents} and {edits}", visit()

    def delete() -> str:
        projects.delete_project(context)
        other = projects.open_project(context.workspace.folder, None, context.person).project
        current.project_id = other.id
        return f"Deleted {what}. You are now in “{other.name}”."

    ask_first(
        "Delete the project",
        f"This removes {what}. It cannot be undone.",
        delete,
        "Delete for good",
        "Keep it",
    )

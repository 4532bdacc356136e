"""Adding documents: uploading or pasting, choosing what they are for, and the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from atc_core.actions import ProjectContext, importing
from atc_core.actions.importing import ImportReport, Purpose
from atc_core.actions.pooling import pool_size
from atc_core.actions.projects import create_project
from atc_core.documents import Document
from atc_core.documents.layout import title_of
from atc_core.formats import READERS
from atc_core.formats.base import Reading
from atc_core.formats.files import InputFile, without_common_folder
from atc_core.formats.reading import read_files
from atc_core.formats.split import divide
from atc_core.support import counted, listed
from atc_core.ui.pages import read_options
from atc_core.ui.shell import page
from atc_core.ui.widgets import Form, errors_as_messages, say, say_each, visit

_PURPOSES: dict[Purpose, tuple[str, str]] = {
    "check": ("Check these labels", "Shows the file’s labels, and flags where the model disagrees."),
    "afresh": ("Label afresh", "Shows the model’s suggestions in place of the file’s labels."),
    "pool": ("Add to the pool", "The model learns from these. You do not annotate them."),
}


@dataclass(frozen=True)
class _Added:
    report: ImportReport
    purpose: Purpose
    skipped: list[str]


def add_documents(context: ProjectContext) -> None:
    form = Form("add documents")
    files_tab, folder_tab, paste_tab = st.tabs(["Files or a zip", "A folder", "Paste"])
    uploads = files_tab.file_uploader(
        "PDF, Word, text, CSV or Excel with an essay a row, another tool’s annotations, or a zip",
        help="Annotations are read from brat, Label Studio, doccano, Prodigy, INCEpTION, PERSUADE, tagged "
        "text and this app’s JSONL.",
        accept_multiple_files=True,
        key=form.key("files"),
    )
    folder = folder_tab.file_uploader(
        "A folder of such files", accept_multiple_files="directory", key=form.key("folder")
    )
    with paste_tab:
        pasted = _paste(context, form)
    if uploads or folder or pasted:
        with errors_as_messages():
            _offer(context, form, _read(context, uploads, folder, pasted))
        return
    st.session_state.pop("reading", None)
    if isinstance(added := visit().outcome, _Added):
        _report(added.report, added.purpose, added.skipped)


def _paste(context: ProjectContext, form: Form) -> dict[str, str]:
    """Draws the paste fields and returns their files. An `st.form` would forget them on other pages."""
    left, right = st.columns(2)
    text = left.text_area("The text (.txt)", height=160, **form.field("text"))
    standoff = right.text_area(
        "Its annotations (.ann)",
        height=160,
        placeholder="Leave empty to start from plain or tagged text.",
        **form.field("standoff"),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name (optional)", max_chars=100, **form.field("name")).strip()
        # A field sends its text when it loses the focus, so the button needs to do no more.
        st.button("Read the pasted text")
    name = (
        name
        or " ".join(title_of(Document(text), context.scheme.first_line_is_title).split()[:6]).replace(
            "/", " "
        )[:60]
    )
    stem = name.strip(".?! ") or "pasted"
    return {
        f"{stem}{suffix}": content
        for suffix, content in ((".txt", text), (".ann", standoff))
        if content.strip()
    }


def _read(
    context: ProjectContext,
    uploads: Sequence[UploadedFile],
    folder: Sequence[UploadedFile],
    pasted: dict[str, str],
) -> Reading:
    """Reads each set of files once, not on every click."""
    ids = [upload.file_id for upload in (*uploads, *folder)]
    options = read_options.options_for(ids)
    key = ids, pasted, context.project, options
    if st.session_state.get("reading", (None,))[0] != key:
        files = [InputFile.of(upload.name, upload.getvalue()) for upload in uploads]
        files += without_common_folder([InputFile.of(upload.name, upload.getvalue()) for upload in folder])
        files += [InputFile.of(name, content.encode()) for name, content in pasted.items()]
        with st.spinner("Reading the files"):
            st.session_state.reading = key, read_files(files, context.scheme, options)
    reading: Reading = st.session_state.reading[1]
    return reading


def _offer(context: ProjectContext, form: Form, reading: Reading) -> None:
    read_options.show(reading)
    say_each("error", f"Refused {len(reading.refusals):,}:", reading.refusals)
    say_each("info", "Note:", reading.notices)
    if not reading.documents:
        if reading.split:
            _offer_split(context, form, reading)
        elif reading.skipped or not reading.refusals:
            say_each(
                "warning",
                f"No document found. The app reads {', '.join(READERS)} and .zip files.",
                [f"Skipped {name}" for name in reading.skipped] or ["These files hold nothing."],
            )
        return
    if reading.needs_another_scheme:
        with errors_as_messages():
            _offer_scheme(context, reading, "None of these files’ labels is a label of this project.")
    elif reading.foreign_types and reading.given_labels:
        with errors_as_messages():
            lacking = listed(sorted(reading.foreign_types))
            _offer_scheme(context, reading, f"Not labels of this project, so not shown: {lacking}.")
    elif reading.foreign_types:
        say("info", f"Not labels of this project, so not shown: {listed(sorted(reading.foreign_types))}.")
    texts, for_pool = divide(reading.documents)
    split = (
        reading.split
        if for_pool or (reading.split and any(importing.count_listed(context, reading.split)))
        else {}
    )
    training = sum(document.for_training for document in reading.documents)
    others = len(reading.documents) - training
    follows = f"Follow train-test-split.csv: {training:,} to the pool, {others:,} to annotate"
    if not (split and st.checkbox(follows, value=True)):
        texts, split = reading.documents, {}
    components = sum(len(document.components) for document in reading.documents)
    found = f"Found {counted(len(reading.documents), 'document')}"
    purpose: Purpose = "afresh"
    if components:
        purposes = [purpose for purpose in _PURPOSES if not (split and purpose == "pool")]
        purpose = st.radio(
            f"{found} with {counted(components, 'component')}. What for?",
            purposes,
            purposes.index(importing.likely_purpose(texts)),
            format_func=lambda purpose: _PURPOSES[purpose][0],
            captions=[_PURPOSES[purpose][1] for purpose in purposes],
        )
    elif pool_size(context).total:
        st.write(f"{found} of plain text. The model will suggest where the components are.")
    else:
        st.write(f"{found} of plain text. Mark the components of the first, and the model learns from it.")
    add = f"Add {counted(len(reading.documents), 'document')}"
    if st.button(add, type="secondary" if reading.needs_another_scheme else "primary", key=form.key("add")):
        with st.spinner("Adding"):
            form.submit(lambda: _add(context, reading, purpose, split))


def _add(context: ProjectContext, reading: Reading, purpose: Purpose, split: dict[str, bool]) -> _Added:
    report = importing.import_documents(context, reading.documents, purpose, split)
    report.refusals += reading.refusals
    return _Added(report, purpose, reading.skipped)


def _offer_split(context: ProjectContext, form: Form, reading: Reading) -> None:
    training, test = importing.count_listed(context, reading.split)
    if not (training or test):
        say("warning", "This split lists none of this project’s documents. Add it with them, or after them.")
        return
    st.write(f"Of the documents here, the split lists {training:,} for the pool and {test:,} to annotate.")
    if st.button("Follow the split", type="primary", key=form.key("split")):
        form.submit(lambda: _add(context, reading, "check", reading.split))


def _offer_scheme(context: ProjectContext, reading: Reading, reason: str) -> None:
    scheme = importing.scheme_for(reading)
    say(
        "warning",
        f"{reason} A new project can have theirs: {listed(scheme.names)}.",
    )
    form, current = Form("project for an upload"), visit()
    kind: Literal["primary", "secondary"] = "primary" if reading.needs_another_scheme else "secondary"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the new project", listed(scheme.names, 3)[:80], max_chars=80, width=320)
        wanted = st.button("Make a project with these labels", type=kind, key=form.key("make"))
    titled = st.checkbox("The first line of each text is its title")

    def create() -> None:
        current.project_id = create_project(
            context, name, scheme.model_copy(update={"first_line_is_title": titled})
        ).project.id

    if wanted:
        form.submit(create)


def _report(report: ImportReport, purpose: Purpose, skipped: list[str]) -> None:
    summary = f"Added {counted(report.added, 'document')}{' to the pool' if purpose == 'pool' else ''}."
    if purpose != "pool" and report.added_to_pool:
        summary += f" {report.added_to_pool:,} of them went to the pool."
    if report.already_there:
        summary += f" {report.already_there:,} already there."
    if report.repurposed:
        summary += (
            f" {report.repurposed:,} of them now {'in the pool' if purpose == 'pool' else 'to annotate'} too."
        )
    if report.moved_to_pool or report.moved_to_queue or report.kept_in_queue:
        summary += f" By the split, {report.moved_to_pool:,} moved to the pool"
        summary += f" and {report.moved_to_queue:,} out of it."
    if report.kept_in_queue:
        summary += f" {report.kept_in_queue:,} are begun, so they join the pool and stay in the queue."
    if skipped:
        summary += f" Skipped, as side files or other formats: {listed(skipped)}."
    say("success", summary)
    say_each(
        "warning", "These differ from a document of the same name. Both versions are kept:", report.changed
    )
    say_each("error", f"Refused {len(report.refusals):,}:", report.refusals)
    if purpose != "pool":
        st.page_link(page("Annotate"), label="Start annotating", icon=":material/arrow_forward:")

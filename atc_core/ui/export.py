"""The Export page."""

from collections.abc import Callable

import streamlit as st

from atc_core.actions import team
from atc_core.actions.desk import Desk
from atc_core.actions.exporting import affected_lines, export, export_everybody, left_out
from atc_core.documents.wording import counted
from atc_core.formats import EXPORTS
from atc_core.formats.base import Format
from atc_core.formats.writing import file_name_for
from atc_core.ui import mailbox, sidebar
from atc_core.ui.shell import page
from atc_core.ui.text import say, say_each
from atc_core.workspace import listing, projects
from atc_core.workspace.listing import Entry, Shelf, Totals
from atc_core.workspace.projects import ADJUDICATED

_SCOPES: dict[Shelf, str] = {
    "work": "All documents",
    "finished": "Finished ones",
    "all": "One document",
    "pool": "The pool",
}
_EVERYBODY = "everybody"


def render(desk: Desk) -> None:
    all_saved = mailbox.deliver_waiting_edits(desk, must_report=True)
    st.title("Export")
    version = _choose_version(desk)
    if version == _EVERYBODY:
        format_ = _choose_format()
        st.write("A zip with one export for each person, of the documents that they have finished.")
        _download("Download", lambda: export_everybody(desk, format_), "annotators.zip", all_saved)
        return
    desk = desk.of(version)
    scope: Shelf = "finished"
    if version == ADJUDICATED:
        state = team.settlement(desk)
        if unsettled := state.disputed + state.waiting:
            say(
                "warning",
                f"Left out: {counted(unsettled, 'document')} in dispute or waiting for an annotator.",
            )
    else:
        scopes = [name for name in _SCOPES if name != "pool" or not desk.in_team]
        scope = st.radio("Documents", scopes, format_func=_SCOPES.__getitem__, horizontal=True)
    with desk.workspace.reading() as db:
        totals = listing.totals(db, desk.seat, scope)
    if not totals.documents:
        _nothing_to_export(version, scope)
        return
    one = _choose_document(desk) if scope == "all" else None
    totals = Totals.of(one) if one else totals

    def entries() -> list[Entry]:
        """Listed only when needed, since thousands would slow the page."""
        return [one] if one else _entries(desk, scope)

    format_ = _choose_format()
    _count_unreviewed(totals, format_.marks_sources)
    dropped, conflicts = affected_lines(desk, entries() if totals.dropped or totals.conflicts else [])
    say_each("info", "Your edits removed these lines, so the export does not have them:", dropped)
    say_each(
        "warning",
        "These lines break the scheme’s rules. They are exported; Annotate can remove them:",
        conflicts,
    )
    notes = st.container()
    suggester = sidebar.suggester(desk)
    stem = one.name.rpartition("/")[2] if one else "annotations"
    _download(
        f"Download {counted(totals.documents, 'document')}",
        lambda: export(suggester, [entry.id for entry in entries()], format_),
        file_name_for(stem) + format_.suffix,
        all_saved,
    )
    # Last, since it reads every document.
    if not format_.holds_everything:
        with notes:
            with st.spinner("Checking what this format leaves out"):
                lost = left_out(desk, [entry.id for entry in entries()], format_)
            say_each("info", "Note:", lost)
    if format_.setup:
        with st.expander(f"The labelling interface to paste into {format_.title}"):
            st.code(format_.setup(desk.scheme), "xml")


def _entries(desk: Desk, scope: Shelf) -> list[Entry]:
    with desk.workspace.reading() as db:
        return listing.entries(db, desk.seat, scope)


def _choose_document(desk: Desk) -> Entry:
    by_id = {entry.id: entry for entry in _entries(desk, "all")}
    with desk.workspace.reading() as db:
        position = projects.get_position(db, desk.seat)
    index = list(by_id).index(position) if position in by_id else 0
    return by_id[st.selectbox("Document", by_id, index, format_func=lambda id_: by_id[id_].name)]


def _nothing_to_export(version: str, scope: Shelf) -> None:
    if version == ADJUDICATED:
        reason, title, remedy = "No document is settled yet.", "Adjudicate", "Settle the disagreements"
    elif scope == "finished":
        reason, title, remedy = "No document is finished yet.", "Annotate", "Go on annotating"
    else:
        reason, title, remedy = "There are no such documents yet.", "Documents", "Add documents"
    say("info", reason)
    st.page_link(page(title), label=remedy, icon=":material/arrow_forward:")


def _choose_version(desk: Desk) -> str:
    if not (desk.in_team and desk.is_manager):
        return desk.annotator
    versions = {ADJUDICATED: "The adjudicated version", _EVERYBODY: "Everybody’s, side by side"}
    versions |= {person.id: person.name for person in team.members(desk)}
    return st.selectbox("Whose work", versions, format_func=versions.__getitem__, width=400)


def _choose_format() -> Format:
    name = st.radio("Format", EXPORTS, format_func=lambda name: EXPORTS[name].title, horizontal=True)
    st.caption(EXPORTS[name].description)
    return EXPORTS[name]


def _download(title: str, content: Callable[[], bytes], name: str, ready: bool) -> None:
    st.download_button(
        title,
        content,
        name,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        disabled=not ready,
    )


def _count_unreviewed(totals: Totals, marks_sources: bool) -> None:
    components, decided = totals.components, totals.decided
    documents_column, decided_column, unreviewed_column = st.columns(3)
    documents_column.metric("Documents finished", f"{totals.finished:,} of {totals.documents:,}", border=True)
    decided_column.metric("Components decided", f"{decided:,}", border=True)
    unreviewed_column.metric("Components unreviewed", f"{components - decided:,}", border=True)
    proposed = 0 if marks_sources else totals.proposed
    if unreviewed := components - decided - proposed:
        fate = (
            "marked as imported or as suggested, never as decided"
            if marks_sources
            else "written with a person’s imported label, or with none; no suggestion goes into this format"
        )
        say("warning", f"{counted(unreviewed, 'unreviewed component')} will be {fate}.")
    if proposed:
        say("warning", f"{counted(proposed, 'suggested span')} that nobody has accepted will be left out.")

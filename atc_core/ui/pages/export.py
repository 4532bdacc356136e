"""The Export page."""

from collections.abc import Callable
from functools import cache

import streamlit as st

from atc_core.actions import ProjectContext, exporting
from atc_core.actions.team import managing
from atc_core.formats import EXPORTS
from atc_core.formats.base import Format
from atc_core.formats.writing import file_name_for
from atc_core.support import counted
from atc_core.ui import sidebar
from atc_core.ui.editor import inbox
from atc_core.ui.shell import page
from atc_core.ui.widgets import remembered, say, say_each
from atc_core.workspace import ADJUDICATED, listing, projects
from atc_core.workspace.documents import unique_names
from atc_core.workspace.listing import DocumentFilter, Entry, Totals

_EVERYBODY = "everybody"
# Each with its title and its filter.
_SCOPES: dict[str, tuple[str, DocumentFilter]] = {
    "all": ("All documents", "all"),
    "queue": ("Those to annotate", "queue"),
    "finished": ("Finished ones", "finished"),
    "one": ("One document", "all"),
    "pool": ("The pool", "pool"),
    "practice": ("Practice texts", "all"),
}


def render(context: ProjectContext) -> None:
    all_saved = inbox.deliver_waiting_edits(context, must_report=True)
    st.title("Export")
    if not (version := _choose_version(context)):
        return
    if version == _EVERYBODY:
        format_, practice = _choose_format(), managing.settlement(context).practice
        texts = "practice texts" if practice else "documents"
        st.write(f"A zip with one export for each person, of the {texts} that they have finished.")
        _download(
            "Download",
            lambda: exporting.export_everybody(context, format_, practice),
            "annotators.zip",
            all_saved,
        )
        return
    context = context.of(version)
    if version == ADJUDICATED:
        state = managing.settlement(context)
        scope, practice = "finished", state.practice
        if state.settled < state.total:
            say(
                "warning",
                f"Left out: {counted(state.total - state.settled, 'document')} of {state.total:,}. "
                f"{state.disputed:,} in dispute, {state.waiting:,} waiting for an annotator, "
                f"{state.unfinished:,} finished by nobody yet.",
            )
    else:
        scope = _choose_scope(context)
        practice = scope == "practice"
    if scope == "one":
        if one := _choose_document(context):
            _offer(context, Totals.of(one), lambda: [one], one.name.rpartition("/")[2], "document", all_saved)
        return
    totals = context.read(listing.totals, _SCOPES[scope][1], practice=practice)

    @cache
    def entries() -> list[Entry]:
        return context.read(listing.entries, _SCOPES[scope][1], practice=practice)

    if not totals.documents:
        _nothing_to_export(version, scope)
    elif practice:
        _offer(context, totals, entries, "practice", "practice text", all_saved)
    else:
        _offer(context, totals, entries, "annotations", "document", all_saved)


def _offer(
    context: ProjectContext,
    totals: Totals,
    entries: Callable[[], list[Entry]],
    stem: str,
    noun: str,
    all_saved: bool,
) -> None:
    """Draws the formats, notes and download. `entries` is called only if needed, as it can be slow."""
    format_, suggester = _choose_format(), sidebar.suggester(context)
    withheld = exporting.count_withheld(context, entries()) if totals.decided < totals.components else 0
    _count_unreviewed(totals, withheld, format_.marks_sources)
    lines = exporting.affected_lines(
        context, entries() if totals.dropped or totals.conflicts or totals.unapplied else []
    )
    say_each("info", "Edits removed these lines, so the export does not have them:", lines.dropped)
    say_each(
        "warning",
        "These lines break the scheme’s rules. They are exported; Annotate can remove them:",
        lines.conflicts,
    )
    say_each("warning", "These edits no longer fit, so the export lacks them:", lines.unapplied)
    notes = st.container()
    _download(
        f"Download {counted(totals.documents, noun)}",
        lambda: exporting.export(suggester, [entry.id for entry in entries()], format_),
        file_name_for(stem) + format_.suffix,
        all_saved,
    )
    # Last, since these go through every document.
    with notes:
        if format_.marks_sources and (outdated := exporting.count_outdated(suggester, entries())):
            say(
                "info",
                f"The votes on {counted(outdated, noun)} are from an earlier pool, so they are left out.",
            )
        if not format_.holds_everything:
            with st.spinner("Checking what this format leaves out"):
                lost = exporting.left_out(context, [entry.id for entry in entries()], format_)
            say_each("info", "Note:", lost)
    if format_.setup:
        with st.expander(f"The labelling interface to paste into {format_.title}"):
            st.code(format_.setup(context.scheme), "xml")


def _choose_scope(context: ProjectContext) -> str:
    own, practice = (context.read(listing.totals, "all", practice=each).documents for each in (False, True))
    offered = {"pool": not context.in_team, "practice": practice}
    scopes = [name for name in _SCOPES if offered.get(name, True)]
    first = "practice" if practice and not own else "all"
    return st.radio("Documents", scopes, scopes.index(first), lambda name: _SCOPES[name][0], horizontal=True)


def _choose_document(context: ProjectContext) -> Entry | None:
    with context.reading() as db:
        entries = {entry.id: entry for entry in listing.entries(db, context.scope, "all")}
        names, position = unique_names(db, context.project), projects.get_position(db, context.scope)
    offered = {id_: names[id_] + " (practice)" * entry.practice for id_, entry in entries.items()}
    first = position if position in entries else next(iter(entries), None)
    choice = remembered(f"document {context.scope} {first}", offered, first)
    chosen = st.selectbox("Document", index=None, placeholder="Choose a document", **choice)
    return entries[chosen]._replace(name=names[chosen]) if chosen in entries else None


def _nothing_to_export(version: str, scope: str) -> None:
    if version == ADJUDICATED:
        reason, title, remedy = "No document is settled yet.", "Adjudicate", "Settle the disagreements"
    elif scope == "finished":
        reason, title, remedy = "No document is finished yet.", "Annotate", "Go on annotating"
    else:
        reason, title, remedy = "There are no such documents yet.", "Documents", "Add documents"
    say("info", reason)
    st.page_link(page(title), label=remedy, icon=":material/arrow_forward:")


def _choose_version(context: ProjectContext) -> str | None:
    if not (context.in_team and context.is_manager):
        return context.annotator
    versions = {ADJUDICATED: "The adjudicated version", _EVERYBODY: "Everybody’s, side by side"}
    versions |= {person.id: person.name for person in managing.members(context)}
    chosen: str | None = st.selectbox("Whose work", width=400, **remembered("version", versions, ADJUDICATED))
    return chosen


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


def _count_unreviewed(totals: Totals, withheld: int, marks_sources: bool) -> None:
    components, decided = totals.components, totals.decided
    documents_column, decided_column, unreviewed_column = st.columns(3)
    documents_column.metric("Documents finished", f"{totals.finished:,} of {totals.documents:,}", border=True)
    decided_column.metric("Components decided", f"{decided:,}", border=True)
    unreviewed_column.metric("Components unreviewed", f"{components - decided:,}", border=True)
    if withheld:
        say(
            "warning",
            f"Left out: {counted(withheld, 'component')} that you are still to label blind. "
            "Label them first, or turn Blind off if it was your own choice.",
        )
    proposed = 0 if marks_sources else min(totals.proposed, components - decided - withheld)
    if unreviewed := components - decided - proposed - withheld:
        fate = (
            "marked as imported or as suggested, never as decided"
            if marks_sources
            else "written with a person’s imported label, or with none; no suggestion goes into this format"
        )
        say("warning", f"{counted(unreviewed, 'unreviewed component')} will be {fate}.")
    if proposed:
        say("warning", f"{counted(proposed, 'suggested span')} that nobody has accepted will be left out.")

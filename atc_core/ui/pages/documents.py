"""The Documents page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from atc_core.actions import ProjectContext, importing, pooling
from atc_core.support import counted
from atc_core.ui import sidebar
from atc_core.ui.pages import uploads
from atc_core.ui.shell import open_in_editor
from atc_core.ui.widgets import ask_first, mirroring, say
from atc_core.workspace import listing
from atc_core.workspace.decisions import count_decisions
from atc_core.workspace.listing import DocumentFilter, Entry

_FILTERS: dict[DocumentFilter, str] = {
    "all": "All",
    "unfinished": "To do",
    "finished": "Finished",
    "flagged": "Flagged",
    "skipped": "Skipped",
    "pool": "Pool",
}
_PAGE_SIZE = 100


def render(context: ProjectContext) -> None:
    if context.is_manager:
        with st.container():
            uploads.add_documents(context)
    st.checkbox(
        "Blind: hide each suggestion and imported label until I have chosen",
        help="Tick it before you open a document. Once its labels have been shown, no choice in it is blind.",
        **mirroring(
            f"blind {context.project.id}",
            context.preferences().blind,
            lambda on: context.save_preferences(replace(context.preferences(), blind=on)),
        ),
    )
    st.subheader("In this project")
    sidebar.suggester(context).update_doubts()
    work = context.read(listing.totals, "queue")
    if work.documents:
        st.progress(
            work.finished / work.documents,
            f"{work.finished:,} of {counted(work.documents, 'document')} finished · {work.decided:,} of "
            f"{counted(work.components, 'component')} decided",
        )
    _list(context)
    if context.is_manager:
        _pool(context)


def _list(context: ProjectContext) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input("Search", placeholder="Search names and texts", label_visibility="collapsed")
        filter_ = st.segmented_control(
            "Show",
            _FILTERS,
            default="all",
            required=True,
            format_func=_FILTERS.__getitem__,
            label_visibility="collapsed",
        )
        count = context.read(listing.totals, filter_, search).documents
        starts = range(0, count, _PAGE_SIZE)
        start = 0
        if len(starts) > 1:
            start = st.selectbox(
                "Page",
                starts,
                format_func=lambda first: f"{first + 1:,}–{min(first + _PAGE_SIZE, count):,} of {count:,}",
                label_visibility="collapsed",
                width=210,
            )
    if not count:
        remedy = "Add some above." if context.is_manager else "Ask a manager to assign some."
        say("info", "No document matches." if search or filter_ != "all" else f"No documents yet. {remedy}")
        return
    entries = context.read(listing.entries, filter_, search, start, _PAGE_SIZE)
    table = st.dataframe(
        [_row(entry) for entry in entries],
        column_config={
            "Title": st.column_config.TextColumn(width=230),
            "Doubt": st.column_config.NumberColumn(
                format="%.2f", help="One minus the model’s mean confidence."
            ),
            "Decided": st.column_config.ProgressColumn(
                min_value=0, max_value=1, format="percent", color="blue", width=110
            ),
        },
        placeholder="",
        on_select="rerun",
        # A selection is by row number, so it must not outlive these rows.
        key=f"table {hash(tuple(entry.id for entry in entries))}",
    )
    chosen = [entries[row] for row in table["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open", disabled=not chosen and count > 1):
            open_in_editor(context, (chosen or entries)[0].id)
        if context.is_manager and st.button(
            f"Delete {len(chosen)} ticked" if chosen else f"Delete all {count:,} listed"
        ):
            doomed = chosen or context.read(listing.entries, filter_, search)
            _confirm_deletion(context, doomed)
        st.caption("Tick rows at their left edge to choose them.")


def _row(entry: Entry) -> dict[str, object]:
    use = "Practice" if entry.practice else {"check": "Check", "afresh": "Label afresh", None: ""}[entry.mode]
    return {
        "Name": entry.name,
        "Title": entry.title,
        "Use": " + ".join(filter(None, [use, "Pool" * entry.in_pool])),
        "Components": entry.components,
        "Decided": entry.decided / entry.components if entry.components else float(entry.finished),
        "Doubt": None if entry.finished else entry.doubt,
        "State": " ".join(
            ["Finished" * entry.finished + "Skipped" * entry.skipped, "⚑" * bool(entry.flagged)]
        ).strip(),
    }


def _confirm_deletion(context: ProjectContext, entries: list[Entry]) -> None:
    ids, documents = [entry.id for entry in entries], counted(len(entries), "document")
    with context.reading() as db:
        edits = counted(count_decisions(db, context.project.id, ids), "saved edit")

    def delete() -> str:
        importing.delete_documents(context, ids)
        return f"Deleted {documents} with {edits}."

    warning = f"This removes {documents} with {edits}{' by anybody' * context.in_team}. It cannot be undone."
    names = [entry.name for entry in entries]
    ask_first("Delete documents", warning, delete, "Delete for good", "Keep them", names)


def _pool(context: ProjectContext) -> None:
    size = pooling.pool_size(context)
    st.subheader("The pool")
    st.markdown(
        f"Models learn from the pool: what you add to it, and the documents you finish. Now: **{size}**."
    )
    if context.scheme.samples:
        st.toggle(
            "Learn from the samples too",
            **mirroring(
                f"samples {context.project.id}", bool(size.samples), partial(pooling.use_samples, context)
            ),
        )
        st.caption(
            "The samples are model-written and model-labelled. Unless you use this switch, they leave the "
            f"pool once it has {pooling.ENOUGH_OF_ONES_OWN} documents of your own."
        )

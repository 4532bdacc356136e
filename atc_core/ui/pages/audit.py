"""The Audit page."""

import streamlit as st

from atc_core.actions import ProjectContext, auditing
from atc_core.actions.auditing import AuditReport, Suspect
from atc_core.support import counted
from atc_core.ui.shell import open_in_editor, page
from atc_core.ui.widgets import ask_first, documents_done, say, watch

_LISTED = 500


def render(context: ProjectContext) -> None:
    st.write(
        f"Finds imported labels{' and links' * context.suggests_links()} that may be wrong. "
        "The built-in model learns from this project’s other labelled documents, and lists those that it "
        "disagrees with, the least believable first. "
        "A component that the report has shown you can no longer be labelled blind."
    )
    job = auditing.find_audit(context)
    if job and job.running:
        watch(job, documents_done)
        return
    if still_blind := auditing.count_still_blind(context):
        documents = counted(still_blind, "document")
        say("warning", f"You are still to label {documents} blind. Their rows stay hidden until you ask.")
    report = auditing.stored_report(context)
    title = "Audit again" if report else "Audit the imported labels"
    if st.button(title, type="secondary" if report else "primary"):
        auditing.start_audit(context)
        st.rerun()
    if job and job.error:
        say("warning", job.error)
        st.page_link(page("Documents"), label="Add labelled documents", icon=":material/upload:")
    if report:
        _report(context, report)


def _report(context: ProjectContext, report: AuditReport) -> None:
    st.caption(f"The audit of {report.finished:%Y-%m-%d %H:%M} UTC. It leaves out what you had decided.")
    scope = f"{counted(report.components, 'component')} in {counted(report.documents, 'document')}"
    if not report.suspects:
        say("success", f"The model doubts none of the {scope}.")
        return
    labels = [suspect for suspect in report.suspects if suspect.link_kind is None]
    links = report.suspects[len(labels) :]
    on_links = f", and on **{len(links):,}** of their links" * report.links
    st.write(
        f"The model disagrees on **{len(labels):,}** of {scope}{on_links}. It errs too, so read each in its "
        "text: tick a row at its left edge to open it."
    )
    found = {name: those for name, those in (("Labels", labels), ("Links", links)) if those}
    chosen = (
        st.radio("Show", found, horizontal=True, label_visibility="collapsed") if len(found) > 1 else None
    )
    if len(listed := found.get(chosen or "", report.suspects)) > _LISTED:
        st.caption(f"The first {_LISTED} are listed.")
    listed = listed[:_LISTED]
    if listed[0].link_kind is not None:
        st.caption("A relation’s target is given by its number in the text.")
    suspects = auditing.admit_suspects(context, listed)
    if (hidden := len(listed) - len(suspects)) and st.button(f"Show {counted(hidden, 'hidden row')} anyway"):

        def show() -> str:
            auditing.admit_suspects(context, listed, anyway=True)
            return f"{counted(hidden, 'more row')} shown."

        warning = f"Your labels on {counted(hidden, 'component')} will then not count as blind."
        ask_first("Show the hidden rows?", warning, show, "Show them")
    if suspects:
        _table(context, suspects)


def _table(context: ProjectContext, suspects: list[Suspect]) -> None:
    rows = [
        {
            "Document": suspect.document,
            "Component": suspect.text,
            **({} if suspect.link_kind is None else {"Link": suspect.link_kind or "Relation"}),
            "Imported": suspect.label,
            "Model": suspect.suggestion.label,
            "Confidence": round(suspect.suggestion.confidence, 2),
            "Your decision": reviewed,
        }
        for suspect, reviewed in zip(suspects, auditing.reviewed_answers(context, suspects), strict=True)
    ]
    table = st.dataframe(
        rows,
        column_config={
            "Component": st.column_config.TextColumn(width=310),
            "Confidence": st.column_config.ProgressColumn(
                min_value=0, max_value=1, format="percent", color="blue", width=110
            ),
        },
        on_select="rerun",
        selection_mode="single-row",
        height=min(560, 38 + 35 * len(rows)),
        # A selection is by row number, so it must not outlive these rows.
        key=f"suspects {hash(tuple((suspect.document_id, suspect.question) for suspect in suspects))}",
    )
    for row in table["selection"]["rows"]:
        open_in_editor(context, suspects[row].document_id, suspects[row].key)

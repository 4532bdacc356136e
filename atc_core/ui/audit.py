"""The Audit page."""

import streamlit as st

from atc_core.actions import auditing
from atc_core.actions.auditing import AuditReport
from atc_core.actions.desk import Desk
from atc_core.documents.wording import counted
from atc_core.ui import mailbox
from atc_core.ui.shell import open_in_editor, page
from atc_core.ui.text import say
from atc_core.ui.watching import documents_done, watch

_LISTED = 500


def render(desk: Desk) -> None:
    mailbox.deliver_waiting_edits(desk)
    st.title("Audit")
    st.write(
        "Finds imported labels that may be wrong. The built-in model learns from this project’s other "
        "labelled documents, and lists the labels that it disagrees with, the least believable first."
    )
    job = auditing.find_audit(desk)
    if job and job.running:
        watch(job, documents_done)
        return
    finished = job and not job.error
    if st.button(
        "Audit again" if finished else "Audit the imported labels",
        type="secondary" if finished else "primary",
    ):
        auditing.start_audit(desk)
        st.rerun()
    if job and job.error:
        say("warning", job.error)
        st.page_link(page("Documents"), label="Add labelled documents", icon=":material/upload:")
    elif job:
        _report(desk, job.value)


def _report(desk: Desk, report: AuditReport) -> None:
    scope = f"{counted(report.components, 'component')} in {counted(report.documents, 'document')}"
    if not report.suspects:
        say("success", f"The model agrees with all {scope}.")
        return
    suspects = report.suspects[:_LISTED]
    st.write(
        f"The model disagrees on **{len(report.suspects):,}** of {scope}. It errs too, so read each in its "
        "text: tick a row at its left edge to open "
        f"it.{f' The first {_LISTED} are listed.' * (len(report.suspects) > _LISTED)}"
    )
    rows = [
        {
            "Document": suspect.document,
            "Component": suspect.text,
            "Imported": suspect.component.label,
            "Model": suspect.suggestion.label,
            "Confidence": round(suspect.suggestion.confidence, 2),
            "Your decision": reviewed,
        }
        for suspect, reviewed in zip(suspects, auditing.reviewed_labels(desk, suspects), strict=True)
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
    )
    for row in table["selection"]["rows"]:
        open_in_editor(desk, suspects[row].document_id, suspects[row].component.id)

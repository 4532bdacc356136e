"""Starting and watching a run over all unfinished documents."""

import streamlit as st

from atc_core.actions import Job, jobs, model_catalog
from atc_core.actions.suggest import batches
from atc_core.actions.suggest.batches import Progress
from atc_core.actions.suggest.suggester import Suggester
from atc_core.support import counted
from atc_core.ui.widgets import documents_done, errors_as_messages, say, say_each, watch


def controls(suggester: Suggester) -> None:
    job = batches.find_batch(suggester)
    if job and job.running:
        watch(job, documents_done)
        return
    if job:
        _outcome(job, suggester)
    allowed = suggester.context.is_manager or not suggester.model.sends_text()
    if (
        allowed
        and suggester.model.runs_unattended()
        and st.button("Suggest for all documents", width="stretch")
    ):
        _confirm(suggester)


def _outcome(job: Job, suggester: Suggester) -> None:
    progress: Progress = job.value or Progress(0)
    text = (
        f"{job.error} {progress.done - len(progress.failures):,} of {counted(progress.total, 'document')} "
        "got votes."
    )
    if suggester.model.is_remote():
        price = model_catalog.chosen(suggester.context, suggester.settings, "model").price
        text += f" The server reported {progress.usage.describe(price)}."
    say("warning" if job.error else "success", text.strip())
    say_each("warning", "No votes for:", progress.failures)
    st.button("Dismiss", on_click=jobs.forget, args=[job.key], type="tertiary")


@st.dialog("Suggest for all documents")
def _confirm(suggester: Suggester) -> None:
    with errors_as_messages():
        with st.spinner("Counting"):
            count, usage = batches.plan_batch(suggester)
        if not count:
            say("info", "Every unfinished document already has current votes under these settings.")
            return
        st.write(
            f"{counted(count, 'document')} without current votes. "
            "You can annotate meanwhile, stop, and resume later."
        )
        if suggester.model.sends_text():
            say(
                "warning",
                model_catalog.describe_sending(suggester.context, suggester.settings, "them", lambda: usage),
            )
        if st.button("Start", type="primary"):
            batches.start_batch(suggester)
            st.rerun()

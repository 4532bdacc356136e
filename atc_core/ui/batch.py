"""Starting and watching a run over all unfinished documents."""

import streamlit as st

from atc_core.actions import jobs, model_catalog
from atc_core.actions.jobs import Job
from atc_core.actions.suggest import batches
from atc_core.actions.suggest.batches import Progress
from atc_core.actions.suggest.suggester import Suggester
from atc_core.support.wording import counted
from atc_core.ui.widgets.text import errors_as_messages, say, say_each
from atc_core.ui.widgets.watching import documents_done, watch


def controls(suggester: Suggester) -> None:
    job = batches.find_batch(suggester)
    if job and job.running:
        watch(job, documents_done)
        return
    if job:
        _outcome(job, suggester)
    allowed = suggester.context.is_manager or not suggester.needs_a_click
    if allowed and not suggester.kind.by_hand and st.button("Suggest for all documents", width="stretch"):
        _confirm(suggester)


def _outcome(job: Job, suggester: Suggester) -> None:
    progress: Progress = job.value or Progress(0)
    text = (
        f"{job.error} {progress.done - len(progress.failures):,} of {counted(progress.total, 'document')} "
        "got votes."
    )
    if suggester.kind.remote:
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
        if suggester.kind.remote:
            model = model_catalog.chosen(suggester.context, suggester.settings, "model")
            say(
                "warning",
                f"This sends them, with examples, to {model.title}: about {usage.describe(model.price)}.",
            )
        elif suggester.needs_a_click:
            say("warning", "This sends their titles or texts, and the pool’s, to the embedding server.")
        if st.button("Start", type="primary"):
            batches.start_batch(suggester)
            st.rerun()

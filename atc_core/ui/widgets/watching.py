"""Showing a background job's progress."""

from collections.abc import Callable

import streamlit as st

from atc_core.actions import Job
from atc_core.support import counted
from atc_core.support.wording import file_size


@st.fragment(run_every=0.5)
def watch(
    job: Job,
    describe: Callable[[Job], tuple[float, str]],
    draw: Callable[[Job], None] | None = None,
    stoppable: bool = True,
) -> None:
    """Shows a job's progress, and reruns the page at its end. `describe` gives a share and a caption."""
    if not job.running:
        st.rerun()
    share, caption = describe(job)
    st.progress(min(share, 1.0), "Stopping…" if job.cancel.is_set() else caption)
    if stoppable:
        st.button("Stop", key=f"stop {hash(job.key)}", on_click=job.cancel.set)
    if draw:
        draw(job)


def documents_done(job: Job) -> tuple[float, str]:
    if not job.value:
        return 0, "Preparing"
    done, total = job.value.done, job.value.total
    return done / max(1, total), f"{done:,} of {counted(total, 'document')}"


def bytes_done(job: Job) -> tuple[float, str]:
    if not job.value:
        return 0, "Downloading"
    done, total = job.value.done, job.value.total
    return done / max(1, total), f"Downloading: {file_size(done)} of {file_size(total)}"

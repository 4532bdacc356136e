"""Showing a background job's progress."""

from collections.abc import Callable

import streamlit as st

from atc_core.actions.jobs import Job


@st.fragment(run_every=0.7)
def watch(job: Job, describe: Callable[[Job], tuple[float, str]]) -> None:
    """`describe` gives the share done and a caption. The page reruns when the job ends."""
    if not job.running:
        st.rerun()
    share, caption = describe(job)
    st.progress(min(share, 1.0), "Stopping…" if job.cancel.is_set() else caption)
    st.button("Stop", key=f"stop {hash(job.key)}", on_click=job.cancel.set)

"""The Train page."""

from datetime import datetime

import plotly.graph_objects as go
import streamlit as st

from atc_core.actions import Job, ProjectContext, pooling, training
from atc_core.actions.model_catalog import ModelEntry
from atc_core.actions.training import Training
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.support import counted
from atc_core.training import METHODS
from atc_core.ui.shell import page
from atc_core.ui.widgets import say, watch
from atc_core.ui.widgets.charts import BLUE, GREY, show_chart


def render(context: ProjectContext) -> None:
    job = training.find_training(context)
    if job and job.running:
        st.write("You can go on annotating meanwhile. Closing this page does not stop the training.")
        watch(job, _progress, lambda running: _loss_curve(running.value))
        return
    if job and job.value and job.value.project_id == context.project.id:
        _outcome(context, job)
    size = pooling.pool_size(context)
    st.write(
        f"Fine-tunes a model on this project’s pool: **{size}**. It downloads the model that it starts from; "
        "no text leaves this computer."
    )
    if not size.total:
        st.page_link(
            page("Documents"), label="Add labelled documents to the pool first", icon=":material/upload:"
        )
        return
    _form(context)


def _form(context: ProjectContext) -> None:
    name = st.radio(
        "Method",
        METHODS,
        format_func=lambda name: METHODS[name].title,
        captions=[m.about for m in METHODS.values()],
    )
    method = METHODS[name]
    features = not method.optional_features or st.checkbox(
        "With the title, the sentence and the place as text", True
    )
    with st.expander("More settings"):
        base = (
            st.text_input("Start from (a name on Hugging Face, or a folder)", method.base).strip()
            or method.base
        )
        left, right = st.columns(2)
        epochs = left.number_input("Passes over the pool", 1, 100, method.epochs, key=f"epochs {name}")
        seed = right.number_input("Seed", 0, 2**31)
    options = TrainingOptions(method=name, base=base, epochs=epochs, seed=seed, features=features)
    suggested = f"{name}-{datetime.now():%Y-%m-%d-%H%M}"
    title = st.text_input(
        "Name of the model",
        placeholder=suggested,
        max_chars=60,
        key="model name",
        width=400,
        persist_state="session",
    )
    with st.container(horizontal=True):
        if st.button("Start training", type="primary"):
            training.start_training(context, title or suggested, options)
            st.rerun()
        if name != "best":
            st.download_button(
                "Download the training set instead",
                lambda: training.training_set(context, options),
                f"{name}.jsonl",
                on_click="ignore",
                help="Chat JSONL, for a trainer elsewhere.",
            )


def _progress(job: Job) -> tuple[float, str]:
    state: Training | None = job.value
    if not state or not state.losses:
        return 0, "Getting the model ready. The first time, this downloads it."
    if len(state.losses) >= state.steps:
        return 1, "Finishing"
    left = state.seconds_left
    time = "" if left is None else f" · about {counted(max(1, round(left / 60)), 'minute')} left"
    return len(state.losses) / state.steps, f"Step {len(state.losses):,} of {state.steps:,}{time}"


def _loss_curve(state: Training | None) -> None:
    if not state or not state.losses:
        return
    import pandas as pd

    losses = pd.Series(list(state.losses))
    figure = go.Figure()
    figure.add_scatter(x0=1, y=losses, name="Each step", line={"color": GREY, "width": 1}, opacity=0.6)
    figure.add_scatter(x0=1, y=losses.ewm(span=20).mean(), name="Smoothed", line_color=BLUE)
    show_chart(
        figure,
        key="loss",
        xaxis={"title": "Step", "range": [0, state.steps]},
        yaxis={"title": "Loss", "rangemode": "tozero"},
    )


def _outcome(context: ProjectContext, job: Job) -> None:
    if job.error:
        say("warning", f"{job.error} No model was written.")
        return
    model = ModelEntry("model", str(job.value.folder))
    say(
        "success",
        f"{model.title} is ready, and the sidebar on Annotate offers it. Its folder is {model.name}.",
    )
    _loss_curve(job.value)
    with st.container(horizontal=True, vertical_alignment="center"):
        for title in ("Annotate", "Evaluate"):
            if st.button(f"{title} with it"):
                context.save_settings(model.applied_to(context.settings()))
                st.switch_page(page(title))
    st.divider()

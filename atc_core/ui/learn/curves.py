"""Curves over a set of texts."""

from dataclasses import replace
from typing import get_args

import plotly.graph_objects as go
import streamlit as st

from atc_core.actions import Job, jobs
from atc_core.actions.learn.curves import Axis, Curves, Study
from atc_core.selection.selectors import SELECTORS
from atc_core.ui.learn.classroom import MOST_EXAMPLES, Classroom, with_keys
from atc_core.ui.learn.pictures import heading
from atc_core.ui.widgets import say, watch
from atc_core.ui.widgets.charts import BLUE, show_chart


def show(room: Classroom) -> None:
    link, corpus = room.link, room.corpus
    documents = link.number("texts", 2, min(40, len(corpus.texts)), 12)
    seeds = link.number("seeds", 2, 10, 5)
    heading(
        "Curves",
        f"Macro-F1 over {documents} texts, with the 95% interval of its mean over {seeds} seeds. "
        "Under each point stand the tokens that an LLM would read for one text.",
    )
    columns = st.columns(3)
    columns[0].number_input("Texts to score", 2, min(40, len(corpus.texts)), **link.bind("texts"))
    columns[1].number_input("Seeds", 2, 10, **link.bind("seeds"))
    columns[2].number_input(
        "k, along n and by selector", 1, MOST_EXAMPLES, **link.bind("k", ["examples"], "curves")
    )
    selectors = tuple(
        name for name, selector in SELECTORS.items() if room.has_embedder or not selector.embeds
    )
    # The text on screen plays no part, so a whole class can share one run.
    walk = replace(room.walk, example=corpus.texts[0]).but(n=1)
    study = Study(with_keys(walk) if room.has_llm else walk, selectors, documents, seeds)

    if room.model.remote:
        room.context.require("manager")

    def work(job: Job) -> Curves:
        return study.run(job.cancel, job.report)

    job = (
        room.job(study, work, study.walk, study.usage, "curves", ask=True)
        if room.has_llm
        else jobs.start(study, work)
    )
    if job and job.running:
        watch(job, _progress, _draw, stoppable=room.has_llm)
    elif job:
        if job.error and not room.has_llm:
            say("warning", job.error)
            st.button("Try again", on_click=jobs.forget, args=[job.key])
        if job.value and job.value.done < job.value.total:
            say("warning", f"Incomplete: these curves hold {job.value.done} of {job.value.total} runs.")
        _draw(job)
    room.offer_llms()


def _progress(job: Job) -> tuple[float, str]:
    curves: Curves = job.value or Curves(total=1)
    return curves.done / curves.total, "Measuring"


def _draw(job: Job) -> None:
    if not job.value:
        return
    curves: Curves = job.value
    edges = [point.mean + side * point.margin for point in curves.points.values() for side in (-1, 1)]
    titles = {"k": "Examples, k (one round)", "n": "Votes, n", "selector": "Selector (one round)"}
    for column, axis in zip(st.columns(3), get_args(Axis), strict=True):
        points = curves.along(axis)
        trace = go.Scatter(
            x=[f"{value}<br>{point.tokens / 1000:.1f}k" for value, point in points.items()],
            y=[point.mean for point in points.values()],
            error_y={"array": [point.margin for point in points.values()]},
            mode="markers" if axis == "selector" else "lines+markers",
            marker={"color": BLUE, "size": 12},
        )
        with column:
            xaxis = {
                "title": {"text": titles[axis], "font_size": 18},
                "type": "category",
                "tickfont_size": 17,
                "tickangle": 0,
            }
            yaxis = {"range": [max(0, min(edges) - 0.03), min(1, max(edges) + 0.03)], "tickfont_size": 17}
            show_chart(go.Figure(trace), 290, f"curve {axis}", xaxis=xaxis, yaxis=yaxis)
            st.write(curves.verdict(axis))

"""The Evaluate page: choosing what to run, and the table of runs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import streamlit as st

from atc_core.actions import ProjectContext, evaluating, model_catalog
from atc_core.documents import RunSettings
from atc_core.documents.settings import MAX_DEMONSTRATIONS, MAX_ROUNDS
from atc_core.evaluation import grids, tables
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.intervals import compare
from atc_core.evaluation.records import Evaluation
from atc_core.models import create_model
from atc_core.selection.selectors import SELECTORS, embeds_remotely
from atc_core.support import AtcError, counted
from atc_core.ui import sidebar
from atc_core.ui.api_keys import typed_keys
from atc_core.ui.pages.run_details import Details, show_run
from atc_core.ui.widgets import ask_first, errors_as_messages, remembered, say
from atc_core.ui.widgets.watching import documents_done, watch
from atc_core.workspace.evaluations import StoredEvaluations
from atc_core.workspace.listing import has_only_practice

_SETS = {
    False: "The documents to annotate, learning from the pool",
    True: "All my labelled documents, by cross-validation",
}
_AS_SET, _GRID, _PAPER = "As in the sidebar", "A grid", "A paper’s table"


def render(context: ProjectContext) -> None:
    sidebar.model_settings(context)
    job = evaluating.find_evaluation(context)
    if job and job.running:
        st.write("You can go on annotating meanwhile. If you stop, the same run resumes where it was.")
        watch(job, documents_done)
    else:
        with errors_as_messages():
            _choose(context)
        if job and job.error:
            say("warning", job.error)
    _runs(context, evaluating.stored_evaluations(context))


def _kept(name: str) -> dict[str, Any]:
    """Keeps a widget's value while a run's progress stands in its place."""
    return {"key": f"evaluate {name}", "persist_state": "page"}


def _choose(context: ProjectContext) -> None:
    left, right = st.columns([3, 2])
    cross_validated = left.radio("Score on", _SETS, format_func=_SETS.__getitem__, **_kept("set"))
    find_spans = left.checkbox("Start from plain text, and score the spans too", **_kept("spans"))
    if context.read(has_only_practice):
        st.caption("Until you add documents, this scores the practice texts, which are model-labelled.")
    base = context.settings()
    how = right.radio("Model and settings", [_AS_SET, _GRID, _PAPER], **_kept("how"))
    grid = (
        [base]
        if how == _AS_SET
        else grids.distinct(context.scheme, _grid(context, base) if how == _GRID else _paper(context, base))
    )
    if st.button(f"Run {counted(len(grid), 'evaluation')}", type="primary", disabled=not grid):
        with st.spinner("Reading the documents"):
            experiment = evaluating.experiment_on(context, cross_validated, find_spans, dict(typed_keys()))
        if any(create_model(context.scheme, settings).sends_text() for settings in grid):
            _confirm_sending(context, experiment, grid)
        else:
            evaluating.start_evaluation(context, experiment, grid)
            st.rerun()


def _grid(context: ProjectContext, base: RunSettings) -> list[RunSettings]:
    models = {
        str(entry.identity): entry
        for entry in model_catalog.choices(context, "model")
        if entry.is_ready(context.scheme) and entry.model(context.scheme).runs_unattended()
    }
    left, right = st.columns(2)
    current = {str(model_catalog.chosen(context, base, "model").identity)} & models.keys()
    titles = {key: entry.title for key, entry in models.items()}
    chosen = left.multiselect("Models", **remembered(f"grid of {current}", titles, list(current)))
    values: dict[str, Sequence[object]] = {
        "selector": right.multiselect(
            "Selectors",
            SELECTORS,
            base.selector,
            format_func=lambda name: SELECTORS[name].title,
            **_kept(base.selector),
        )
    }
    k, n, seeds = st.columns(3)
    values["k"] = k.multiselect(
        "Values of k", range(MAX_DEMONSTRATIONS + 1), [base.k], **_kept(f"k {base.k}")
    )
    values["n"] = n.multiselect("Values of n", range(1, MAX_ROUNDS + 1), [base.n], **_kept(f"n {base.n}"))
    values["seed"] = range(base.seed, base.seed + seeds.number_input("Seeds", 1, 10, **_kept("seeds")))
    return [settings for key in chosen for settings in grids.varied(models[key].applied_to(base), values)]


def _paper(context: ProjectContext, base: RunSettings) -> list[RunSettings]:
    paper = st.radio(
        "The in-context rows of the paper on", ["essays", "abstracts"], horizontal=True, **_kept("paper")
    )
    if not create_model(context.scheme, base).reads_prompts():
        st.caption(
            "The rows differ in their prompts, which this model does not read. Choose an LLM to run them all."
        )
    return grids.paper_rows(base, paper)


@st.dialog("Send the documents?")
def _confirm_sending(context: ProjectContext, experiment: Experiment, grid: list[RunSettings]) -> None:
    with errors_as_messages():
        by_model = defaultdict(list)
        for settings in grid:
            by_model[settings.model, settings.server].append(settings)
        for its in by_model.values():
            widest = max(its, key=embeds_remotely)
            if text := model_catalog.describe_sending(
                context, widest, "them", partial(experiment.remote_usage, its)
            ):
                say("warning", text)
        if st.button("Start", type="primary"):
            evaluating.start_evaluation(context, experiment, grid)
            st.rerun()


def _runs(context: ProjectContext, stored: StoredEvaluations) -> None:
    st.subheader("Runs")
    rows = stored.rows()
    if not rows:
        say(
            "info",
            "No runs yet. Only imported and blind labels are scored: a suggestion on screen sways the "
            "others.",
        )
        return
    ids, published = list(rows), tables.published_rows(context.scheme)
    table = st.dataframe(
        list(rows.values()),
        column_config={"Macro-F1": st.column_config.NumberColumn(format="%.3f")},
        on_select="rerun",
        key=f"runs {hash(tuple(ids))}",
        height=min(320, 38 + 35 * len(ids)),
    )
    ticked = [ids[row] for row in table["selection"]["rows"]]
    everything = [*rows.values(), *published]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button("CSV", tables.as_csv(everything), "runs.csv", on_click="ignore")
        st.download_button("Markdown", tables.as_markdown(everything), "runs.md", on_click="ignore")
        if st.button("Delete ticked", disabled=not ticked) and ticked:
            _confirm_deletion(stored, {id_: rows[id_] for id_ in ticked})
        st.caption("Tick one run to see it in full, or two to compare them.")
    if published:
        with st.expander("Published figures. They compare only with a run on the same test set."):
            st.dataframe(published)
    with st.spinner("Reading the run"):
        runs = [run for id_ in sorted(ticked)[:2] or ids[:1] if (run := _details(stored, id_))]
    if len(runs) == 2:
        _comparison(runs[0].run, runs[1].run)
    elif runs:
        show_run(context, runs[0])


def _confirm_deletion(stored: StoredEvaluations, rows: dict[int, tables.Row]) -> None:
    runs = counted(len(rows), "run")

    def delete() -> str:
        stored.delete(list(rows))
        return f"Deleted {runs}."

    names = [", ".join(str(value) for value in list(row.values())[:4]) for row in rows.values()]
    ask_first(
        "Delete runs",
        f"This removes {runs}, and cannot be undone.",
        delete,
        "Delete for good",
        "Keep them",
        names,
    )


@lru_cache(maxsize=2)
def _details(stored: StoredEvaluations, evaluation_id: int) -> Details | None:
    """Loads a run's figures once: it never changes, and a large one takes seconds to resample."""
    run = stored.load(evaluation_id)
    return Details(run) if run else None


def _comparison(earlier: Evaluation, later: Evaluation) -> None:
    try:
        found = compare(earlier, later)
    except AtcError as error:
        say("warning", str(error))
        return
    first, second = (
        f"{run.recipe.settings.model} ({tables.describe_settings(run.recipe)})" for run in (earlier, later)
    )
    say("info", f"{second} against {first}:\n{found}")

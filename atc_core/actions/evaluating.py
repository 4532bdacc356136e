"""Evaluating models on a project's documents."""

from collections.abc import Sequence
from dataclasses import replace

from atc_core.actions import Job, ProjectContext, jobs
from atc_core.actions.jobs import JobProgress
from atc_core.actions.model_catalog import subjects_of
from atc_core.actions.pooling import current_pool
from atc_core.documents import Keys, RunSettings
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.grids import run_grid
from atc_core.selection import Pool
from atc_core.workspace import ADJUDICATED, listing
from atc_core.workspace.evaluations import StoredEvaluations
from atc_core.workspace.leases import lease


def stored_evaluations(context: ProjectContext) -> StoredEvaluations:
    context.require("manager")
    return StoredEvaluations(context.workspace, context.scope)


def experiment_on(context: ProjectContext, cross_validated: bool, find_spans: bool, keys: Keys) -> Experiment:
    """Scores the documents to annotate against the pool or, cross-validated, all against each other."""
    with context.reading("manager") as db:
        entries = listing.entries(db, context.scope, "all" if cross_validated else "queue")
        ids = [entry.id for entry in entries if not (cross_validated and entry.practice)]
        adjudicated = replace(context, annotator=ADJUDICATED)
        judged = {entry.id for entry in listing.entries(db, adjudicated.scope, "all")}
        loaded = context.load(db, [id_ for id_ in ids if id_ not in judged]) + adjudicated.load(
            db, [id_ for id_ in ids if id_ in judged]
        )
    afresh = [opened for opened in loaded if opened.stored.mode == "afresh"]
    # One type on every span is there only because brat demands one.
    placeholders = len({c.label for opened in afresh for c in opened.stored.imported.components}) == 1
    documents = [
        replace(opened.draft.as_decided(), components=(), links=())
        if opened.draft.proposed
        or (placeholders and opened.stored.mode == "afresh" and not opened.draft.finished)
        else opened.draft.as_decided()
        for opened in loaded
    ]
    pool = Pool() if cross_validated else current_pool(context).pool
    owner, links = context.person.id, context.suggests_links()
    return Experiment(documents, pool, context.scheme, cross_validated, find_spans, keys, owner, links)


def find_evaluation(context: ProjectContext) -> Job | None:
    return jobs.find(("evaluate", context))


def start_evaluation(context: ProjectContext, experiment: Experiment, grid: Sequence[RunSettings]) -> Job:
    context.require("manager")

    def run(job: Job) -> list[str]:
        runs = run_grid(
            experiment,
            grid,
            stored_evaluations(context),
            job.cancel,
            lambda *share: job.report(JobProgress(*share)),
        )
        with lease(context.workspace, f"evaluate {context.scope}", job.cancel):
            return [run.recipe.key for run in runs]

    models = [subject for settings in grid for subject in subjects_of(context, settings)]
    about = [*context.subjects, context.subject("pool", context.project.id), *models]
    return jobs.start(("evaluate", context), run, True, about)

"""Evaluating models on a project's documents."""

from collections.abc import Sequence
from dataclasses import replace

from atc_core.actions import jobs
from atc_core.actions.desk import Desk
from atc_core.actions.estimating import estimate
from atc_core.actions.jobs import Job, Share
from atc_core.actions.model_shelf import subjects_of
from atc_core.actions.pooling import current_pool
from atc_core.documents.ballots import Usage
from atc_core.documents.settings import Keys, RunSettings
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.grids import run_grid
from atc_core.models import kind_of
from atc_core.selection.pool import Pool
from atc_core.workspace import listing
from atc_core.workspace.evaluations import StoredEvaluations
from atc_core.workspace.leases import lease
from atc_core.workspace.projects import ADJUDICATED


def stored_evaluations(desk: Desk) -> StoredEvaluations:
    desk.require("manager")
    return StoredEvaluations(desk.workspace, desk.seat)


def has_only_practice(desk: Desk) -> bool:
    with desk.workspace.reading() as db:
        return listing.has_only_practice(db, desk.seat)


def experiment_on(desk: Desk, cross_validated: bool, find_spans: bool, keys: Keys) -> Experiment:
    """The documents to annotate against the pool or, cross-validated, all the user's own among themselves."""
    desk.require("manager")
    with desk.workspace.reading() as db:
        entries = listing.entries(db, desk.seat, "all" if cross_validated else "work")
        ids = [entry.id for entry in entries if not (cross_validated and entry.practice)]
        adjudicated = replace(desk, annotator=ADJUDICATED)
        judged = {entry.id for entry in listing.entries(db, adjudicated.seat, "all")}
        works = desk.load(db, [id_ for id_ in ids if id_ not in judged]) + adjudicated.load(
            db, [id_ for id_ in ids if id_ in judged]
        )
    afresh = [work for work in works if work.stored.mode == "afresh"]
    # One type on every span is there only because brat demands one.
    placeholders = len({c.label for work in afresh for c in work.stored.imported.components}) == 1
    documents = [
        replace(work.draft.as_decided(), components=())
        if work.draft.proposed or (placeholders and work.stored.mode == "afresh" and not work.draft.finished)
        else work.draft.as_decided()
        for work in works
    ]
    pool = Pool() if cross_validated else current_pool(desk).pool
    return Experiment(documents, pool, desk.scheme, cross_validated, find_spans, keys, desk.person.id)


def remote_usage(experiment: Experiment, grid: Sequence[RunSettings]) -> Usage:
    documents = [example.document for example in experiment.gold]
    remote = (settings for settings in grid if kind_of(settings.model).remote)
    return sum((estimate(documents, experiment.ensemble(settings)) for settings in remote), Usage())


def find_evaluation(desk: Desk) -> Job | None:
    return jobs.find(("evaluate", desk))


def start_evaluation(desk: Desk, experiment: Experiment, grid: Sequence[RunSettings]) -> Job:
    desk.require("manager")

    def run(job: Job) -> list[str]:
        runs = run_grid(
            experiment, grid, stored_evaluations(desk), job.cancel, lambda *share: job.report(Share(*share))
        )
        with lease(desk.workspace, f"evaluate {desk.seat}", job.cancel):
            return [run.recipe.key for run in runs]

    models = [subject for settings in grid for subject in subjects_of(desk, settings)]
    about = [*desk.subjects, desk.subject("pool", desk.project.id), *models]
    return jobs.start(("evaluate", desk), run, True, about)

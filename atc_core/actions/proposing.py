"""Proposing spans for a project's plain texts."""

from functools import partial

from atc_core.actions import jobs
from atc_core.actions.blindness import is_blind
from atc_core.actions.desk import Desk, Work
from atc_core.actions.jobs import Job
from atc_core.actions.learning import Learner
from atc_core.actions.pooling import current_pool
from atc_core.models.span_finder import find_spans, prepare_span_finder
from atc_core.workspace import offers, projects
from atc_core.workspace.decisions import set_progress


def _open_to_proposals(work: Work) -> bool:
    """Once the annotator has answered proposed spans, or marked the text alone, they stay as they are."""
    answered = work.decisions and (work.offer.spans or work.draft.accepted or work.draft.components)
    return not (work.stored.imported.components or answered)


def propose(desk: Desk, work: Work, being_read: bool) -> Job | None:
    """The job that finds this text's spans; None if those that it has will do."""
    if not _open_to_proposals(work):
        return None
    with desk.workspace.reading() as db:
        if is_blind(db, desk, work.id):
            return None
        version = projects.pool_version(db, desk.seat)
    learner = Learner(desk, "spans", partial(prepare_span_finder, scheme=desk.scheme))
    ready = learner.ready_pool(version)
    wanted = ready.version if ready else version
    if work.offer.pool and work.offer.pool.serves(wanted, lasting=being_read and bool(work.offer.spans)):
        return None

    def find(job: Job) -> None:
        snapshot = ready or current_pool(desk)
        spans = find_spans(work.draft.text, snapshot.pool, desk.scheme, job.cancel)
        if not ready:
            learner.has_learned(snapshot)
        with desk.workspace.writing() as db:
            if any(map(_open_to_proposals, desk.load(db, [work.id]))):
                offers.save_spans(db, desk.seat, work.id, spans, snapshot.version)
                [now] = desk.load(db, [work.id])
                set_progress(db, desk.seat, work.id, now.draft, len(now.decisions))

    earlier = jobs.find(job_key(desk, work))
    return jobs.start(job_key(desk, work), find, again=not (earlier and earlier.error))


def job_key(desk: Desk, work: Work) -> tuple[object, ...]:
    return "spans", desk, work.id

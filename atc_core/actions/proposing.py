"""Proposing spans for a project's plain texts."""

from functools import partial

from atc_core.actions import jobs
from atc_core.actions.blindness import Exposure, blind_documents
from atc_core.actions.currency import currency, will_do
from atc_core.actions.desk import Desk, Work
from atc_core.actions.jobs import Job
from atc_core.actions.learning import Learner
from atc_core.actions.pooling import current_pool
from atc_core.actions.settling import store_progress
from atc_core.models.span_finder import find_spans, prepare_span_finder
from atc_core.workspace import offers, projects


def _open_to_proposals(work: Work) -> bool:
    """Once the annotator has answered proposed spans, or marked the text alone, they stay as they are."""
    answered = work.decisions and (work.offer.spans or work.draft.accepted or work.draft.components)
    return not (work.stored.imported.components or answered)


def propose(desk: Desk, work: Work, being_read: bool) -> Job | None:
    """The job that finds this text's spans; None if those that it has will do."""
    if not _open_to_proposals(work):
        return None
    with desk.workspace.reading() as db:
        if blind_documents(db, desk, [work.id]):
            return None
        version = projects.pool_version(db, desk.seat)
    learner = Learner(desk, "spans", partial(prepare_span_finder, scheme=desk.scheme))
    ready = learner.ready_pool(version)
    wanted = ready.version if ready else version
    if work.offer.pool and will_do(currency(work.offer.pool, wanted), being_read and bool(work.offer.spans)):
        return None

    def find(job: Job) -> None:
        snapshot = ready or current_pool(desk)
        spans = find_spans(work.draft.text, snapshot.pool, desk.scheme, job.cancel)
        if not ready:
            learner.has_learned(snapshot)
        with desk.workspace.writing() as db:
            if any(map(_open_to_proposals, desk.load(db, [work.id]))):
                offers.save_spans(db, desk.seat, work.id, spans, snapshot.version)
                store_progress(db, desk, *desk.load(db, [work.id]))

    earlier = jobs.find(job_key(desk, work))
    again, about = (
        not (earlier and earlier.failed_on(wanted)),
        [*desk.subjects, desk.subject("document", work.id)],
    )
    return jobs.start(job_key(desk, work), find, again, about, wanted)


def without_unseen_proposals(desk: Desk, work: Work) -> Work:
    """Spans that a model found before Blind was chosen would give its reading of the text away."""
    if not (work.draft.proposed and _open_to_proposals(work)):
        return work
    with desk.workspace.reading() as db:
        if not blind_documents(db, desk, [work.id]) or Exposure(db, desk, work).whole:
            return work
    with desk.workspace.writing() as db:
        if any(map(_open_to_proposals, desk.load(db, [work.id]))):
            offers.clear_spans(db, desk.seat, work.id)
            store_progress(db, desk, *desk.load(db, [work.id]))
    return desk.find(work.id) or work


def job_key(desk: Desk, work: Work) -> tuple[object, ...]:
    return "spans", desk, work.id

"""Proposing spans for a project's plain texts."""

from functools import partial

from atc_core.actions import jobs
from atc_core.actions.blindness import Exposure, blind_documents
from atc_core.actions.context import OpenDocument, ProjectContext
from atc_core.actions.jobs import Job
from atc_core.actions.pooling import current_pool
from atc_core.actions.suggest.currency import currency, will_do
from atc_core.actions.suggest.refitting import Refitter
from atc_core.actions.team.settling import store_progress
from atc_core.models.spans.finder import find_spans, prepare_span_finder
from atc_core.workspace import offers, projects


def _open_to_proposals(opened: OpenDocument) -> bool:
    """Once the annotator has answered proposed spans, or marked the text alone, they stay as they are."""
    answered = opened.decisions and (
        opened.proposal.spans or opened.draft.accepted or opened.draft.components
    )
    return not (opened.stored.imported.components or answered)


def propose(context: ProjectContext, opened: OpenDocument, being_read: bool) -> Job | None:
    """The job that finds this text's spans; None if those that it has will do."""
    if not _open_to_proposals(opened):
        return None
    with context.workspace.reading() as db:
        if blind_documents(db, context, [opened.id]):
            return None
        version = projects.pool_version(db, context.scope)
    refitter = Refitter(context, "spans", partial(prepare_span_finder, scheme=context.scheme))
    ready = refitter.ready_pool(version)
    wanted = ready.version if ready else version
    if opened.proposal.pool and will_do(
        currency(opened.proposal.pool, wanted), being_read and bool(opened.proposal.spans)
    ):
        return None

    def find(job: Job) -> None:
        snapshot = ready or current_pool(context)
        spans = find_spans(opened.draft.text, snapshot.pool, context.scheme, job.cancel)
        if not ready:
            refitter.has_learned(snapshot)
        with context.workspace.writing() as db:
            if any(map(_open_to_proposals, context.load(db, [opened.id]))):
                offers.save_spans(db, context.scope, opened.id, spans, snapshot.version)
                store_progress(db, context, *context.load(db, [opened.id]))

    earlier = jobs.find(job_key(context, opened))
    again, about = (
        not (earlier and earlier.failed_on(wanted)),
        [*context.subjects, context.subject("document", opened.id)],
    )
    return jobs.start(job_key(context, opened), find, again, about, wanted)


def without_unseen_proposals(context: ProjectContext, opened: OpenDocument) -> OpenDocument:
    """Spans that a model found before Blind was chosen would give its reading of the text away."""
    if not (opened.draft.proposed and _open_to_proposals(opened)):
        return opened
    with context.workspace.reading() as db:
        if not blind_documents(db, context, [opened.id]) or Exposure(db, context, opened).whole:
            return opened
    with context.workspace.writing() as db:
        if any(map(_open_to_proposals, context.load(db, [opened.id]))):
            offers.clear_spans(db, context.scope, opened.id)
            store_progress(db, context, *context.load(db, [opened.id]))
    return context.find(opened.id) or opened


def job_key(context: ProjectContext, opened: OpenDocument) -> tuple[object, ...]:
    return "spans", context, opened.id

"""Proposing spans for a project's plain texts."""

from atc_core.actions import Job, OpenDocument, ProjectContext, jobs
from atc_core.actions.blindness import Exposure, blind_documents
from atc_core.actions.pooling import current_pool
from atc_core.actions.suggest.currency import currency, will_do
from atc_core.actions.suggest.refitting import Refitter
from atc_core.actions.team.settling import store_progress
from atc_core.pipeline import Predictor
from atc_core.workspace import projects, proposals


def _open_to_proposals(opened: OpenDocument) -> bool:
    """Whether proposed spans may still change: the text is plain, and nobody has worked on it."""
    draft = opened.draft
    answered = opened.decisions and (opened.proposal.spans or draft.accepted or draft.components)
    return not (opened.stored.imported.components or answered)


def propose(context: ProjectContext, opened: OpenDocument, being_read: bool) -> Job | None:
    """Starts the job that finds this text's spans. None if its spans need no renewal."""
    if not _open_to_proposals(opened):
        return None
    with context.reading() as db:
        if blind_documents(db, context, [opened.id]):
            return None
        version = projects.pool_version(db, context.scope)
    refitter = Refitter(context, "spans")
    ready = refitter.ready_pool(version)
    wanted = ready.version if ready else version
    if opened.proposal.pool and will_do(
        currency(opened.proposal.pool, wanted), being_read and bool(opened.proposal.spans)
    ):
        return None

    def find(job: Job) -> None:
        snapshot = ready or current_pool(context)
        spans = Predictor(snapshot.pool, context.scheme).with_spans(opened.draft.text, job.cancel).spans
        if not ready:
            refitter.has_learned(snapshot)
        with context.writing() as db:
            if any(map(_open_to_proposals, context.load(db, [opened.id]))):
                proposals.save_spans(db, context.scope, opened.id, spans, snapshot.version)
                store_progress(db, context, *context.load(db, [opened.id]))

    earlier = jobs.find(job_key(context, opened))
    again, about = (
        not (earlier and earlier.failed_on(wanted)),
        [*context.subjects, context.subject("document", opened.id)],
    )
    return jobs.start(job_key(context, opened), find, again, about, wanted)


def without_unseen_proposals(context: ProjectContext, opened: OpenDocument) -> OpenDocument:
    """Removes spans that a model found before Blind was chosen, unless they have been shown."""
    if not (opened.draft.proposed and _open_to_proposals(opened)):
        return opened
    with context.reading() as db:
        if not blind_documents(db, context, [opened.id]) or Exposure(db, context, opened).whole:
            return opened
    with context.writing() as db:
        if any(map(_open_to_proposals, context.load(db, [opened.id]))):
            proposals.update_proposal(db, context.scope, opened.id, spans=None)
            store_progress(db, context, *context.load(db, [opened.id]))
    return context.find(opened.id) or opened


def job_key(context: ProjectContext, opened: OpenDocument) -> tuple[object, ...]:
    return "spans", context, opened.id

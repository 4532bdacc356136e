"""Proposing spans for a project's plain texts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from atc_core.actions import Job, OpenDocument, ProjectContext, jobs
from atc_core.actions.blindness import Exposure, blind_documents
from atc_core.actions.pooling import current_pool
from atc_core.actions.suggest.currency import currency, will_do
from atc_core.actions.suggest.refitting import Refitter
from atc_core.actions.team.settling import store_progress
from atc_core.models.spans.finder import SpanFinder
from atc_core.pipeline import Predictor
from atc_core.workspace import projects, proposals


def _open_to_proposals(opened: OpenDocument) -> bool:
    """Whether proposed spans may still change: the text is plain, and nobody has worked on it."""
    draft = opened.draft
    answered = opened.decisions and (opened.proposal.spans or draft.accepted or draft.components)
    return not (opened.stored.imported.components or answered)


@dataclass(frozen=True)
class OwnFinder:
    """A trained model that finds spans by itself. `key` identifies it."""

    key: str
    predictor: Callable[[], Predictor]


def propose(
    context: ProjectContext, opened: OpenDocument, being_read: bool, own: OwnFinder | None = None
) -> Job | None:
    """Starts the job that finds this text's spans, with `own` or `builtin`. None if they need no renewal."""
    if not _open_to_proposals(opened):
        return None
    with context.reading() as db:
        if blind_documents(db, context, [opened.id]):
            return None
        version = projects.pool_version(db, context.scope)
    refitter, proposal, finder = Refitter(context, "spans"), opened.proposal, own.key if own else ""
    ready = None if own else refitter.ready_pool(version)
    made_with = ready.version if ready else version
    state = (
        proposal.pool and proposal.finder == finder and currency(proposal.pool, made_with, uses_pool=not own)
    )
    if state and will_do(state, being_read and bool(proposal.spans)):
        return None

    def find(job: Job) -> None:
        snapshot = ready or current_pool(context)
        predictor = own.predictor() if own else Predictor(snapshot.pool, context.scheme)
        spans = predictor.with_spans(opened.draft.document, job.cancel).spans
        if not (ready or own):
            refitter.has_learned(snapshot)
        with context.writing() as db:
            if any(map(_open_to_proposals, context.load(db, [opened.id]))):
                proposals.save_spans(db, context.scope, opened.id, spans, snapshot.version, finder)
                store_progress(db, context, *context.load(db, [opened.id]))

    wanted = made_with, finder
    earlier = jobs.find(job_key(context, opened))
    again, about = (
        not (earlier and earlier.failed_on(wanted)),
        [*context.subjects, context.subject("document", opened.id)],
    )
    return jobs.start(job_key(context, opened), find, again, about, wanted)


def load_finder(context: ProjectContext, opened: OpenDocument, own: OwnFinder | None) -> Job:
    """Starts a job whose value is a SpanFinder for this text, or None."""

    def load(job: Job) -> SpanFinder | None:
        if own and own.key == opened.proposal.finder:
            predictor = own.predictor()
        else:
            ready = Refitter(context, "spans").ready_pool(context.read(projects.pool_version))
            predictor = Predictor((ready or current_pool(context)).pool, context.scheme)
        return predictor.model.span_finder(plain, predictor.pool, job.cancel)

    plain = replace(opened.draft.document, spans=())
    about = [*context.subjects, context.subject("document", opened.id)]
    return jobs.start(("span finder", context, opened.id, plain.layout_key), load, True, about)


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

"""Getting votes on all unfinished documents in one background job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from atc_core.actions import Job, OpenDocument, jobs
from atc_core.actions.pooling import pool_size
from atc_core.actions.suggest.chores import Chore
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents import Usage
from atc_core.pipeline.predictor import PATIENCE
from atc_core.support import AtcError, Cancelled
from atc_core.workspace import listing, projects
from atc_core.workspace.rows import batches
from atc_core.workspace.runs import load_runs


@dataclass(frozen=True)
class Progress:
    total: int
    done: int = 0
    failures: tuple[str, ...] = ()
    usage: Usage = Usage()


def _without_votes(suggester: Suggester) -> Iterator[OpenDocument]:
    """The unfinished documents that lack current votes."""
    context = suggester.context
    with context.reading() as db:
        now = projects.pool_version(db, context.scope)
        for ids in batches([entry.id for entry in listing.entries(db, context.scope, "unfinished")]):
            runs = load_runs(db, context.scope, ids, suggester.key)
            for opened in context.load(db, ids):
                run = runs.get(opened.id)
                voted = (
                    run.result.by_question
                    if run and suggester.will_do(run, opened, now, opened.proposal.opened)
                    else {}
                )
                unsearched = not (opened.draft.components or opened.proposal.pool or opened.decisions)
                if unsearched or any(asked not in voted for asked in opened.draft.document.questions):
                    yield opened


def plan_batch(suggester: Suggester) -> tuple[int, Usage]:
    """How many documents a batch would vote on, and what a remote model would be sent."""
    documents = []
    for opened in list(_without_votes(suggester)):
        # What is sent depends on the spans, and finding them costs nothing.
        if suggester.model.is_remote() and (finding := suggester.propose(opened, being_read=False)):
            finding.done.wait()
            opened = suggester.context.find(opened.id) or opened
        documents.append(opened.draft.document)
    return len(documents), suggester.predictor().estimate(documents)


def find_batch(suggester: Suggester) -> Job | None:
    return jobs.find(("batch", suggester.context))


def rank_in_background(suggester: Suggester) -> None:
    """Has a quick model vote on all documents, so that the queue can order them by doubt."""
    if suggester.model.is_quick():
        with suggester.context.reading() as db:
            documents = listing.totals(db, suggester.context.scope, "queue").documents
            edition = projects.pool_version(db, suggester.context.scope).edition
        if pool_size(suggester.context).total:
            chore, basis = (
                Chore(suggester.context, "Ordering the documents by doubt"),
                (suggester.key, documents, edition),
            )
            if (earlier := jobs.find(chore)) and earlier.basis != basis:
                jobs.forget(chore)
            chore.start(partial(_run, suggester), basis, about=suggester.subjects)


def start_batch(suggester: Suggester) -> Job:
    suggester.context.require("manager" if suggester.model.sends_text() else "annotator")
    return jobs.start(("batch", suggester.context), partial(_run, suggester), True, suggester.subjects)


def _run(suggester: Suggester, batch: Job) -> Progress:
    suggester.update_doubts()
    names = {opened.id: opened.name for opened in _without_votes(suggester)}
    progress, failed_in_a_row = Progress(len(names)), 0
    for document_id, name in names.items():
        batch.report(progress)
        job = _vote_on(document_id, suggester, batch)
        usage = progress.usage + Usage.of(job.value.ballots if job and job.value else ())
        if batch.cancel.is_set():
            batch.report(replace(progress, usage=usage))
            raise Cancelled
        if not job or (job.error and not suggester.context.find(document_id)):
            progress = replace(progress, total=progress.total - 1, usage=usage)
            continue
        cause = job.error or ("" if all(job.value.suggestions) else " ".join(job.value.reasons[:1]))
        failures = (f"{name}: {cause}",) if cause else ()
        progress = Progress(progress.total, progress.done + 1, progress.failures + failures, usage)
        failed_in_a_row = failed_in_a_row + 1 if cause else 0
        if failed_in_a_row == PATIENCE:
            batch.report(progress)
            raise AtcError(f"Stopped, since {PATIENCE} documents in a row got no votes.")
    return progress


def _vote_on(document_id: int, suggester: Suggester, batch: Job) -> Job | None:
    """Votes on the document as it is now, and returns the ended job. None if it has been deleted."""
    opened = suggester.context.find(document_id)
    if opened and (finding := suggester.propose(opened, being_read=False)):
        if _await(finding, batch).error:
            return finding
        opened = suggester.context.find(document_id)
    return _await(suggester.start(opened), batch) if opened and not batch.cancel.is_set() else None


def _await(job: Job, batch: Job) -> Job:
    while not job.done.wait(0.1):
        if batch.cancel.is_set():
            job.cancel.set()
    return job

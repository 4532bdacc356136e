"""Getting votes on all unfinished documents in one background job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from atc_core.actions import jobs
from atc_core.actions.desk import Work
from atc_core.actions.estimating import estimate
from atc_core.actions.jobs import Job
from atc_core.actions.pooling import current_pool
from atc_core.actions.suggesting import Suggester
from atc_core.documents.ballots import Usage
from atc_core.errors import AtcError, Cancelled
from atc_core.workspace import listing
from atc_core.workspace.documents import batches
from atc_core.workspace.runs import load_runs

# So many documents in a row with no vote mean that something is wrong with all of them.
_PATIENCE = 3


@dataclass(frozen=True)
class Progress:
    total: int
    done: int = 0
    failures: tuple[str, ...] = ()
    usage: Usage = Usage()


def _without_votes(suggester: Suggester) -> Iterator[Work]:
    """A stopped batch resumes because it starts from these."""
    desk = suggester.desk
    with desk.workspace.reading() as db:
        for ids in batches([entry.id for entry in listing.entries(db, desk.seat, "unfinished")]):
            runs = load_runs(db, desk.seat, ids, suggester.key)
            for work in desk.load(db, ids):
                voted = runs[work.id].result.by_span if work.id in runs else {}
                if any(component.span not in voted for component in work.draft.components.values()):
                    yield work


def plan_batch(suggester: Suggester) -> tuple[int, Usage]:
    """How many documents it would take up, and what a remote model would be sent."""
    documents = [work.draft.as_decided().document for work in _without_votes(suggester)]
    return len(documents), estimate(documents, suggester.ensemble(current_pool(suggester.desk)))


def find_batch(suggester: Suggester) -> Job | None:
    return jobs.find(("batch", suggester.desk))


def start_batch(suggester: Suggester) -> Job:
    def run(batch: Job) -> Progress:
        works = list(_without_votes(suggester))
        progress, failed_in_a_row = Progress(len(works)), 0
        for work in works:
            batch.report(progress)
            job = suggester.start(work)
            while not job.done.wait(0.1):
                if batch.cancel.is_set():
                    job.cancel.set()
            usage = progress.usage + Usage.of(job.value.ballots if job.value else ())
            if batch.cancel.is_set():
                batch.report(replace(progress, usage=usage))
                raise Cancelled
            cause = job.error or ("" if all(job.value.suggestions) else " ".join(job.value.reasons[:1]))
            failures = (f"{work.stored.imported.name}: {cause}",) if cause else ()
            progress = Progress(progress.total, progress.done + 1, progress.failures + failures, usage)
            failed_in_a_row = failed_in_a_row + 1 if cause else 0
            if failed_in_a_row == _PATIENCE:
                batch.report(progress)
                raise AtcError(f"Stopped, since {_PATIENCE} documents in a row got no votes.")
        return progress

    return jobs.start(("batch", suggester.desk), run, again=True)

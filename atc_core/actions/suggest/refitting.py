"""Refits in the background, and uses the previous model until the new one is ready."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from atc_core.actions import Job, ProjectContext, jobs
from atc_core.actions.pooling import PoolSnapshot, current_pool
from atc_core.actions.suggest.chores import Chore
from atc_core.documents import RunSettings
from atc_core.pipeline import Predictor
from atc_core.support import Cancelled
from atc_core.workspace import PoolVersion


@dataclass(frozen=True)
class Refitter:
    context: ProjectContext
    name: str
    # None stands for the span finder.
    settings: RunSettings | None = field(default=None, compare=False)

    def ready_pool(self, now: PoolVersion) -> PoolSnapshot | None:
        """The latest pool that is fitted. Starts a refit if the pool has grown since."""
        learned = _learned.get(self)
        if not learned or learned.version.edition != now.edition:
            return None
        if learned.version != now:
            chore = Chore(self.context, "Learning from the documents that you finished", self.name)
            refit = jobs.find(chore)
            chore.start(self._refit, now, again=not (refit and refit.failed_on(now)))
        # With nothing learned there is nothing to go on with.
        return learned if learned.pool else None

    def has_learned(self, snapshot: PoolSnapshot) -> None:
        _learned[self] = snapshot
        refits[self.context] += 1

    def _refit(self, job: Job) -> None:
        with _refitting:
            if job.cancel.is_set():
                raise Cancelled
            started, snapshot = time.monotonic(), current_pool(self.context)
            predictor = Predictor(
                snapshot.pool, self.context.scheme, self.settings, links=self.context.suggests_links()
            )
            predictor.prepare(spans=not self.settings)
            self.has_learned(snapshot)
            if self.context.in_team:
                time.sleep(_TEAM_REST * (time.monotonic() - started))


_learned: dict[Refitter, PoolSnapshot] = {}
# One at a time, with a rest after each, so that a team's refits leave the processors to its annotators.
_TEAM_REST = 3
_refitting = threading.Lock()
# How often a context's models have changed.
refits: Counter[ProjectContext] = Counter()

"""The default model: a committee of sequence models, each fitted on its own resample of the pool."""

import threading
from collections.abc import Iterator

from atc_core.documents.ballots import Ballot
from atc_core.models.base import Model, Task
from atc_core.models.committee.members import Member
from atc_core.models.fitting import fitted
from atc_core.selection.pool import Pool


class Committee(Model):
    """Each round is one member's vote. It reads no prompt and no demonstrations."""

    def prepare(self, pool: Pool) -> None:
        if pool:
            members = [self._member(pool, number) for number in range(1, self.settings.n + 1)]
            list(fitted(members, cancel=threading.Event()))

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        members = [self._member(task.pool, round_.number) for round_ in task.rounds]
        for index, voter in fitted(members, cancel):
            yield Ballot(members[index].number, tuple(map(self.by_kin, voter.votes(task.document))))

    def _member(self, pool: Pool, number: int) -> Member:
        return Member(self.scheme, pool, self.settings.seed, number)

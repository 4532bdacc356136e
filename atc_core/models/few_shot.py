"""Selection and voting with no LLM: each round learns from its own demonstrations and nothing else."""

import threading
from collections.abc import Iterator

from atc_core.documents.ballots import Ballot, Vote
from atc_core.models.base import Model, Task
from atc_core.models.ridge import probabilities
from atc_core.selection.rounds import Round


class FewShot(Model):
    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        for round_ in task.rounds:
            if cancel.is_set():
                return
            yield Ballot(round_.number, self._votes(task, round_), round_.ranks)

    def _votes(self, task: Task, round_: Round) -> tuple[Vote, ...]:
        if not round_.examples:
            cause = "k is 0" if self.settings.k == 0 else "the pool has no other document"
            abstention = Vote(None, reason=f"The few-shot learner has nothing to learn from: {cause}.")
            return (abstention,) * len(task.document.spans)
        rows = probabilities(round_.examples, self.scheme, task.document).round(6).tolist()
        return tuple(Vote.most_probable(dict(zip(self.scheme.names, row, strict=True))) for row in rows)

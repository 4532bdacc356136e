"""Selection and voting with no LLM: each round learns from its own demonstrations and nothing else."""

import threading
from collections.abc import Iterator

from atc_core.documents.ballots import Ballot, Vote
from atc_core.models.base import Model, Task
from atc_core.models.crf import Crf, Recipe, fit
from atc_core.models.features import Emphasis
from atc_core.selection.rounds import Round

# A few documents teach where labels stand and what introduces them, but little about the words inside spans.
RECIPE = Recipe(Emphasis(place=1, size=0.3, overlap=0.5, context=0.8, content=0.3), l2=0.05, iterations=20)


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
        return Crf(fit(round_.examples, self.scheme, RECIPE), self.scheme, RECIPE).votes(task.document)

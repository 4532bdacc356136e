"""Selection and voting with no LLM: each round learns from its own demonstrations and nothing else."""

import threading
from collections.abc import Iterator

from atc_core.documents import Ballot, Vote
from atc_core.models.base import Model, Task
from atc_core.models.few_shot.ridge import probabilities
from atc_core.models.links.learner import LinkModel
from atc_core.models.links.members import ballots_of
from atc_core.models.links.scores import LinkBallots
from atc_core.models.links.teaching import Conventions
from atc_core.selection import Pool, Round
from atc_core.selection.pool import one_sided


class FewShot(Model):
    votes_note = "Each round is a small learner fitted on that round’s examples alone."
    prompt_note = (
        "The few-shot learner is fitted on these examples. It reads no prompt: that is what an LLM would get."
    )

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        for round_ in task.rounds:
            if cancel.is_set():
                return
            yield Ballot(round_.number, self._votes(task, round_), round_.ranks)

    def prepare_links(self, pool: Pool) -> None:
        """Does nothing: each round is fitted when it is asked."""

    def score_links(self, task: Task, pool: Pool, cancel: threading.Event) -> LinkBallots:
        if not task.rounds:
            return super().score_links(task, pool, cancel)
        shown = {example.whole_key: example for round_ in task.rounds for example in round_.examples}
        usual = Conventions.of([shown[key] for key in sorted(shown)], self.scheme)
        models = [LinkModel.fit(round_.examples, self.scheme, usual) for round_ in task.rounds]
        return ballots_of(models, task.document, joint=True)

    def _votes(self, task: Task, round_: Round) -> tuple[Vote, ...]:
        if cause := self._nothing_to_learn(round_):
            abstention = Vote(None, reason=f"The few-shot learner has nothing to learn from: {cause}.")
            return (abstention,) * len(task.document.spans)
        rows = probabilities(round_.examples, self.scheme, task.document).round(6).tolist()
        return tuple(Vote.most_probable(dict(zip(self.scheme.names, row, strict=True))) for row in rows)

    def _nothing_to_learn(self, round_: Round) -> str:
        if not round_.examples:
            return "k is 0" if self.settings.k == 0 else "the pool has no other document"
        reason = one_sided(round_.examples, self.scheme)
        return reason and f"in its examples, {reason}"

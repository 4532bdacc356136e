"""The default model: a committee of sequence models, each fitted on its own resample of the pool."""

import threading
from collections.abc import Iterator

from atc_core.documents import Ballot, Document
from atc_core.models.base import Model, Task, by_kin
from atc_core.models.committee.members import Member
from atc_core.models.fitting import fitted
from atc_core.models.links.members import ballots_of, link_committee
from atc_core.models.links.scores import LinkBallots
from atc_core.selection import Pool, Round
from atc_core.selection.pool import one_sided
from atc_core.support import AtcError


class Committee(Model):
    """Each round is one member's vote. It reads no prompt and no demonstrations."""

    votes_note = (
        "Each member learned from its own resample of the pool. None reads a prompt or demonstrations."
    )
    settings_note = "It reads no prompt. Apart from n, these settings only drive the Prompt tab’s preview."

    def uses_demonstrations(self) -> bool:
        return False

    def settings_read(self) -> dict[str, object]:
        return self.settings.model_dump(include={"model", "n", "seed"})

    def describe_progress(self, done: int | None, rounds: int) -> str:
        return "Learning from the pool. You can start labelling meanwhile."

    def plan(self, document: Document, pool: Pool) -> Task:
        if not (training_set := pool.training_set_for(document)):
            raise AtcError("The pool has no other document to learn from. Add labelled documents to it.")
        if reason := one_sided(training_set.examples, self.scheme):
            raise AtcError(
                f"The model cannot learn to choose: in the pool, {reason}. Add documents with other labels."
            )
        if len(training_set) == 1 < self.settings.n:
            return Task(
                document,
                training_set,
                (Round(1),),
                remark="One vote only: there is one document to learn from.",
            )
        return Task(document, training_set, tuple(Round(number + 1) for number in range(self.settings.n)))

    def prepare(self, pool: Pool) -> None:
        if pool:
            members = [self._member(pool, number) for number in range(1, self.settings.n + 1)]
            list(fitted(members, cancel=threading.Event()))

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        members = [self._member(task.pool, round_.number) for round_ in task.rounds]
        for index, voter in fitted(members, cancel):
            yield Ballot(
                members[index].number, tuple(by_kin(v, self.scheme) for v in voter.votes(task.document))
            )

    def prepare_links(self, pool: Pool) -> None:
        link_committee(pool, self.scheme, self.settings.seed, self.settings.n, threading.Event())

    def score_links(self, task: Task, pool: Pool, cancel: threading.Event) -> LinkBallots:
        training_set = pool.training_set_for(task.document)
        size = self.settings.n if len(training_set) > 1 else 1
        members = link_committee(training_set, self.scheme, self.settings.seed, size, cancel)
        return ballots_of(members, task.document, joint=True)

    def _member(self, pool: Pool, number: int) -> Member:
        return Member(self.scheme, pool, self.settings.seed, number)

"""Running a document's rounds through a model, and tallying the ballots."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from atc_core.documents.ballots import Ballot, Suggestion, Vote
from atc_core.documents.document import Document, Example, Span
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import Keys, RunSettings
from atc_core.models import create_model, kind_of
from atc_core.models.base import Task
from atc_core.models.finetuned.manifest import ModelManifest, read_manifest
from atc_core.models.turns import LOCAL_MODELS
from atc_core.prompting.prompts import Prompt, build_prompts
from atc_core.selection.pool import Pool, one_sided
from atc_core.selection.rounds import Neighbour, Round, draw_rounds, find_neighbours, selector_named
from atc_core.selection.selectors import Query
from atc_core.support.errors import AtcError, Cancelled


def tally(votes: Sequence[Vote]) -> Suggestion | None:
    """The label with most votes. A tie goes to the more probable label, then to the earliest round's.

    Confidence is the label's mean probability. A vote without probabilities counts as certain, and an
    abstention as no support.
    """
    counts = Counter(vote.label for vote in votes if vote.label)
    if not counts:
        return None

    def confidence(label: str) -> float:
        support = sum(v.probabilities.get(label, 0) if v.probabilities else v.label == label for v in votes)
        return round(support / len(votes), 6)

    most = max(counts.values())
    leaders = [label for label, count in counts.items() if count == most]
    winner = max(leaders, key=confidence)
    return Suggestion(winner, dict(counts), confidence(winner), tie=len(leaders) > 1)


@dataclass(frozen=True, slots=True)
class NeighbourRecord:
    """A neighbour without its text; `key` finds it in the pool."""

    name: str
    key: str
    similarity: float
    fingerprint: str = ""


@dataclass(frozen=True)
class Result:
    """The ballots so far on one document, in round order."""

    spans: tuple[Span, ...]
    rounds: tuple[tuple[int, ...], ...]
    neighbours: tuple[NeighbourRecord, ...] = ()
    ballots: tuple[Ballot, ...] = ()
    remark: str = ""

    @cached_property
    def suggestions(self) -> tuple[Suggestion | None, ...]:
        return tuple(tally([ballot.votes[i] for ballot in self.ballots]) for i in range(len(self.spans)))

    @cached_property
    def by_span(self) -> dict[Span, Suggestion]:
        return {span: found for span, found in zip(self.spans, self.suggestions, strict=True) if found}

    @property
    def reasons(self) -> list[str]:
        """Why rounds abstained, each reason once."""
        return list(
            dict.fromkeys(vote.reason for ballot in self.ballots for vote in ballot.votes if vote.reason)
        )

    @property
    def lacks_replies(self) -> bool:
        """Whether an LLM's round abstained because a request failed, not because of what was replied."""
        return any(
            not all(vote.label for vote in ballot.votes)
            and not (
                ballot.exchanges
                and all(exchange.reply or exchange.prompt_tokens for exchange in ballot.exchanges)
            )
            for ballot in self.ballots
        )

    def with_ballot(self, ballot: Ballot) -> "Result":
        by_round = {earlier.round: earlier for earlier in self.ballots} | {ballot.round: ballot}
        return replace(self, ballots=tuple(by_round[number] for number in sorted(by_round)))


class Predictor:
    """A model, a pool and settings: everything needed to vote on documents."""

    def __init__(
        self,
        pool: Pool,
        scheme: LabelScheme,
        settings: RunSettings,
        keys: Keys | None = None,
        owner: str = "",
    ) -> None:
        selector_named(settings.selector)
        self.pool = pool
        self.scheme = scheme
        self.settings = settings
        self.keys = keys or {}
        # Whose turn it takes at a local model.
        self.owner = owner
        self.kind = kind_of(settings.model)
        self.model = create_model(scheme, settings, self.keys.get(settings.server, ""))

    def has_seen(self, document: Document) -> bool:
        """A pool can leave a document out, but a fine-tuned model cannot forget one."""
        return self.kind.trained and self._manifest.saw(document)

    @cached_property
    def _manifest(self) -> ModelManifest:
        return read_manifest(Path(self.settings.model).expanduser())

    def draw(self, document: Document) -> tuple[Task, Result]:
        """The rounds of demonstrations that an LLM gets for `document`, and their still empty result."""
        neighbours = find_neighbours(Query(document, self.scheme, self.settings, self.keys), self.pool)
        rounds, remark = draw_rounds(document, neighbours, self.settings), ""
        if self.kind.deterministic and len({round_.ranks for round_ in rounds}) == 1 < len(rounds):
            rounds = rounds[:1]
            remark = (
                "One vote only: every round would get the same examples, so this model would only repeat "
                "itself."
            )
        task = Task(document, self.pool.without(document), tuple(rounds))
        return task, _empty_result(task, neighbours, remark)

    def plan(self, document: Document) -> tuple[Task, Result]:
        if self.kind.reads != "pool":
            return self.draw(document)
        if self.kind.trained:
            task = Task(document, Pool(), (Round(1),))
            return task, _empty_result(task, [], "One vote only: a trained model would only repeat itself.")
        training_set = self.pool.training_set_for(document)
        if not training_set:
            raise AtcError("The pool has no other document to learn from. Add labelled documents to it.")
        if reason := one_sided(training_set.examples, self.scheme):
            raise AtcError(
                f"The model cannot learn to choose: in the pool, {reason}. Add documents with other labels."
            )
        alone = len(training_set) == 1 < self.settings.n
        members = tuple(Round(number + 1) for number in range(1 if alone else self.settings.n))
        task = Task(document, training_set, members)
        return task, _empty_result(
            task, [], "One vote only: there is one document to learn from." if alone else ""
        )

    def vote(
        self,
        document: Document,
        cancel: threading.Event | None = None,
        on_progress: Callable[[Result], None] = lambda _: None,
    ) -> Result:
        if not document.spans:
            return Result((), ())
        return self.run(*self.plan(document), cancel, on_progress)

    def plan_by_hand(self, document: Document, rounds: Sequence[Sequence[Example]]) -> tuple[Task, Result]:
        """Rounds with just these demonstrations."""
        planned = tuple(
            Round(
                number,
                tuple(Neighbour(rank, e, 0) for rank, e in enumerate(Pool.admitted(examples, document), 1)),
            )
            for number, examples in enumerate(rounds, 1)
        )
        task = Task(document, self.pool.without(document), planned)
        return task, _empty_result(task, [], "")

    def prompts(self, task: Task) -> list[list[Prompt]]:
        """For each round, what an LLM gets."""
        counts = task.pool.label_counts
        return [
            build_prompts(task.document, r.examples, counts, self.scheme, self.settings) for r in task.rounds
        ]

    def run(
        self,
        task: Task,
        result: Result,
        cancel: threading.Event | None = None,
        on_progress: Callable[[Result], None] = lambda _: None,
    ) -> Result:
        cancel = cancel or threading.Event()
        on_progress(result)
        with LOCAL_MODELS.turn(self.owner, cancel) if self.kind.takes_the_machine else nullcontext():
            for ballot in self.model.vote(task, cancel):
                result = result.with_ballot(ballot)
                on_progress(result)
        if len(result.ballots) < len(task.rounds) and cancel.is_set():
            raise Cancelled
        return result


def _empty_result(task: Task, neighbours: list[Neighbour], remark: str) -> Result:
    records = tuple(
        NeighbourRecord(n.example.name, n.example.key, n.similarity, n.example.document.fingerprint)
        for n in neighbours
    )
    return Result(task.document.spans, tuple(round_.ranks for round_ in task.rounds), records, remark=remark)

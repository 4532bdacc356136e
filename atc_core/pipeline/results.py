"""The ballots on a document, and their tally."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from atc_core.documents import Ballot, Document, Question, Span, Suggestion, Vote
from atc_core.models.base import Task
from atc_core.models.links.scores import LinkBallots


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
    """The ballots so far on one document, in round order. Each has one vote for each span's label."""

    questions: tuple[Question[Span], ...]
    rounds: tuple[tuple[int, ...], ...]
    neighbours: tuple[NeighbourRecord, ...] = ()
    ballots: tuple[Ballot, ...] = ()
    remark: str = ""
    # What a link's votes are depends on the labels, so `advise` casts them from these. None if not asked for.
    links: LinkBallots | None = None
    # The `layout_key` of the document that was voted on.
    layout: str = ""

    @classmethod
    def awaiting(cls, task: Task) -> Result:
        """The result with no ballot yet."""
        neighbours = tuple(
            NeighbourRecord(n.example.name, n.example.key, n.similarity, n.example.document.fingerprint)
            for n in task.neighbours
        )
        ranks = tuple(round_.ranks for round_ in task.rounds)
        return cls(
            task.document.questions, ranks, neighbours, remark=task.remark, layout=task.document.layout_key
        )

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(question.component for question in self.questions if question.kind == "label")

    def covers(self, document: Document) -> bool:
        """Whether it is about each of the document's spans, in its present layout."""
        return self.layout == document.layout_key and set(document.questions) <= set(self.questions)

    @cached_property
    def suggestions(self) -> tuple[Suggestion | None, ...]:
        """A suggestion for each question, or None where every round abstained."""
        return tuple(tally([ballot.votes[i] for ballot in self.ballots]) for i in range(len(self.questions)))

    @cached_property
    def by_question(self) -> dict[Question[Span], Suggestion]:
        return {asked: found for asked, found in zip(self.questions, self.suggestions, strict=True) if found}

    @property
    def doubt(self) -> float | None:
        """One minus the mean confidence."""
        confidences = [found.confidence for found in self.by_question.values()]
        return 1 - fmean(confidences) if confidences else None

    @property
    def reasons(self) -> list[str]:
        """Why rounds abstained, each reason once."""
        return list(dict.fromkeys(vote.reason for each in self.ballots for vote in each.votes if vote.reason))

    def with_ballot(self, ballot: Ballot) -> Result:
        by_round = {earlier.round: earlier for earlier in self.ballots} | {ballot.round: ballot}
        return replace(self, ballots=tuple(by_round[number] for number in sorted(by_round)))

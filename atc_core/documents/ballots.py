"""What models answer, and what their answers add up to."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace

from atc_core.documents.questions import Question, retargeted
from atc_core.support import counted

SURE_ENOUGH = 0.7


@dataclass(frozen=True, slots=True)
class Vote:
    """An answer to one question or, with none, the reason for abstaining."""

    label: str | None
    probabilities: dict[str, float] | None = None
    reason: str = ""

    @classmethod
    def most_probable(cls, probabilities: dict[str, float]) -> Vote:
        return cls(max(probabilities, key=probabilities.__getitem__), probabilities)


@dataclass(frozen=True, slots=True)
class Exchange:
    """A prompt and its raw reply. Token counts are those that the model or its server reported."""

    prompt: str
    reply: str
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cached: bool = False


@dataclass(frozen=True, slots=True)
class Ballot:
    """One round's votes. `round` and the ranks in `demonstrations` count from 1."""

    round: int
    votes: tuple[Vote, ...]
    demonstrations: tuple[int, ...] = ()
    exchanges: tuple[Exchange, ...] = ()

    @property
    def is_whole(self) -> bool:
        return all(vote.label for vote in self.votes)


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The tally on one question. For a link, `label` is its answer: a value, or a type with a target."""

    label: str
    votes: dict[str, int]
    confidence: float
    tie: bool = False

    def casts_doubt_on(self, shown: str | None) -> bool:
        """Whether the votes are split, the model is unsure, or it would give another answer."""
        return len(self.votes) > 1 or self.confidence < SURE_ENOUGH or self.label != shown

    def with_targets(self, names: Mapping[str, str]) -> Suggestion | None:
        """A copy with other names for a relation's targets. Answers about a nameless one are left out."""
        label = retargeted(self.label, names)
        votes = {new: count for answer, count in self.votes.items() if (new := retargeted(answer, names))}
        return replace(self, label=label, votes=votes) if label else None


# By questions that name components by their keys.
Suggestions = Mapping[Question[str], Suggestion]


@dataclass(frozen=True, slots=True)
class Price:
    """The price of a million tokens, in any one currency."""

    prompt: float = 0
    reply: float = 0


@dataclass(frozen=True, slots=True)
class Usage:
    requests: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @classmethod
    def of(cls, ballots: Iterable[Ballot]) -> Usage:
        """The usage of these ballots. Replies from the cache are not counted."""
        sent = [exchange for ballot in ballots for exchange in ballot.exchanges if not exchange.cached]
        return cls(len(sent), sum(e.prompt_tokens for e in sent), sum(e.reply_tokens for e in sent))

    def __add__(self, other: Usage) -> Usage:
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def describe(self, price: Price) -> str:
        cost = (self.prompt_tokens * price.prompt + self.reply_tokens * price.reply) / 1e6
        text = (
            f"{counted(self.requests, 'request')}, {self.prompt_tokens:,} tokens in and "
            f"{self.reply_tokens:,} out"
        )
        return (
            f"{text}, costing {cost:,.{2 if cost >= 0.1 else 4}f} at your price" if price != Price() else text
        )

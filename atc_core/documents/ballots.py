"""What models answer, and what their answers add up to."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Vote:
    """A label for one span or, with no label, the reason for abstaining."""

    label: str | None
    probabilities: dict[str, float] | None = None
    reason: str = ""

    @classmethod
    def most_probable(cls, probabilities: dict[str, float]) -> "Vote":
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
    """One round, counted from 1. `demonstrations` are ranks among the neighbours, also from 1."""

    round: int
    votes: tuple[Vote, ...]
    demonstrations: tuple[int, ...] = ()
    exchanges: tuple[Exchange, ...] = ()


@dataclass(frozen=True, slots=True)
class Suggestion:
    label: str
    votes: dict[str, int]
    confidence: float
    tie: bool = False

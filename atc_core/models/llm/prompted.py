"""What every model that reads prompts shares: the prompts, the reply cache, and ballots from answers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from atc_core.clients.cache import DiskCache
from atc_core.documents.ballots import Ballot, Exchange, Vote
from atc_core.documents.document import digest
from atc_core.models.base import Model, Task
from atc_core.prompting.prompts import Prompt, build_prompts, estimate_tokens
from atc_core.prompting.replies import abstentions
from atc_core.selection.rounds import Round

REPLY_TOKENS_PER_COMPONENT = 10


@dataclass(frozen=True, slots=True)
class Answer:
    """A vote for each span that one prompt asks about. A prompt that was never sent has no exchange."""

    votes: tuple[Vote, ...]
    exchange: Exchange | None = None

    @classmethod
    def abstaining(cls, prompt: Prompt, reason: str, exchange: Exchange | None = None) -> "Answer":
        return cls(abstentions(prompt.asks, reason), exchange)


_ANSWER = TypeAdapter(Answer)


class PromptedModel(Model):
    def prompts_for(self, task: Task, round_: Round) -> list[Prompt]:
        return build_prompts(
            task.document, round_.examples, task.pool.label_counts, self.scheme, self.settings
        )


class ReplyCache:
    """`source` is all that decides a reply besides the prompt and the round: server, model, parameters."""

    def __init__(self, *source: object) -> None:
        self._source = source
        self._files = DiskCache("replies")

    def get(self, prompt: Prompt, round_number: int) -> Answer | None:
        with suppress(ValidationError):
            answer = _ANSWER.validate_json(self._files.get(self._key(prompt, round_number)) or b"")
            if answer.exchange:
                return replace(answer, exchange=replace(answer.exchange, prompt=prompt.text, cached=True))
        return None

    def put(self, prompt: Prompt, round_number: int, answer: Answer) -> None:
        """Keeps only a usable answer, so that the next run asks again where this one failed."""
        if answer.exchange and all(vote.label for vote in answer.votes):
            # The prompt is a hundred times the size of the reply, and whoever looks it up has it.
            small = replace(answer, exchange=replace(answer.exchange, prompt=""))
            self._files.put(self._key(prompt, round_number), _ANSWER.dump_json(small))

    def _key(self, prompt: Prompt, round_number: int) -> str:
        return digest(self._source, prompt.text, prompt.asks, round_number)


def assemble_ballot(round_: Round, answers: Sequence[Answer]) -> Ballot:
    """`answers` are in the order of the round's prompts."""
    votes = tuple(vote for answer in answers for vote in answer.votes)
    return Ballot(round_.number, votes, round_.ranks, tuple(a.exchange for a in answers if a.exchange))


def which_k_fits(
    prompts: Sequence[Prompt], context: int, count_tokens: Callable[[str], float] = estimate_tokens
) -> str:
    """What to do about `prompts` that overflow `context` tokens (0 if unknown).

    Give it those of all rounds: it reckons with their longest demonstration, so that any draw fits.
    """
    holds = f" of about {context:,} tokens" if context else ""
    problem = f"The prompt is longer than the model's context{holds}."
    longer = "give the model a longer context"
    bare = replace(prompts[0], demonstrations=())
    room = context - count_tokens(bare.text) - REPLY_TOKENS_PER_COMPONENT * len(bare.asks)
    drawn = len(prompts[0].demonstrations)
    if not drawn or (context and room < 0):
        return f"{problem} Even k = 0 does not fit: leave out the full text, shorten the text, or {longer}."
    if not context:
        return f"{problem} Try k = {drawn // 2}, or {longer}."
    longest = max(map(count_tokens, {shown for prompt in prompts for shown in prompt.demonstrations}))
    return f"{problem} k = {min(drawn - 1, int(room // max(longest, 1)))} fits: lower k, or {longer}."

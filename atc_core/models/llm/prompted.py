"""What every model that reads prompts shares: the prompts, the reply cache, and ballots from answers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from atc_core.clients.cache import DiskCache
from atc_core.documents import Ballot, Document, Usage, Vote, digest
from atc_core.documents.ballots import Exchange
from atc_core.models.base import Model, Task
from atc_core.prompting.prompts import Prompt, build_prompts, estimate_tokens, template_folder
from atc_core.prompting.replies import abstentions
from atc_core.selection import Pool, Round

REPLY_TOKENS_PER_COMPONENT = 10
# Assembling every prompt of a large batch would take seconds, and tell no more.
_ESTIMATED_FROM = 12


@dataclass(frozen=True, slots=True)
class Answer:
    """A vote for each span that one prompt asks about. A prompt that was never sent has no exchange."""

    votes: tuple[Vote, ...]
    exchange: Exchange | None = None

    @classmethod
    def abstaining(cls, prompt: Prompt, reason: str, exchange: Exchange | None = None) -> Answer:
        return cls(abstentions(prompt.asks, reason), exchange)


_ANSWER = TypeAdapter(Answer)


class PromptedModel(Model):
    votes_note = prompt_note = ""
    documents_ahead = 3

    @property
    def target(self) -> str:
        """What follows the colon in `openai:ID`."""
        return self.settings.model.partition(":")[2]

    def reads_prompts(self) -> bool:
        return True

    def is_quick(self) -> bool:
        return False

    def settings_read(self) -> dict[str, object]:
        return self.settings.model_dump()

    def sources(self) -> dict[str, str]:
        templates = sorted(template_folder().glob("*.j2"))
        return {path.name: path.read_text("utf-8-sig", errors="replace") for path in templates}

    def lacks_replies(self, ballots: Sequence[Ballot]) -> bool:
        incomplete = (ballot.exchanges for ballot in ballots if not ballot.is_whole)
        return not all(sent and all(each.reply or each.prompt_tokens for each in sent) for sent in incomplete)

    def prompts_for(self, task: Task, round_: Round) -> list[Prompt]:
        return build_prompts(
            task.document, round_.examples, task.pool.label_counts, self.scheme, self.settings
        )

    def estimate(self, documents: Sequence[Document], pool: Pool) -> Usage:
        """The expected usage, leaving out retries, cached replies and any reasoning tokens."""
        if not (documents := [document for document in documents if document.spans]):
            return Usage()
        # Demonstrations of a similar length stand in for the selector's, which might need a download.
        stand_in = type(self)(
            self.scheme, self.settings.model_copy(update={"selector": "length", "one_by_one": False})
        )
        tasks = [stand_in.draw(each, pool) for each in documents[:: -(-len(documents) // _ESTIMATED_FROM)]]
        sizes = [
            estimate_tokens(stand_in.prompts_for(task, r)[0].text) for task in tasks for r in task.rounds
        ]
        answers = self.settings.n * sum(len(document.spans) for document in documents)
        requests = answers if self.settings.one_by_one else self.settings.n * len(documents)
        return Usage(
            requests, round(requests * sum(sizes) / len(sizes)), answers * REPLY_TOKENS_PER_COMPONENT
        )


class ReplyCache:
    """Replies by prompt and round. `source` is all else that decides one: server, model, labels."""

    def __init__(self, *source: object) -> None:
        self._source = source
        self._files = DiskCache("replies", version=1)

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
    """Joins the answers to a round's prompts, given in the prompts' order."""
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

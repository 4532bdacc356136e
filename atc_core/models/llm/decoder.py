"""Reading a local model's labels from its logits. The rest of the JSON answer is fed to it, not generated."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import Vote
from atc_core.documents.ballots import Exchange
from atc_core.models.llm.prompted import Answer, which_k_fits
from atc_core.prompting.prompts import Prompt, component_name
from atc_core.support import AtcError, Cancelled

# Tokens fed at once. A cancel is noticed between two batches.
BATCH = 512
# What chat templates call the switch for reasoning aloud.
THINKING_OFF = {"enable_thinking": False, "thinking": False}
# Templates with no such switch stop where the thoughts would start; this leads on to the answer.
_PAST_THOUGHTS = {"<think>": "\n</think>\n\n", "<|start|>assistant": "<|channel|>final<|message|>"}
_MESSAGE = "ATC-ASSIST-MESSAGE"

Tokens = list[int]
Logits = NDArray[np.float32]


class Engine(Protocol):
    """A loaded model with a KV cache for one sequence."""

    longest_context: int

    def chat(self, message: str) -> str | None:
        """The text of a chat up to where the reply starts, or None if the model has no chat template."""

    def tokenize(self, text: str, special: bool) -> Tokens:
        """Adds no token of its own. Only with `special` does a special token's spelling become that token."""

    def reserve(self, length: int) -> None:
        """Makes room for a sequence of this length, which may empty the cache."""

    def rewind(self, length: int) -> int:
        """Keeps at most the first `length` tokens in the cache, and returns how many it kept."""

    def feed(self, tokens: Tokens) -> Logits:
        """Appends at most BATCH tokens, and returns the next one's logits, good until the next call."""


class Decoder:
    def __init__(self, engine: Engine, stopped: Callable[[], bool] = lambda: False) -> None:
        self.engine = engine
        self.tokens_evaluated = 0
        self._stopped = stopped
        self._cached: Tokens = []
        self._before, self._after = _around_message(engine)

    def make_room(self, prompts: Sequence[Prompt], labels: Sequence[str]) -> None:
        """Sizes the cache for all of a document's rounds at once, since growing it empties it."""
        lengths = (self._length(self.chat_tokens(prompt.text), prompt, labels) for prompt in prompts)
        self.engine.reserve(max((n for n in lengths if n <= self.engine.longest_context), default=0))

    def answer(self, prompt: Prompt, labels: Sequence[str], alike: Sequence[Prompt] = ()) -> Answer:
        """Labels one prompt. `alike` are the other rounds' prompts, for advice if it is too long."""
        chat = self.chat_tokens(prompt.text)
        length, context = self._length(chat, prompt, labels), self.engine.longest_context
        if length > context:
            advice = which_k_fits([prompt, *alike], context, lambda text: len(self.chat_tokens(text)))
            return Answer.abstaining(prompt, advice)
        self.engine.reserve(length)
        votes: list[Vote] = []
        chosen: dict[str, str] = {}
        for name in map(component_name, prompt.asks):
            # Each label with what closes it, so that none is the start of another.
            ending = "}" if len(votes) + 1 == len(prompt.asks) else ',"'
            replies = {label: _reply(chosen | {name: label})[:-1] + ending for label in labels}
            shares = self._shares({label: chat + self.reply_tokens(text) for label, text in replies.items()})
            votes.append(Vote.most_probable({label: shares[label] for label in labels}))
            chosen[name] = votes[-1].label or ""
        reply = _reply(chosen)
        return Answer(tuple(votes), Exchange(prompt.text, reply, len(chat), len(self.reply_tokens(reply))))

    def chat_tokens(self, message: str) -> Tokens:
        tokenize = self.engine.tokenize
        plain = tokenize(message, False)
        if plain == tokenize(message, True):
            # In one piece where that is safe: a cut can change the tokens beside it.
            return tokenize(self._before + message + self._after, True)
        return tokenize(self._before, True) + plain + tokenize(self._after, True)

    def reply_tokens(self, reply: str) -> Tokens:
        # SentencePiece puts a space before a text; the line break takes it, and both are dropped.
        return self.engine.tokenize(f"\n{reply}", False)[len(self.engine.tokenize("\n", False)) :]

    def _length(self, chat: Tokens, prompt: Prompt, labels: Sequence[str]) -> int:
        names = [*map(component_name, prompt.asks)]
        return len(chat) + max(len(self.reply_tokens(_reply(dict.fromkeys(names, one)))) for one in labels)

    def _shares(self, sequences: dict[str, Tokens]) -> dict[str, float]:
        """Each label's probability. Where the sequences part, a softmax over their next tokens divides it."""
        first, *others = sequences.values()
        if not others:
            return dict.fromkeys(sequences, 1.0)
        fork = min(_common_length(first, other) for other in others)
        if fork == min(map(len, sequences.values())):
            raise AtcError(f"This model cannot tell the labels {', '.join(sequences)} apart. Rename them.")
        branches: defaultdict[int, dict[str, Tokens]] = defaultdict(dict)
        for label, tokens in sequences.items():
            branches[tokens[fork]][label] = tokens
        weights = _softmax(self._logits_after(first[:fork])[list(branches)])
        return {
            label: weight * share
            for weight, branch in zip(weights, branches.values(), strict=True)
            for label, share in self._shares(branch).items()
        }

    def _logits_after(self, tokens: Tokens) -> Logits:
        # Logits come only from feeding, so the last token is fed even if the cache has it.
        kept = self.engine.rewind(_common_length(self._cached, tokens[:-1]))
        del self._cached[kept:]
        for start in range(kept, len(tokens), BATCH):
            if self._stopped():
                raise Cancelled
            batch = tokens[start : start + BATCH]
            logits = self.engine.feed(batch)
            self._cached += batch
            self.tokens_evaluated += len(batch)
        return logits


def _around_message(engine: Engine) -> tuple[str, str]:
    before, found, after = (engine.chat(_MESSAGE) or "").partition(_MESSAGE)
    if not found:
        raise AtcError(
            "This model has no chat template, so it was not made to follow instructions. "
            "Choose its “Instruct” or “Chat” version."
        )
    return before, after + "".join(on for end, on in _PAST_THOUGHTS.items() if after.rstrip().endswith(end))


def _reply(labels: dict[str, str]) -> str:
    return json.dumps(labels, ensure_ascii=False, separators=(",", ":"))


def _common_length(one: Tokens, other: Tokens) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _softmax(logits: Logits) -> list[float]:
    if not np.isfinite(logits.max()):
        raise AtcError("The model computes nonsense, so its file is probably damaged. Download it again.")
    weights = np.exp(logits.astype(float) - logits.max())
    return [float(weight) for weight in weights / weights.sum()]

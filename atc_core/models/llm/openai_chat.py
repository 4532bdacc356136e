"""`openai:ID`: a chat model on any OpenAI-compatible server."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from queue import Empty, SimpleQueue

from atc_core.clients.openai_completions import complete
from atc_core.clients.openai_faults import Fault, TooLong
from atc_core.clients.openai_server import Server
from atc_core.documents import Ballot
from atc_core.documents.ballots import Exchange
from atc_core.models.base import Task
from atc_core.models.llm.prompted import Answer, PromptedModel, ReplyCache, assemble_ballot, which_k_fits
from atc_core.prompting.prompts import Prompt, estimate_tokens
from atc_core.prompting.replies import read_reply, reply_schema
from atc_core.support.processes import CANCEL_CHECK_SECONDS

# Requests in flight, unless there are more rounds than this.
CONCURRENCY = 8
# A server that read less than this share of the estimated tokens has probably dropped the rest.
LEAST_SHARE_READ = 0.7

# A round's number, and the index of a prompt in it.
Slot = tuple[int, int]


class OpenAIChat(PromptedModel):
    @cached_property
    def server(self) -> Server:
        return Server(self.settings.server, self.keys.get(self.settings.server, ""))

    def is_remote(self) -> bool:
        return True

    def is_deterministic(self) -> bool:
        return False

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        rounds = {round_.number: round_ for round_ in task.rounds}
        run = _Run(self, {number: self.prompts_for(task, round_) for number, round_ in rounds.items()})
        answers: dict[int, dict[int, Answer]] = {number: {} for number in rounds}
        with closing(run):
            for (number, index), answer in run.answers(cancel):
                found = answers[number]
                found[index] = answer
                if len(found) == len(run.prompts[number]):
                    yield assemble_ballot(rounds[number], [found[i] for i in sorted(found)])


class _Run:
    """The requests for one document."""

    def __init__(self, model: OpenAIChat, prompts: dict[int, list[Prompt]]) -> None:
        self.model = model
        self.server = model.server
        self.prompts = prompts
        # The labels stand for the schema, which is the only parameter sent.
        self.cache = ReplyCache(self.server.address, model.settings.model, model.scheme.names)
        self.closed = threading.Event()
        # One by one, why the rest of a round's prompts are not worth sending.
        self.hopeless: dict[int, str] = {}

    def close(self) -> None:
        self.closed.set()

    def answers(self, cancel: threading.Event) -> Iterator[tuple[Slot, Answer]]:
        unanswered = []
        for number, prompts in self.prompts.items():
            for index, prompt in enumerate(prompts):
                if cached := self.cache.get(prompt, number):
                    yield (number, index), cached
                else:
                    unanswered.append((number, index))
        yield from _concurrently(self._answer, unanswered, max(CONCURRENCY, len(self.prompts)), cancel)

    def _answer(self, slot: Slot) -> Answer:
        number, index = slot
        prompt = self.prompts[number][index]
        if self.model.settings.one_by_one and number in self.hopeless:
            return Answer.abstaining(prompt, self.hopeless[number])
        try:
            answer = self._ask(prompt, number)
        except TooLong as fault:
            return self._too_long(prompt, number, fault, Exchange(prompt.text, ""))
        except Fault as fault:
            if fault.lasting:
                self.hopeless |= dict.fromkeys(self.prompts, str(fault))
            return Answer.abstaining(prompt, str(fault), Exchange(prompt.text, ""))
        # Here in the worker, so that a reply paid for is kept even if it arrives after a cancel.
        self.cache.put(prompt, number, answer)
        return answer

    def _ask(self, prompt: Prompt, number: int) -> Answer:
        scheme = self.model.scheme
        schema = reply_schema(prompt.asks, scheme)
        reply = complete(self.server, self.model.target, prompt.text, schema, self.closed)
        exchange = Exchange(prompt.text, reply.text, reply.prompt_tokens, reply.reply_tokens)
        if 0 < reply.prompt_tokens < LEAST_SHARE_READ * estimate_tokens(prompt.text):
            return self._too_long(prompt, number, TooLong(reply.prompt_tokens, 0), exchange)
        if reply.refused:
            reason = "The model refused to answer. Choose another model, or label this text by hand."
            return Answer.abstaining(prompt, reason, exchange)
        if reply.cut_off:
            reason = (
                "The reply was cut off. Lower k, or raise the server's limits on context and reply length."
            )
            return Answer.abstaining(prompt, reason, exchange)
        return Answer(read_reply(reply.text, prompt.asks, scheme), exchange)

    def _too_long(self, prompt: Prompt, number: int, fault: TooLong, exchange: Exchange) -> Answer:
        # The server's own count, where it gives one, corrects the estimate.
        scale = fault.needed / estimate_tokens(prompt.text) or 1
        firsts = [prompts[0] for prompts in self.prompts.values()]
        self.hopeless[number] = which_k_fits(
            firsts, fault.context, lambda text: scale * estimate_tokens(text)
        )
        return Answer.abstaining(prompt, self.hopeless[number], exchange)


def _concurrently(
    work: Callable[[Slot], Answer], slots: Sequence[Slot], limit: int, cancel: threading.Event
) -> Iterator[tuple[Slot, Answer]]:
    """Yields answers as they finish. The threads are daemons: an executor's would hold up the exit."""
    waiting = deque(slots)
    finished: SimpleQueue[tuple[Slot, Answer] | Exception] = SimpleQueue()

    def drain() -> None:
        while not cancel.is_set():
            try:
                slot = waiting.popleft()
            except IndexError:
                return
            try:
                finished.put((slot, work(slot)))
            except Exception as error:
                finished.put(error)

    for _ in slots[:limit]:
        threading.Thread(target=drain, name="openai request", daemon=True).start()
    remaining = len(slots)
    try:
        while remaining and not cancel.is_set():
            try:
                outcome = finished.get(timeout=CANCEL_CHECK_SECONDS)
            except Empty:
                continue
            if isinstance(outcome, Exception):
                raise outcome
            remaining -= 1
            yield outcome
    finally:
        waiting.clear()

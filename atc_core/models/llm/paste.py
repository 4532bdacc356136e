"""`paste`: the annotator copies each prompt into a chat window, and pastes the reply back."""

import threading
from collections.abc import Iterator
from dataclasses import replace

from atc_core.documents import Ballot, LabelScheme
from atc_core.documents.ballots import Exchange
from atc_core.models.base import Task
from atc_core.models.llm.prompted import Answer, PromptedModel, assemble_ballot
from atc_core.prompting.replies import read_reply

WAITING = "Waiting for a reply to be pasted into the app’s Prompt tab."


class Paste(PromptedModel):
    """A model whose ballots hold the prompts, and abstain until a reply is pasted."""

    def runs_unattended(self) -> bool:
        return False

    def is_deterministic(self) -> bool:
        return False

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        for round_ in task.rounds:
            prompts = self.prompts_for(task, round_)
            yield assemble_ballot(
                round_, [Answer.abstaining(p, WAITING, Exchange(p.text, "")) for p in prompts]
            )


def with_reply(ballot: Ballot, index: int, reply: str, scheme: LabelScheme) -> Ballot:
    """Reads `reply` as the answer to the round's prompt number `index`, counted from 0."""
    asks = [index] if len(ballot.exchanges) > 1 else range(len(ballot.votes))
    votes, exchanges = list(ballot.votes), list(ballot.exchanges)
    votes[asks[0] : asks[-1] + 1] = read_reply(reply, asks, scheme)
    exchanges[index] = replace(exchanges[index], reply=reply)
    return replace(ballot, votes=tuple(votes), exchanges=tuple(exchanges))

"""The pipeline. Everything that needs spans or votes gets them from a Predictor."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from atc_core.documents import Document, Example, Keys, LabelScheme, RunSettings, Usage
from atc_core.models import create_model
from atc_core.models.base import Task
from atc_core.models.spans.finder import fitted_finder
from atc_core.pipeline.results import Result
from atc_core.prompting.prompts import Prompt, build_prompts
from atc_core.selection import Pool, Round
from atc_core.selection.rounds import Neighbour
from atc_core.selection.selectors import SELECTORS
from atc_core.support import Cancelled, look_up

# So many documents in a row with no vote mean that the model is not working at all.
PATIENCE = 3


class Predictor:
    """A model with its pool and settings. It finds spans, plans the rounds and gathers their votes."""

    def __init__(
        self,
        pool: Pool,
        scheme: LabelScheme,
        settings: RunSettings | None = None,
        keys: Keys | None = None,
        owner: str = "",
        links: bool = False,
    ) -> None:
        self.links = links
        self.pool, self.scheme, self.settings, self.owner = pool, scheme, settings or RunSettings(), owner
        look_up(SELECTORS, self.settings.selector, "selector")
        self.model = create_model(scheme, self.settings, keys)
        self.model.check()

    def with_spans(self, document: Document, cancel: threading.Event | None = None) -> Document:
        """The text with the spans that the model finds. Nothing is learned from the text or a copy."""
        cancel, plain = cancel or threading.Event(), replace(document, spans=())
        finder = self.model.span_finder(plain, self.pool, cancel)
        return replace(plain, spans=finder.find(plain, cancel) if finder else ())

    def vote(
        self,
        document: Document,
        cancel: threading.Event | None = None,
        on_progress: Callable[[Result], None] = lambda _: None,
    ) -> Result:
        return self.run(self.plan(document), cancel, on_progress) if document.spans else Result((), ())

    def vote_on_links(self, document: Document, cancel: threading.Event | None = None) -> Result:
        """A result with no votes on labels. No prompt is sent for it."""
        own_rounds = self.model.uses_demonstrations() and self.model.is_quick()
        return self._begun(self.plan(document) if own_rounds else Task(document, Pool(), ()), cancel)

    def _begun(self, task: Task, cancel: threading.Event | None) -> Result:
        asked = self.links and task.document.spans
        links = self.model.score_links(task, self.pool, cancel or threading.Event()) if asked else None
        return replace(Result.awaiting(task), links=links)

    def plan(self, document: Document) -> Task:
        return self.model.plan(document, self.pool)

    def plan_by_hand(self, document: Document, rounds: Sequence[Sequence[Example]]) -> Task:
        """A task whose rounds have just these demonstrations."""
        planned = tuple(
            Round(
                number,
                tuple(Neighbour(rank, e, 0) for rank, e in enumerate(Pool.admitted(given, document), 1)),
            )
            for number, given in enumerate(rounds, 1)
        )
        return Task(document, self.pool.without(document), planned)

    def draw(self, document: Document) -> Task:
        """The rounds of demonstrations that an LLM would get, whichever model this is."""
        return self.model.draw(document, self.pool)

    def run(
        self,
        task: Task,
        cancel: threading.Event | None = None,
        on_progress: Callable[[Result], None] = lambda _: None,
    ) -> Result:
        cancel = cancel or threading.Event()
        # Links come first, so that no label is on screen without them.
        on_progress(result := self._begun(replace(task, owner=self.owner), cancel))
        for ballot in self.model.vote(replace(task, owner=self.owner), cancel):
            on_progress(result := result.with_ballot(ballot))
        if len(result.ballots) < len(task.rounds) and cancel.is_set():
            raise Cancelled
        return result

    def prompts(self, task: Task) -> list[list[Prompt]]:
        """For each round, the prompts that an LLM gets."""
        counts = task.pool.label_counts
        return [
            build_prompts(task.document, r.examples, counts, self.scheme, self.settings) for r in task.rounds
        ]

    def estimate(self, documents: Sequence[Document]) -> Usage:
        return self.model.estimate(documents, self.pool)

    def prepare(self, spans: bool = False) -> None:
        """Fits the model, or else the span finder, before it is needed."""
        if spans:
            fitted_finder(self.pool, self.scheme, threading.Event())
            return
        self.model.prepare(self.pool)
        if self.links:
            self.model.prepare_links(self.pool)

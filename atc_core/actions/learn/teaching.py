"""One document's way through the method, for a lesson. Nothing here writes to a project."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from atc_core.actions import ProjectContext
from atc_core.actions.pooling import current_pool
from atc_core.documents import Example, Keys, LabelScheme, RunSettings, Usage
from atc_core.documents.scheme import load_scheme
from atc_core.models.base import Task
from atc_core.models.llm.prompted import REPLY_TOKENS_PER_COMPONENT
from atc_core.pipeline import Predictor
from atc_core.pipeline.samples import sample_documents, sample_examples
from atc_core.prompting.prompts import Prompt, estimate_tokens
from atc_core.selection import Pool
from atc_core.selection.rounds import Neighbour, find_neighbours
from atc_core.selection.selectors import Query
from atc_core.support import AtcError


@dataclass(frozen=True)
class Corpus:
    """A lesson's pool, and the texts that the lesson can be about."""

    scheme: LabelScheme
    pool: Pool
    texts: tuple[Example, ...] = field(compare=False)
    model_labelled: bool
    # One for each text, to choose it by.
    ids: tuple[str, ...] = field(default=(), compare=False)


@cache
def sample_corpus(scheme_name: str) -> Corpus:
    scheme = load_scheme(scheme_name)
    practice = (document.as_example() for document in sample_documents(scheme, "practice"))
    examples = sample_examples(scheme)
    texts = (*filter(None, practice), *examples)
    return Corpus(scheme, Pool(examples), texts, model_labelled=True, ids=tuple(text.name for text in texts))


def project_corpus(context: ProjectContext) -> Corpus:
    context.require("annotator")
    snapshot = current_pool(context)
    own = {f"id{id_}": example for (id_, _), example in snapshot.own.items() if example}
    if len(own) < 2:
        raise AtcError("This project’s pool has too few documents of your own for a lesson. Use the samples.")
    return Corpus(context.scheme, snapshot.pool, tuple(own.values()), model_labelled=False, ids=tuple(own))


@dataclass(frozen=True)
class Walkthrough:
    """One text with its settings. If `by_hand` gives the rounds' demonstrations, no selector runs."""

    corpus: Corpus
    example: Example
    settings: RunSettings
    by_hand: tuple[tuple[Example, ...], ...] = ()
    keys: Keys = field(default_factory=dict, repr=False, compare=False)
    owner: str = field(default="", compare=False)

    def but(self, **settings: object) -> Walkthrough:
        return replace(self, settings=self.settings.model_copy(update=settings))

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.corpus.pool, self.corpus.scheme, self.settings, self.keys, self.owner)

    @cached_property
    def task(self) -> Task:
        document, predictor = self.example.document, self.predictor
        return predictor.plan_by_hand(document, self.by_hand) if self.by_hand else predictor.plan(document)

    @cached_property
    def prompts(self) -> list[Prompt]:
        return [prompts[0] for prompts in self.predictor.prompts(self.task)]

    @property
    def usage(self) -> Usage:
        """What an LLM would be sent, roughly."""
        tokens = sum(estimate_tokens(prompt.text) for prompt in self.prompts)
        return Usage(
            len(self.prompts),
            tokens,
            len(self.prompts) * len(self.example.labels) * REPLY_TOKENS_PER_COMPONENT,
        )

    def ranking(self) -> list[Neighbour]:
        """The whole pool, the nearest first."""
        everything = self.settings.model_copy(update={"k": len(self.corpus.pool)})
        return find_neighbours(
            Query(self.example.document, self.corpus.scheme, everything, self.keys), self.corpus.pool
        )

    def quiz(self, size: int = 3) -> list[int]:
        """Components to label by hand, of as many labels as can be, in an order that gives nothing away."""
        order = list(range(len(self.example.labels)))
        random.Random(f"quiz {self.settings.seed} {self.example.key}").shuffle(order)
        one_of_each = set({self.example.labels[index]: index for index in order}.values())
        return sorted(order, key=lambda index: index not in one_of_each)[:size]


def corrupted(
    examples: Sequence[Example], share: float, scheme: LabelScheme, seed: int
) -> tuple[Example, ...]:
    """Copies of the examples in which that share of the labels is wrong."""

    def corrupt(example: Example) -> Example:
        chance, labels = random.Random(f"corrupt {seed} {example.key}"), list(example.labels)
        for index in chance.sample(range(len(labels)), len(labels))[: round(share * len(labels))]:
            labels[index] = chance.choice(
                [name for name in scheme.names if name != labels[index]] or scheme.names
            )
        return replace(example, labels=tuple(labels))

    return tuple(map(corrupt, examples))


def leaving_each_out(examples: tuple[Example, ...]) -> list[tuple[Example, ...]]:
    return [examples[:index] + examples[index + 1 :] for index in range(len(examples))]

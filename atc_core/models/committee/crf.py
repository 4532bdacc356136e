"""A conditional random field that labels the spans of one paragraph as a sequence."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import pycrfsuite

from atc_core.documents import Document, Example, LabelScheme, Vote
from atc_core.models.features.terms import Emphasis, Features, describe

# Only the commonest are kept, so that a model stays small however large the pool.
MAX_FEATURES = 4000


@dataclass(frozen=True)
class Recipe:
    emphasis: Emphasis
    l2: float
    iterations: int


def fit(examples: Sequence[Example], scheme: LabelScheme, recipe: Recipe) -> bytes:
    """A model in crfsuite's own format. The order of the examples makes no difference."""
    paragraphs = list(_labelled_paragraphs(examples, scheme, recipe))
    label_counts = Counter(label for example in examples for label in example.labels)
    commonest = max(scheme.names, key=label_counts.__getitem__)
    seen = Counter(name for spans, _ in paragraphs for features in spans for name in features)
    known = dict(seen.most_common(MAX_FEATURES))
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params(
        {
            "c2": recipe.l2,
            "max_iterations": recipe.iterations,
            "feature.possible_transitions": True,
            "feature.possible_states": True,
            # crfsuite sums a feature's values to count it, and would drop those that add up to less than 0.
            "feature.minfreq": -1e9,
        }
    )
    for spans, labels in paragraphs:
        kept = [{name: value for name, value in features.items() if name in known} for features in spans]
        trainer.append(kept, _states(labels, commonest, scheme))
    # crfsuite writes only to files, and on Windows cannot open a path with letters beyond ASCII, such as
    # a user's name. So it gets a relative one, which is safe because fitting has a process to itself.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        trainer.train("model")
        return Path("model").read_bytes()


def _labelled_paragraphs(
    examples: Sequence[Example], scheme: LabelScheme, recipe: Recipe
) -> Iterator[tuple[list[Features], list[str]]]:
    for example in sorted(examples, key=lambda example: example.key):
        labels = iter(example.labels)
        for spans in describe(example.document, scheme.first_line_is_title, recipe.emphasis):
            yield spans, list(islice(labels, len(spans)))


def _states(labels: Sequence[str], commonest: str, scheme: LabelScheme) -> list[str]:
    """Each label's number, and whether a rarer label comes earlier or later in the paragraph.

    A chain sees only neighbouring states; these let it learn patterns such as one claim a paragraph.
    """
    rare = [index for index, label in enumerate(labels) if label != commonest]
    first, last = min(rare, default=len(labels)), max(rare, default=-1)
    return [f"{scheme.names.index(label)} {first < at} {at < last}" for at, label in enumerate(labels)]


@lru_cache(maxsize=4)
def _sequences(document: Document, first_line_is_title: bool, emphasis: Emphasis) -> list[Any]:
    """The features in crfsuite's own form, made once for all members of a committee."""
    return [pycrfsuite.ItemSequence(spans) for spans in describe(document, first_line_is_title, emphasis)]


class Crf:
    """A fitted model, which threads may share."""

    def __init__(self, model: bytes, scheme: LabelScheme, recipe: Recipe) -> None:
        self._scheme = scheme
        self._emphasis = recipe.emphasis
        # The tagger reads these bytes in place, without keeping them alive.
        self._model = model
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)
        self._label_of = {state: scheme.names[int(state.split()[0])] for state in self._tagger.labels()}
        self._tagging = threading.Lock()

    def votes(self, document: Document) -> tuple[Vote, ...]:
        votes: list[Vote] = []
        for paragraph in _sequences(document, self._scheme.first_line_is_title, self._emphasis):
            with self._tagging:
                self._tagger.set(paragraph)
                votes += [self._vote(position) for position in range(len(paragraph))]
        return tuple(votes)

    def _vote(self, position: int) -> Vote:
        probabilities = dict.fromkeys(self._scheme.names, 0.0)
        for state, label in self._label_of.items():
            probabilities[label] += self._tagger.marginal(state, position)
        return Vote.most_probable({label: round(share, 6) for label, share in probabilities.items()})

"""A small neural network that labels a paragraph's spans, each in view of the others.

The first layer reads one span's terms and measurements. The second reads the first's output for that
span, the one before, the one after, and the rest of the paragraph. It is written in NumPy because
importing torch takes longer than the whole fit.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import Document, Example, LabelScheme
from atc_core.models.features.profiles import Floats, Profile, profile
from atc_core.models.optimizing import Adam, dense_layer, dropout, one_thread

WIDTH = 32
MOST_TERMS = 6000
LEAST_USES = 3
EPOCHS = 12
LEAST_STEPS = 100
BATCH_SPANS = 120
RATE = 0.005
# Terms learn by plain gradient descent: unlike Adam, it leaves a rare term's weights small.
TERM_RATE = 2.5
TERM_DROPOUT, MEASUREMENT_DROPOUT, UNIT_DROPOUT = 0.4, 0.1, 0.3
# The span itself, the one before, the one after, and the mean of the paragraph's others.
_VIEWS = 4


class Weights(NamedTuple):
    terms: Floats
    measurements: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    output: Floats
    output_bias: Floats


@dataclass(frozen=True)
class Batch:
    """Some paragraphs' spans. `rows`, `columns` and `values` are a sparse table of spans by `terms`."""

    measurements: Floats
    terms: NDArray[np.intp]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    values: Floats
    paragraphs: NDArray[np.intp]

    def views(self) -> Floats:
        """For each view, a matrix that takes every span's units to what each span sees."""
        size = len(self.paragraphs)
        itself, before, after = (np.eye(size, k=offset) for offset in (0, -1, 1))
        together = self.paragraphs[:, None] == self.paragraphs
        others = (together - itself) / np.maximum(1, together.sum(axis=1, keepdims=True) - 1)
        return np.array([itself, before * together, after * together, others], dtype=np.float32)


@dataclass(frozen=True)
class Reader:
    """Turns profiles into a network's input."""

    term_numbers: dict[str, int]
    centres: Floats
    spreads: Floats

    def batch(self, profiles: Sequence[Profile]) -> Batch:
        known = [
            (row, self.term_numbers[term], value)
            for row, terms in enumerate(chain.from_iterable(p.terms for p in profiles))
            for term, value in terms.items()
            if term in self.term_numbers
        ]
        rows, numbers, values = np.array(known).reshape(-1, 3).T
        terms, columns = np.unique(numbers.astype(np.intp), return_inverse=True)
        scaled = (np.vstack([p.measurements for p in profiles]) - self.centres) / self.spreads
        return Batch(
            # A document unlike any in the pool must not make the network sure of itself.
            scaled.clip(-4, 4) / 2,
            terms,
            rows.astype(np.intp),
            columns,
            values.astype(np.float32),
            np.repeat(np.arange(len(profiles)), [len(p.terms) for p in profiles]),
        )


class Pass:
    """One run through the network. With `chance`, parts drop out at random, as in training."""

    def __init__(self, weights: Weights, batch: Batch, chance: np.random.Generator | None = None) -> None:
        kept = partial(dropout, chance=chance)
        self._weights, self._views = weights, batch.views()
        self._terms = np.zeros((len(batch.paragraphs), len(batch.terms)), dtype=batch.values.dtype)
        self._terms[batch.rows, batch.columns] = batch.values * kept(batch.values, TERM_DROPOUT)
        self._measurements = batch.measurements * kept(batch.measurements, MEASUREMENT_DROPOUT)
        first = self._terms @ weights.terms[batch.terms] + self._measurements @ weights.measurements
        first += weights.first_bias
        self._first_open = (first > 0) * kept(first, UNIT_DROPOUT)
        first *= self._first_open
        self._seen = np.hstack(list(self._views @ first))
        second = self._seen @ weights.second + weights.second_bias
        self._second_open = (second > 0) * kept(second, UNIT_DROPOUT)
        self._both = np.hstack([first, second * self._second_open])
        scores = self._both @ weights.output + weights.output_bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        self.probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)

    def slopes(self, truth: Floats) -> Weights:
        """The gradient of the summed cross-entropy. Of the terms, it has the batch's only."""
        scores = self.probabilities - truth
        first, second = np.hsplit(scores @ self._weights.output.T, 2)
        second = second * self._second_open
        seen = np.array(np.hsplit(second @ self._weights.second.T, _VIEWS))
        first = (first + (self._views.mT @ seen).sum(axis=0)) * self._first_open
        return Weights(
            terms=self._terms.T @ first,
            measurements=self._measurements.T @ first,
            first_bias=first.sum(axis=0),
            second=self._seen.T @ second,
            second_bias=second.sum(axis=0),
            output=self._both.T @ scores,
            output_bias=scores.sum(axis=0),
        )


@dataclass(frozen=True)
class SpanNetwork:
    reader: Reader
    weights: Weights

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> SpanNetwork:
        reader = Reader(json.loads(arrays["term_numbers"].tobytes()), arrays["centres"], arrays["spreads"])
        return cls(reader, Weights(*(arrays[name].astype(np.float32) for name in Weights._fields)))

    def as_arrays(self) -> dict[str, Any]:
        return {
            "term_numbers": np.frombuffer(json.dumps(self.reader.term_numbers).encode(), dtype=np.uint8),
            "centres": self.reader.centres,
            "spreads": self.reader.spreads,
            **{name: weights.astype(np.float16) for name, weights in self.weights._asdict().items()},
        }

    def probabilities(self, document: Document, first_line_is_title: bool) -> Floats:
        """A row for each span. The document must have at least one."""
        batches = _in_batches(list(_pieces(document, first_line_is_title)))
        return np.vstack([Pass(self.weights, self.reader.batch(pieces)).probabilities for pieces in batches])


def fit_network(examples: Sequence[Example], scheme: LabelScheme, seed: int) -> SpanNetwork:
    pieces = [piece for e in examples for piece in _pieces(e.document, scheme.first_line_is_title)]
    reader = _reader_for(pieces)
    labels = [scheme.names.index(label) for example in examples for label in example.labels]
    truth = np.eye(len(scheme.names), dtype=np.float32)[labels]
    inputs = [reader.batch(some) for some in _in_batches(pieces)]
    ends = np.cumsum([len(batch.paragraphs) for batch in inputs])
    batches = list(zip(inputs, np.split(truth, ends[:-1]), strict=True))
    chance = np.random.default_rng(seed)
    weights = initial_weights(reader, len(scheme.names), chance)
    with one_thread():
        _descend(weights, batches, chance)
    return SpanNetwork(reader, weights)


def initial_weights(reader: Reader, labels: int, chance: np.random.Generator) -> Weights:
    layer = partial(dense_layer, chance=chance)
    return Weights(
        np.zeros((len(reader.term_numbers), WIDTH), dtype=np.float32),
        *layer(len(reader.centres), WIDTH),
        *layer(_VIEWS * WIDTH, WIDTH),
        *layer(2 * WIDTH, labels),
    )


def _descend(weights: Weights, batches: Sequence[tuple[Batch, Floats]], chance: np.random.Generator) -> None:
    """Changes `weights` in place, by Adam at a falling rate."""
    epochs = max(EPOCHS, LEAST_STEPS // len(batches))
    order = [index for _ in range(epochs) for index in chance.permutation(len(batches)).tolist()]
    adam = Adam(weights[1:])
    for step, index in enumerate(order, 1):
        batch, truth = batches[index]
        slopes = Pass(weights, batch, chance).slopes(truth)
        left = 1 - (step - 1) / len(order)
        weights.terms[batch.terms] -= left * TERM_RATE / BATCH_SPANS * slopes.terms
        adam.step(slopes[1:], left * RATE)


def _reader_for(pieces: Sequence[Profile]) -> Reader:
    uses = Counter(term for piece in pieces for terms in piece.terms for term in terms)
    terms = [term for term, count in uses.most_common(MOST_TERMS) if count >= LEAST_USES]
    measurements = np.vstack([piece.measurements for piece in pieces])
    spreads = measurements.std(axis=0)
    # What never varied has taught nothing, so it is ignored.
    spreads[np.ptp(measurements, axis=0) < 1e-4] = np.inf
    return Reader({term: number for number, term in enumerate(terms)}, measurements.mean(axis=0), spreads)


def _pieces(document: Document, first_line_is_title: bool) -> Iterator[Profile]:
    """The paragraphs. A very long one is cut up, since a batch's memory grows with its size squared."""
    for paragraph in profile(document, first_line_is_title):
        for start in range(0, len(paragraph.terms), BATCH_SPANS):
            part = slice(start, start + BATCH_SPANS)
            yield Profile(paragraph.measurements[part], paragraph.terms[part])


def _in_batches(pieces: Sequence[Profile]) -> Iterator[list[Profile]]:
    starts = accumulate((len(piece.terms) for piece in pieces), initial=0)
    for _, group in groupby(zip(starts, pieces, strict=False), lambda pair: pair[0] // BATCH_SPANS):
        yield [piece for _, piece in group]

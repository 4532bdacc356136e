"""Ridge regression on labels: a learner that needs only a few documents and a few milliseconds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import Document, Example, LabelScheme
from atc_core.documents.layout import body_of
from atc_core.models.choices import softmax
from atc_core.models.features.profiles import profile
from atc_core.models.features.terms import Emphasis, Features, describe, grams, part_of, passage_at
from atc_core.models.optimizing import Numbers
from atc_core.support.memory import DOCUMENTS_CACHED

# A few documents teach where labels stand and what introduces them, but little about the words inside spans.
EMPHASIS = Emphasis(place=0.05, size=0.1, overlap=0.22, context=0.26, content=0.1)
ENDS_EMPHASIS, LEAD_IN_EMPHASIS, WORDING_EMPHASIS = 0.85, 0.66, 0.11
# Turns scores into probabilities that are about as often right as they say.
SHARPNESS = 3.8
_MOST_ITERATIONS = 30


@dataclass(frozen=True)
class _Table:
    """A sparse table of spans by features, in which every span has some. A feature is its name's checksum."""

    sizes: NDArray[np.intp]
    features: NDArray[np.uint32]
    values: Numbers

    @classmethod
    def of(cls, spans: Sequence[Features]) -> _Table:
        return cls(
            np.array([len(features) for features in spans]),
            np.array([crc32(name.encode()) for features in spans for name in features], dtype=np.uint32),
            np.array([value for features in spans for value in features.values()]),
        )


class _Likeness:
    """Spreads an amount from each span to all, by the features they share."""

    def __init__(self, tables: Sequence[_Table]) -> None:
        self._sizes = np.concatenate([table.sizes for table in tables])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._values = np.concatenate([table.values for table in tables])
        _, self._columns = np.unique(
            np.concatenate([table.features for table in tables]), return_inverse=True
        )

    def __call__(self, amounts: Numbers) -> Numbers:
        weights = np.bincount(self._columns, self._values * np.repeat(amounts, self._sizes))
        return np.add.reduceat(self._values * weights[self._columns], self._starts)


def probabilities(examples: Sequence[Example], scheme: LabelScheme, document: Document) -> Numbers:
    """A row for each span of `document`, a column for each label. The examples' order makes no difference."""
    examples = sorted(examples, key=lambda example: example.key)
    documents = [*(example.document for example in examples), document]
    own, compared, sizes = zip(*(_read(each, scheme.first_line_is_title) for each in documents), strict=True)
    by_own, by_compared = _Likeness(own), _Likeness(compared)
    paragraph_sizes = np.concatenate(sizes)
    paragraphs = np.repeat(np.arange(len(paragraph_sizes)), paragraph_sizes)
    labels = np.array([scheme.names.index(label) for example in examples for label in example.labels])
    counts = np.bincount(labels)
    known = len(labels)
    # Each label weighs the same in all, or a rare one would hardly ever be suggested.
    penalties = counts[labels] * np.count_nonzero(counts) / known

    def against_paragraph(amounts: Numbers) -> Numbers:
        means: Numbers = np.bincount(paragraphs, amounts) / paragraph_sizes
        return amounts - means[paragraphs]

    def scores_from(influences: Numbers) -> Numbers:
        amounts = np.concatenate([influences, np.zeros(len(document.spans))])
        return by_own(amounts) + against_paragraph(by_compared(against_paragraph(amounts)))

    scores = np.full((len(document.spans), len(scheme.names)), -np.inf)
    for label in np.flatnonzero(counts):
        influences = _solve(lambda x: scores_from(x)[:known] + penalties * x, 1.0 * (labels == label))
        scores[:, label] = scores_from(influences)[known:]
    return softmax(SHARPNESS * scores)


def _solve(times: Callable[[Numbers], Numbers], target: Numbers) -> Numbers:
    """Solves by conjugate gradients. Importing SciPy's would take as long as many rounds."""
    solution, residual, direction = np.zeros_like(target), target, target
    for _ in range(_MOST_ITERATIONS):
        error = residual @ residual
        if error < 1e-4 * len(target):
            break
        image = times(direction)
        step = error / (direction @ image)
        solution, residual = solution + step * direction, residual - step * image
        direction = residual + (residual @ residual) / error * direction
    return solution


@lru_cache(maxsize=DOCUMENTS_CACHED)
def _read(document: Document, first_line_is_title: bool) -> tuple[_Table, _Table, list[int]]:
    """Plain features, those that count against their paragraph's mean, and each paragraph's size."""
    body = body_of(document, first_line_is_title)
    paragraphs = describe(document, first_line_is_title, EMPHASIS)
    wording = np.vstack([paragraph.wording for paragraph in profile(document, first_line_is_title)])
    wording *= WORDING_EMPHASIS / (wording.std(axis=0) + 0.05)
    own, compared = [], []
    for index, (place, features) in enumerate(zip(body.places, chain(*paragraphs), strict=True)):
        part = part_of(place, body)
        ends = f"{part} is first {place.first_in_paragraph}", f"{part} is last {place.last_in_paragraph}"
        own.append(features | dict.fromkeys(ends, ENDS_EMPHASIS))
        lead_in = dict.fromkeys(
            grams("lead-in", ["^", *passage_at(body.document, index, place).lead_in, "$"])
        )
        compared.append(
            {
                f"{where} {gram}": LEAD_IN_EMPHASIS / len(lead_in) ** 0.5
                for where in ("", part)
                for gram in lead_in
            }
            | {f"{part} wording {number}": value for number, value in enumerate(wording[index].tolist())}
        )
    return _Table.of(own), _Table.of(compared), [len(spans) for spans in paragraphs]

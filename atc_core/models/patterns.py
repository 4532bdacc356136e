"""How often a label stands in one paragraph, such as one claim in each, and what follows for a component."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from math import comb
from typing import Any

import numpy as np

from atc_core.documents import Document, Example, LabelScheme
from atc_core.documents.layout import body_of
from atc_core.models.features.terms import PARTS, part_of
from atc_core.models.optimizing import Numbers

# None, one, two, and more.
_COUNTS = 4
# As many paragraphs with no pattern are added to the pool's, so that a few say little.
_PRIOR_PARAGRAPHS = 8
_NEARLY = 1e-4


def paragraphs_of(document: Document, scheme: LabelScheme) -> tuple[list[int], list[int]]:
    """For each paragraph that has spans, how many it has, and the number of its part of the text."""
    body = body_of(document, scheme.first_line_is_title)
    groups = [list(group) for _, group in groupby(body.places, lambda place: place.paragraph)]
    return [len(group) for group in groups], [PARTS.index(part_of(group[0], body)) for group in groups]


def learn_patterns(examples: Sequence[Example], scheme: LabelScheme) -> Numbers:
    """By part, label and count: the log of how much commoner that count is than chance would make it."""
    seen: Counter[tuple[int, int, int, int]] = Counter()
    for example in examples:
        start = 0
        for size, part in zip(*paragraphs_of(example.document, scheme), strict=True):
            labels, start = example.labels[start : start + size], start + size
            seen.update((part, number, size, labels.count(name)) for number, name in enumerate(scheme.names))
    observed, by_chance = np.zeros((2, len(PARTS), len(scheme.names), _COUNTS))
    spans, labelled = np.zeros((2, len(PARTS), len(scheme.names)))
    for (part, label, size, count), times in seen.items():
        observed[part, label, min(count, _COUNTS - 1)] += times
        spans[part, label] += size * times
        labelled[part, label] += count * times
    for (part, label, size, _), times in seen.items():
        share = labelled[part, label] / spans[part, label]
        few = [comb(size, k) * share**k * (1 - share) ** max(0, size - k) for k in range(_COUNTS - 1)]
        by_chance[part, label] += times * np.array([*few, max(0, 1 - sum(few))])
    prior = _PRIOR_PARAGRAPHS / _COUNTS
    patterns: Numbers = np.log((observed + prior) / (by_chance + prior))
    # The commonest label of a part takes the places that are left, so its own count says nothing more.
    patterns[np.arange(len(PARTS)), labelled.argmax(axis=1)] = 0
    return patterns


def pull(probabilities: Numbers, sizes: Any, patterns: Numbers) -> Numbers:
    """For each component and label, the log of how far the paragraph's other components favour it.

    `probabilities` ends in the axes component and label. `sizes` and `patterns` are those of the paragraphs.
    """
    shares = probabilities.clip(_NEARLY, 1 - _NEARLY)
    starts, odds = np.cumsum(sizes) - sizes, shares / (1 - shares)

    def of_others(values: Numbers) -> Numbers:
        return np.add.reduceat(values, starts, axis=-2).repeat(sizes, axis=-2) - values

    # The chances that no, one or two of the others have the label.
    none, total = np.exp(of_others(np.log1p(-shares))), of_others(odds)
    one, two = none * total, none * (total**2 - of_others(odds**2)) / 2
    gains = np.moveaxis(np.exp(patterns).repeat(sizes, axis=0), -1, 0)
    without = none * gains[0] + one * gains[1] + two * gains[2] + (1 - none - one - two).clip(0) * gains[3]
    with_it = none * gains[1] + one * gains[2] + (1 - none - one).clip(0) * gains[3]
    pulled: Numbers = np.log(with_it / without)
    return pulled

"""The features of links that depend on labels and on other links. A correction changes them.

They are few, so their weights travel with a document's scores, and no model is needed to apply them.
"""

from functools import cache
from math import prod
from typing import Any

import numpy as np

from atc_core.documents import LabelScheme
from atc_core.models.features.hashed import Indices

# Of a component that is gone or has no label.
NO_LABEL = -1
# The value of each of these features, which says how little it is regularised.
EMPHASIS = 1.6


def candidates(paragraphs: Indices, reach: int, crossing: bool) -> tuple[Indices, Indices]:
    """Every source with each target within its reach, itself included, in text order."""
    size = len(paragraphs)
    sources, offsets = np.divmod(np.arange(size * (2 * reach + 1)), 2 * reach + 1)
    targets = sources + offsets - reach
    kept = (targets >= 0) & (targets < size)
    if not crossing:
        kept &= paragraphs[sources] == paragraphs[targets.clip(0, size - 1)]
    return sources[kept], targets[kept]


class Structure:
    """Numbers the features for one scheme. In what a method returns, the last axis is the feature."""

    def __init__(self, scheme: LabelScheme) -> None:
        labels, types = len(scheme.labels), len(scheme.relations)
        values = max((len(rule.values) for rule in scheme.attributes), default=0) + 2
        self._shapes = {
            "pair": (labels, labels, 3, 2),
            "rivals": (labels, 3, 2, 3, 2, 2),
            "nearest": (labels, 3, 3),
            "distance": (labels, 11),
            "company": (labels, 3, 3),
            "chain": (labels, 3, 5),
            "type": (labels, labels, types),
            "value": (len(scheme.attributes), labels, values),
        }
        starts = np.cumsum([0, *map(prod, self._shapes.values())]).tolist()
        self._starts = dict(zip(self._shapes, starts, strict=False))
        self._labels = labels
        self.size: int = starts[-1]

    def _number(self, feature: str, *parts: Any) -> Indices:
        numbers: Indices = (
            np.ravel_multi_index(parts, self._shapes[feature], mode="clip") + self._starts[feature]
        )
        return numbers

    def of_targets(self, labels: Indices, paragraphs: Indices, sources: Indices, targets: Indices) -> Indices:
        own, theirs = labels[sources], labels[targets]
        direction = np.sign(targets - sources) + 1
        apart = paragraphs[sources] != paragraphs[targets]
        # By place and label, how many components before that place have the label.
        before = np.vstack([[0] * self._labels, (labels[:, None] == np.arange(self._labels)).cumsum(axis=0)])
        first, last = np.minimum(sources, targets), np.maximum(sources, targets)
        opening = np.searchsorted(paragraphs, paragraphs[first])
        closing = np.searchsorted(paragraphs, paragraphs[last], "right")

        def alike(start: Indices, end: Indices) -> Any:
            return (before[end, theirs] - before[start, theirs]).clip(0)

        between, earlier, later = alike(first + 1, last), alike(opening, first), alike(last + 1, closing)
        beyond, behind = np.where(direction == 0, (earlier, later), (later, earlier))
        others = (last - first - 1).clip(0) - between
        unlike = closing - opening - alike(opening, closing)
        return np.column_stack(
            [
                self._number("pair", own, theirs, direction, apart),
                self._number("rivals", theirs, direction, apart, between, beyond, behind),
                self._number("nearest", theirs, direction, others),
                self._number("distance", theirs, targets - sources + 5),
                self._number("company", theirs, direction, unlike),
            ]
        )

    def of_chain(self, labels: Indices, sources: Indices, targets: Indices, previous: Indices) -> Indices:
        """How each target stands to `previous`, the target of the component before the source."""
        elsewhere = np.where(previous == sources, 2, 3 + (previous < sources))
        standing = np.where(previous == sources - 1, 0, np.where(previous == targets, 1, elsewhere))
        return self._number("chain", labels[targets], np.sign(targets - sources) + 1, standing)[..., None]

    def of_types(self, labels: Indices, sources: Indices, targets: Indices) -> Indices:
        """By pair and type."""
        types = np.arange(self._shapes["type"][-1])
        return self._number("type", labels[sources, None], labels[targets, None], types)[..., None]

    def of_values(self, labels: Indices, attribute: int, values: int) -> Indices:
        """By component and value."""
        return self._number("value", attribute, labels[:, None], np.arange(values))[..., None]


structure_of = cache(Structure)

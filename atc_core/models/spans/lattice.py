"""Every plausible way to mark a paragraph, as the paths through a graph, and how probable each step is."""

from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np

from atc_core.models.optimizing import Numbers
from atc_core.models.spans.boundary_stats import BoundaryStats
from atc_core.models.spans.text import Paragraph, Run, is_sign

# Keeps the graph of a sentence that never ends from growing with the square of its length.
_MOST_CHOICES = 16


class Phase(IntEnum):
    """What can happen in one gap between words, in order."""

    CLOSING = 0
    CLOSED = 1
    BREAK = 2
    OPENING = 3
    OPENED = 4


Node = tuple[int, Phase]
Step = tuple[Node, Node]


def path_of(paragraph: Paragraph, runs: Sequence[Run]) -> set[Step]:
    nodes = [(gap, Phase.BREAK) for gap in paragraph.breaks if not any(s < gap < e for s, e in runs)]
    for start, end in runs:
        nodes += [(start, Phase.OPENING), (start, Phase.OPENED), (end, Phase.CLOSING), (end, Phase.CLOSED)]
    return set(pairwise(sorted(nodes)))


def possible_steps(
    paragraph: Paragraph, boundaries: BoundaryStats, given: Sequence[Run] = ()
) -> Iterator[Step]:
    """Spans, their starts and ends, the text around and between them, and sentences that have none.

    The `given` spans are among them, wherever their edges lie.
    """
    sentences = [
        (
            sorted(
                {*_starts(paragraph, (first, last), boundaries), *(s for s, _ in given if first <= s < last)}
            ),
            sorted(
                {*_ends(paragraph, (first, last), boundaries), *(e for _, e in given if first < e <= last)}
            ),
        )
        for first, last in pairwise(paragraph.breaks)
    ]
    yield from (((start, Phase.OPENED), (end, Phase.CLOSING)) for start, end in given)
    for index, (starts, ends) in enumerate(sentences):
        before, after = ((gap, Phase.BREAK) for gap in paragraph.breaks[index : index + 2])
        in_reach = sentences[index : index + boundaries.most_sentences]
        sentence_ends = [end for _, later in in_reach for end in later[-3:]]
        yield before, after
        for start in starts:
            yield before, (start, Phase.OPENING)
            yield (start, Phase.OPENING), (start, Phase.OPENED)
            at = bisect(ends, start)
            for end in {*ends[at : at + _MOST_CHOICES], *sentence_ends}:
                if start < end:
                    yield (start, Phase.OPENED), (end, Phase.CLOSING)
        for end in ends:
            yield (end, Phase.CLOSING), (end, Phase.CLOSED)
            yield (end, Phase.CLOSED), after
            at = bisect_left(starts, end)
            for start in starts[at : at + _MOST_CHOICES]:
                yield (end, Phase.CLOSED), (start, Phase.OPENING)


def _starts(paragraph: Paragraph, sentence: Run, boundaries: BoundaryStats) -> list[int]:
    words, (first, last) = paragraph.words, sentence
    return [
        gap
        for gap in range(first, last)
        if gap == first or words[gap - 1] in boundaries.before_start or words[gap] in boundaries.after_start
    ]


def _ends(paragraph: Paragraph, sentence: Run, boundaries: BoundaryStats) -> list[int]:
    words, (first, last) = paragraph.words, sentence
    return [
        gap
        for gap in range(first + 1, last + 1)
        if gap == last or words[gap] in boundaries.after_end or (gap >= last - 2 and is_sign(words[gap]))
    ]


class Lattice:
    """The graphs of many paragraphs, walked side by side so that each array operation serves them all."""

    def __init__(self, paragraphs: Sequence[Sequence[Step]]) -> None:
        depths: list[int] = []
        rows, firsts, lasts = [], [], []
        for steps in paragraphs:
            nodes = sorted({node for step in steps for node in step})
            number = {node: index for index, node in enumerate(nodes, len(depths))}
            firsts.append(len(depths))
            depths += range(len(nodes))
            lasts.append(len(depths) - 1)
            rows += [(number[source], number[target], lasts[-1]) for source, target in steps]
        self._firsts, self._lasts, self._size = firsts, lasts, len(depths)
        self._sources, self._targets, self._last_of_step = np.array(rows).T
        depth_of_step = np.array(depths)[self._sources]
        order = np.argsort(depth_of_step, kind="stable")
        layers = np.split(order, np.flatnonzero(np.diff(depth_of_step[order])) + 1)
        self._layers = [(steps, self._sources[steps], self._targets[steps]) for steps in layers]

    def weigh(self, scores: Numbers) -> tuple[float, Numbers]:
        """Forward-backward: the log of all paths' summed weight, and each step's probability."""
        forward, backward = np.full((2, self._size), -np.inf)
        forward[self._firsts] = backward[self._lasts] = 0
        for steps, sources, targets in self._layers:
            np.logaddexp.at(forward, targets, forward[sources] + scores[steps])
        for steps, sources, targets in reversed(self._layers):
            np.logaddexp.at(backward, sources, backward[targets] + scores[steps])
        through = forward[self._sources] + scores + backward[self._targets]
        return float(forward[self._lasts].sum()), np.exp(through - forward[self._last_of_step])

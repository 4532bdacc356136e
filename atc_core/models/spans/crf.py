"""A semi-Markov conditional random field: it weighs whole spans, and the text between them."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from atc_core.documents import Document
from atc_core.models.optimizing import Numbers, likeliest_weights
from atc_core.models.spans.boundary_stats import BoundaryStats, count_boundaries
from atc_core.models.spans.features import EMPHASIS, describe_steps
from atc_core.models.spans.lattice import Lattice, Phase, path_of, possible_steps
from atc_core.models.spans.text import Paragraph, Run, read_paragraphs

# A span is proposed from this probability. So is a less likely one whose words are likely to be in some span,
# since adding a span, with its label and links, takes more edits than moving or deleting one.
THRESHOLD = 0.3
LEAST_PROBABILITY, LEAST_COVERAGE = 0.1, 0.6
# The standard deviation of the prior on each weight.
SPREAD = 0.6
# In a pool of few words, a sentence's place says more than its wording, so those weights may grow more.
WORDS_LEARNED, PLACE_EMPHASIS = (0, 15_000), (4, 1)
ITERATIONS = 50
# About 700 essays. Bounds the time and memory of a fit, however large the pool.
MOST_WORDS = 250_000
_CERTAIN = 1000


class Opinion(NamedTuple):
    """Another model's view of a paragraph, and the powers with which it and the CRF count."""

    # A row for each word: that it is outside any span, begins one, or continues one.
    log_probabilities: Numbers
    power: float
    crf_power: float


class SpanCrf(BaseModel):
    boundaries: BoundaryStats
    weights: dict[str, float]

    @classmethod
    def load(cls, model: bytes) -> SpanCrf:
        return cls.model_validate_json(zlib.decompress(model))

    def runs(
        self,
        paragraph: Paragraph,
        opinion: Opinion | None = None,
        kept: Sequence[Run] = (),
        barred: Sequence[Run] = (),
    ) -> list[Run]:
        """The probable spans, given the `kept` ones and apart from the `barred` words.

        Of two that overlap, the more probable stays.
        """
        steps = sorted(set(possible_steps(paragraph, self.boundaries, kept)))
        described = describe_steps(paragraph, steps, self.boundaries)
        scores = np.array([sum(self.weights.get(name, 0.0) for name in features) for features in described])
        starts, phases, ends = np.array([(start, phase, end) for (start, phase), (end, _) in steps]).T
        is_span = phases == Phase.OPENED
        if opinion is not None:
            scores *= opinion.crf_power
            scores[is_span] += opinion.power * _in_opinion(
                opinion.log_probabilities, starts[is_span], ends[is_span]
            )
        for start, end in barred:
            scores[is_span & (starts < end) & (start < ends)] -= _CERTAIN
        for start, end in kept:
            scores[is_span & (starts == start) & (ends == end)] += _CERTAIN * (len(barred) + 1)
        _, probabilities = Lattice([steps]).weigh(scores)
        starts, ends, probabilities = starts[is_span], ends[is_span], probabilities[is_span]
        size = len(paragraph.words) + 1
        inside = np.bincount(starts, probabilities, size) - np.bincount(ends, probabilities, size)
        covered = np.concatenate([[0], inside.cumsum().cumsum()])
        coverage = (covered[ends] - covered[starts]) / (ends - starts)
        likely = (probabilities >= THRESHOLD) | (
            (probabilities >= LEAST_PROBABILITY) & (coverage >= LEAST_COVERAGE)
        )
        probable = zip(
            (-probabilities[likely]).tolist(), starts[likely].tolist(), ends[likely].tolist(), strict=True
        )
        taken = np.zeros(len(paragraph.words), dtype=bool)
        for start, end in barred:
            taken[start:end] = True
        runs = []
        for _, start, end in sorted(probable):
            if not taken[start:end].any():
                taken[start:end] = True
                runs.append((start, end))
        return sorted(runs)


def _in_opinion(opinion: Numbers, starts: Any, ends: Any) -> Numbers:
    """For each span, how much likelier its words are in it than outside any."""
    outside, begins, continues = opinion.T
    inside = np.concatenate([[0], (continues - outside).cumsum()])
    found: Numbers = (begins - outside)[starts] + inside[ends] - inside[starts + 1]
    return found


def fit(documents: Sequence[Document], first_line_is_title: bool) -> bytes:
    """Fits a model and returns it as compressed JSON. Some document must have a word."""
    from scipy.sparse import csr_array

    marked = list(marked_paragraphs(documents, first_line_is_title))
    boundaries = count_boundaries(marked)
    column_of: dict[str, int] = defaultdict(count().__next__)
    columns, row_ends = array("i"), array("i", [0])
    graphs, chosen = [], []
    for paragraph, runs in marked:
        path = path_of(paragraph, runs)
        steps = sorted(path.union(possible_steps(paragraph, boundaries)))
        graphs.append(steps)
        chosen += [float(step in path) for step in steps]
        for features in describe_steps(paragraph, steps, boundaries):
            columns.extend(map(column_of.__getitem__, features))
            row_ends.append(len(columns))
    table = csr_array((np.ones(len(columns)), columns, row_ends))
    repeated = table.sum(axis=0) > 1
    names = [name for name, kept in zip(column_of, repeated, strict=True) if kept]
    words = sum(len(paragraph.words) for paragraph, _ in marked)
    emphasis = EMPHASIS | {"place": float(np.interp(words, WORDS_LEARNED, PLACE_EMPHASIS))}
    spreads = SPREAD * np.array([emphasis.get(name.partition(" ")[0], 1.0) for name in names])
    weights = likeliest_weights(
        table[:, repeated], np.array(chosen), Lattice(graphs).weigh, spreads, ITERATIONS
    )
    rounded = {name: weight for name, weight in zip(names, weights.round(3).tolist(), strict=True) if weight}
    return zlib.compress(SpanCrf(boundaries=boundaries, weights=rounded).model_dump_json().encode())


def marked_paragraphs(
    documents: Sequence[Document], first_line_is_title: bool
) -> Iterator[tuple[Paragraph, list[Run]]]:
    words = 0
    for document in documents:
        for paragraph in read_paragraphs(document, first_line_is_title):
            yield paragraph, paragraph.runs(document.spans)
            words += len(paragraph.words)
            if words >= MOST_WORDS:
                return

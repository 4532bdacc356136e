"""A semi-Markov conditional random field: it weighs whole spans, and the text between them."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
from pydantic import BaseModel

from atc_core.documents import Document
from atc_core.models.spans.boundary_stats import BoundaryStats, count_boundaries
from atc_core.models.spans.features import EMPHASIS, describe_steps
from atc_core.models.spans.lattice import Lattice, Numbers, Phase, path_of, possible_steps
from atc_core.models.spans.text import Paragraph, Run, read_paragraphs

THRESHOLD = 0.35
# The standard deviation of the prior on each weight.
SPREAD = 0.6
# In a pool of few words, a sentence's place says more than its wording, so those weights may grow more.
WORDS_LEARNED, PLACE_EMPHASIS = (0, 15_000), (4, 1)
ITERATIONS = 50
# About 700 essays. Bounds the time and memory of a fit, however large the pool.
MOST_WORDS = 250_000


class SpanCrf(BaseModel):
    boundaries: BoundaryStats
    weights: dict[str, float]

    @classmethod
    def load(cls, model: bytes) -> SpanCrf:
        return cls.model_validate_json(zlib.decompress(model))

    def runs(self, paragraph: Paragraph) -> list[Run]:
        """The probable spans. Of two that overlap, the more probable stays."""
        steps = sorted(set(possible_steps(paragraph, self.boundaries)))
        scores = [
            sum(self.weights.get(name, 0.0) for name in features)
            for features in describe_steps(paragraph, steps, self.boundaries)
        ]
        _, probabilities = Lattice([steps]).weigh(np.array(scores))
        probable = [
            (-probability, start, end)
            for probability, ((start, phase), (end, _)) in zip(probabilities, steps, strict=True)
            if phase == Phase.OPENED and probability >= THRESHOLD
        ]
        taken = np.zeros(len(paragraph.words), dtype=bool)
        runs = []
        for _, start, end in sorted(probable):
            if not taken[start:end].any():
                taken[start:end] = True
                runs.append((start, end))
        return sorted(runs)


def fit(documents: Sequence[Document], first_line_is_title: bool) -> bytes:
    """Fits a model and returns it as compressed JSON. Some document must have a word."""
    from scipy.sparse import csr_array

    marked = list(_marked_paragraphs(documents, first_line_is_title))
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
    weights = _likeliest_weights(table[:, repeated], np.array(chosen), Lattice(graphs), spreads)
    rounded = {name: weight for name, weight in zip(names, weights.round(3).tolist(), strict=True) if weight}
    return zlib.compress(SpanCrf(boundaries=boundaries, weights=rounded).model_dump_json().encode())


def _marked_paragraphs(
    documents: Sequence[Document], first_line_is_title: bool
) -> Iterator[tuple[Paragraph, list[Run]]]:
    words = 0
    for document in documents:
        for paragraph in read_paragraphs(document.text, first_line_is_title):
            yield paragraph, paragraph.runs(document.spans)
            words += len(paragraph.words)
            if words >= MOST_WORDS:
                return


def _likeliest_weights(table: Any, chosen: Numbers, lattice: Lattice, spreads: Numbers) -> Numbers:
    """Maximises the likelihood. `table` is steps by features; `chosen` is 1 on the marked paths."""
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    # Searching in units of each weight's rough uncertainty needs far fewer iterations.
    units = (spreads**-2 + 0.05 * (table.T @ (chosen + 0.02))) ** -0.5

    def loss_and_slope(point: Numbers) -> tuple[float, Numbers]:
        weights = point * units
        scores, pull = table @ weights, weights / spreads**2
        log_total, probabilities = lattice.weigh(scores)
        loss = log_total - scores @ chosen + weights @ pull / 2
        return loss, (table.T @ (probabilities - chosen) + pull) * units

    # With more threads, sums would be rounded differently from one machine to the next.
    with threadpool_limits(1):
        found = minimize(
            loss_and_slope, np.zeros(len(units)), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
        )
    weights: Numbers = found.x * units
    return weights

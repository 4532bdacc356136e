"""How sure a macro-F1 is. Whole documents are resampled, since their components err together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import LabelScheme
from atc_core.evaluation.records import Evaluation, ScoredDocument
from atc_core.evaluation.scores import folded, scored_labels, span_counts
from atc_core.support import AtcError, counted

RESAMPLES = 2000

Interval = tuple[float, float]
Counts = NDArray[np.float64]


@dataclass(frozen=True)
class Comparison:
    """The second run's macro-F1 minus the first's."""

    difference: float
    interval: Interval
    p_value: float
    documents: int

    def __str__(self) -> str:
        low, high = self.interval
        verdict = "Chance is unlikely to explain that." if self.p_value < 0.05 else "That could be chance."
        return (
            f"Macro-F1 {self.difference:+.3f} (95% interval {low:+.3f} to {high:+.3f}) on "
            f"{counted(self.documents, 'document')}; paired permutation test, p = {self.p_value:.2g}. "
            f"{verdict}"
        )


def _counts(documents: Sequence[ScoredDocument], scheme: LabelScheme) -> Counts:
    """For each document and label: its hits, and how often it is gold or predicted. F1 needs no more."""
    column = {name: index for index, name in enumerate(scored_labels(scheme))}
    counts = np.zeros((len(documents), 2, len(column)))
    for row, document in enumerate(documents):
        for gold, predicted in (folded(outcome, scheme) for outcome in document.outcomes):
            for label in filter(None, (gold, predicted)):
                counts[row, 0, column[label]] += gold == predicted
                counts[row, 1, column[label]] += 1
    return counts


def _macro_f1(weights: Counts, counts: Counts, plus: Counts | int = 0) -> Counts:
    totals = np.tensordot(weights, counts, axes=1) + plus
    scores: Counts = (totals[..., 0, :] / np.maximum(totals[..., 1, :], 1)).mean(axis=-1)
    return scores


def _resamples(documents: int) -> Counts:
    return (
        np.random.default_rng(0).multinomial(documents, [1 / documents] * documents, RESAMPLES).astype(float)
    )


def _middle(values: Counts) -> Interval:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def macro_f1_interval(*runs: Evaluation) -> Interval:
    """The 95% percentile bootstrap. For several seeds on the same documents, that of their mean."""
    weights = _resamples(len(runs[0].documents))
    return _middle(
        np.mean([_macro_f1(weights, _counts(run.documents, run.recipe.scheme)) for run in runs], axis=0)
    )


def span_f1_intervals(run: Evaluation) -> dict[str, Interval]:
    """The 95% intervals of the span scores, by their names in `SpanScores`."""
    counts = np.array([span_counts(document.outcomes, run.recipe.scheme) for document in run.documents])
    spans, exact, typed = (_resamples(len(counts)) @ counts).T
    return {"exact_span_f1": _middle(2 * exact / spans), "typed_span_f1": _middle(2 * typed / spans)}


def compare(first: Evaluation, second: Evaluation) -> Comparison:
    """A paired bootstrap interval, and a two-sided test that swaps the answers on random documents."""
    for which, run in (("first", first), ("second", second)):
        if run.incomplete:
            raise AtcError(
                f"The {which} run cannot be compared ({run.incomplete}). Run it again, which resumes it."
            )
    ordered = [sorted(run.documents, key=lambda document: document.key) for run in (first, second)]
    tasks = [(run.recipe.find_spans, scored_labels(run.recipe.scheme)) for run in (first, second)]
    if [d.key for d in ordered[0]] != [d.key for d in ordered[1]] or tasks[0] != tasks[1]:
        raise AtcError("A paired test needs two runs of the same task on the same documents.")
    a, b = (_counts(documents, first.recipe.scheme) for documents in ordered)
    everything, weights = np.ones(len(a)), _resamples(len(a))
    difference = float(_macro_f1(everything, b) - _macro_f1(everything, a))
    swaps = np.random.default_rng(1).integers(2, size=(RESAMPLES, len(a))).astype(float)
    by_chance = _macro_f1(swaps, a - b, b.sum(axis=0)) - _macro_f1(swaps, b - a, a.sum(axis=0))
    p_value = (1 + np.sum(np.abs(by_chance) >= abs(difference) - 1e-12)) / (1 + RESAMPLES)
    return Comparison(
        difference, _middle(_macro_f1(weights, b) - _macro_f1(weights, a)), float(p_value), len(a)
    )

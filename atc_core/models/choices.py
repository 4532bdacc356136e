"""A log-linear model that chooses one of each question's options, by their hashed features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atc_core.models.features.hashed import HASH_BITS, Indices
from atc_core.models.optimizing import Numbers, likeliest_weights

Weights = NDArray[np.float16]

_SPREAD = 0.6
_ITERATIONS = 35


@dataclass(frozen=True)
class Options:
    """A row for each option: where its features' weights stand, and their values."""

    places: Indices
    values: NDArray[np.float32]

    def scores(self, weights: Weights) -> Numbers:
        found: Numbers = np.einsum("...f,...f", weights.take(self.places).astype(np.float32), self.values)
        return found


@dataclass(frozen=True)
class Cases:
    """Options to learn from. `questions` numbers the one that each belongs to; `right` marks the answers."""

    options: Options
    questions: Indices
    right: NDArray[np.bool_]


def stacked(options: Sequence[Options]) -> Options:
    """Options of one shape, along a new axis after that of their rows."""
    return Options(
        np.stack([each.places for each in options], axis=1),
        np.stack([each.values for each in options], axis=1),
    )


def cases_of_rows(options: Options, right: NDArray[np.bool_]) -> Cases:
    """For `stacked` options, in which each row is one question."""
    rows, width, features = options.places.shape
    flat = Options(options.places.reshape(-1, features), options.values.reshape(-1, features))
    return Cases(flat, np.arange(rows).repeat(width), right.ravel())


def fit_choices(all_cases: Sequence[Cases], further: int = 0) -> Weights:
    """A weight for each hash, and for so many `further` features. A question with no answer is ignored."""
    from scipy.sparse import csr_array

    weights = np.zeros(2**HASH_BITS + further, dtype=np.float16)
    places, values, sizes, questions, asked = [], [], [], [], 0
    for cases in all_cases:
        used = cases.options.values != 0
        places.append(cases.options.places[used].astype(np.int32))
        values.append(cases.options.values[used])
        sizes.append(used.sum(axis=1))
        questions.append(cases.questions + asked)
        asked += int(cases.questions.max(initial=-1)) + 1
    if not asked:
        return weights
    ends = np.concatenate([[0], *sizes]).cumsum()
    table = csr_array(
        (np.concatenate(values).astype(float), np.concatenate(places), ends), (len(ends) - 1, len(weights))
    )
    question, right = np.concatenate(questions), np.concatenate([cases.right for cases in all_cases])
    answers = np.bincount(question, right)[question]
    repeated = np.flatnonzero(np.bincount(table.indices) > 1)
    if (answered := answers > 0).any() and len(repeated):
        table, question = table[answered][:, repeated], np.unique(question[answered], return_inverse=True)[1]

        def weigh(scores: Numbers) -> tuple[float, Any]:
            odds = np.exp(scores.clip(-200, 200))
            totals = np.bincount(question, odds)
            return np.log(totals).sum(), odds / totals[question]

        chosen, spreads = right[answered] / answers[answered], np.full(len(repeated), _SPREAD)
        weights[repeated] = likeliest_weights(table, chosen, weigh, spreads, _ITERATIONS)
    return weights


def softmax(scores: Numbers) -> Numbers:
    """Along the last axis, where some score must be finite."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Numbers = odds / odds.sum(axis=-1, keepdims=True)
    return shares

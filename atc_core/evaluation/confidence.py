"""Whether a model's confidence can be trusted, and how much checking it saves."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

import numpy as np

from atc_core.documents import LabelScheme
from atc_core.evaluation.records import Outcome
from atc_core.evaluation.scores import folded


@dataclass(frozen=True)
class Bin:
    confidence: float
    accuracy: float
    components: int


@dataclass(frozen=True)
class Confidence:
    """Accuracy in ten bins of confidence. `errors_found[x]` is the share in the least sure x%."""

    bins: list[Bin]
    calibration_error: float
    errors_found: list[float]


def judge_confidence(outcomes: Sequence[Outcome], scheme: LabelScheme) -> Confidence:
    judged = sorted((outcome.confidence, len(set(folded(outcome, scheme))) == 1) for outcome in outcomes)
    bins = [
        Bin(
            fmean(confidence for confidence, _ in members), fmean(right for _, right in members), len(members)
        )
        for members in (list(group) for _, group in groupby(judged, lambda pair: min(int(pair[0] * 10), 9)))
    ]
    error = sum(abs(each.confidence - each.accuracy) * each.components for each in bins) / len(judged)
    # Between equally sure components there is no order, so their errors are spread evenly among them.
    checked, found = [0], [0]
    for _, group in groupby(judged, lambda pair: pair[0]):
        wrong = [not right for _, right in group]
        checked.append(checked[-1] + len(wrong))
        found.append(found[-1] + sum(wrong))
    shares = np.interp(np.linspace(0, len(judged), 101), checked, found) / max(1, found[-1])
    return Confidence(bins, error, shares.tolist())

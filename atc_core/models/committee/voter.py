"""A CRF and a small network, whose probabilities are multiplied. Folders of 0.2.0 hold just these."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np

from atc_core.documents import Document, Example, LabelScheme, Vote
from atc_core.models.committee.crf import Crf, Recipe, fit
from atc_core.models.committee.network import SpanNetwork, fit_network
from atc_core.models.features.terms import Emphasis
from atc_core.models.optimizing import Numbers

RECIPE = Recipe(Emphasis(place=1, size=1, overlap=1, context=0.8, content=0.5), l2=2, iterations=50)
# On a pool as small as the samples, for which the first page waits, the CRF settles sooner.
FEW_SPANS, FEW_ITERATIONS = 1500, 20
# The power to which each learner's probabilities are raised, after learning from no spans and from many.
# The network is the better of the two on a large pool, and overconfident on a small one.
SPANS_LEARNED = 0, 1800
NETWORK_POWER = 0.18, 0.58
CRF_POWER = 0.68, 0.36
# Leans towards the rarer labels, which both learners suggest too seldom.
RARITY_POWER = 0.25
# The CRF rounds its probabilities, and a zero would be a veto.
_LEAST = 1e-6


def voter_arrays(examples: Sequence[Example], scheme: LabelScheme, seed: int) -> dict[str, Any]:
    """Fits both learners, and returns the arrays of which a `Voter` reads an archive."""
    counts = Counter(label for example in examples for label in example.labels)
    recipe = replace(RECIPE, iterations=FEW_ITERATIONS) if counts.total() < FEW_SPANS else RECIPE
    return {
        "crf": np.frombuffer(fit(examples, scheme, recipe), dtype=np.uint8),
        "label_counts": [counts[name] for name in scheme.names],
        **fit_network(examples, scheme, seed).as_arrays(),
    }


class Voter:
    """A fitted member, which threads may share."""

    def __init__(self, model: bytes, scheme: LabelScheme) -> None:
        self._scheme = scheme
        with np.load(BytesIO(model), allow_pickle=False) as arrays:
            self._crf = Crf(arrays["crf"].tobytes(), scheme, RECIPE)
            self._network = SpanNetwork.from_arrays(arrays)
            counts = arrays["label_counts"]
        self._network_power = np.interp(counts.sum(), SPANS_LEARNED, NETWORK_POWER)
        self._crf_power = np.interp(counts.sum(), SPANS_LEARNED, CRF_POWER)
        self._leaning = (counts > 0) / (counts + 1) ** RARITY_POWER

    def votes(self, document: Document) -> tuple[Vote, ...]:
        rows = self.probabilities(document).round(6).tolist() if document.spans else []
        return tuple(Vote.most_probable(dict(zip(self._scheme.names, row, strict=True))) for row in rows)

    def probabilities(self, document: Document) -> Numbers:
        """A row for each span. The document must have at least one."""
        by_crf = np.array([list((vote.probabilities or {}).values()) for vote in self._crf.votes(document)])
        by_network = self._network.probabilities(document, self._scheme.first_line_is_title)
        odds = (
            (by_crf + _LEAST) ** self._crf_power
            * (by_network + _LEAST) ** self._network_power
            * self._leaning
        )
        shares: Numbers = odds / odds.sum(axis=1, keepdims=True)
        return shares

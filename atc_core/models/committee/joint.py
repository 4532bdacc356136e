"""A member of the committee, which weighs labels together with the links that they allow.

To the probabilities of a `Voter` it adds two things: how likely each component is to lead to another, and how
often each label stands in one paragraph.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from io import BytesIO

import numpy as np

from atc_core.documents import Document, Example, LabelScheme
from atc_core.models.choices import Cases, Options, fit_choices, softmax
from atc_core.models.committee.voter import Voter, voter_arrays
from atc_core.models.features.hashed import Indices, joined
from atc_core.models.features.wording import wording_of
from atc_core.models.links.learner import MOST_COMPONENTS, right_targets
from atc_core.models.links.structure import candidates
from atc_core.models.links.teaching import Conventions, taught_relations
from atc_core.models.optimizing import Numbers
from atc_core.models.patterns import paragraphs_of, pull

LINK_POWER, PATTERN_POWER = 0.25, 0.9
# Both grow from nothing between these numbers of components learned. A few texts' habits mislead.
COMPONENTS_LEARNED = 200, 800
# The CRF has learned some of the patterns already, so together they would be too sure.
TEMPER = 0.85
# A probability of 0 would be a veto.
_LEAST = 1e-4


@lru_cache(maxsize=4)
def _links(document: Document, title: bool, reach: int, crossing: bool) -> tuple[Options, Indices, Indices]:
    """Each pair's options as a relation, whatever the labels, with their sources and targets."""
    wording = wording_of(document, title)
    sources, targets = candidates(wording.paragraphs, reach, crossing)
    as_target = wording.of_spans.of(targets).within(0.4, sources == targets)
    features = joined(wording.of_targets(sources, targets), as_target)
    return Options(features.places("link"), features.values), sources, targets


def _link_cases(examples: Sequence[Example], scheme: LabelScheme, usual: Conventions) -> Iterator[Cases]:
    # Where relations cross paragraphs, each component has many more pairs.
    room = MOST_COMPONENTS * 4
    for example in examples:
        if room > 0 and (relations := taught_relations(example, scheme)) is not None:
            options, *pairs = _links(
                example.document, scheme.first_line_is_title, usual.reach, usual.crossing
            )
            room -= len(pairs[0])
            yield Cases(options, pairs[0], right_targets(relations, len(example.labels), *pairs))


def fit_joint_voter(examples: Sequence[Example], scheme: LabelScheme, seed: int) -> bytes:
    """Fits a member, and returns it as an archive of plain arrays in NumPy's format."""
    usual = Conventions.of(examples, scheme)
    archive = BytesIO()
    np.savez_compressed(
        archive,
        usual=np.frombuffer(usual.model_dump_json().encode(), dtype=np.uint8),
        choices=fit_choices(list(_link_cases(examples, scheme, usual))),
        **voter_arrays(examples, scheme, seed),
    )
    return archive.getvalue()


class JointVoter(Voter):
    """A fitted member, which threads may share."""

    def __init__(self, model: bytes, scheme: LabelScheme) -> None:
        super().__init__(model, scheme)
        with np.load(BytesIO(model), allow_pickle=False) as arrays:
            self._usual = Conventions.model_validate_json(arrays["usual"].tobytes())
            self._choices, self._counts = arrays["choices"], arrays["label_counts"]
        self._trust = np.interp(self._counts.sum(), COMPONENTS_LEARNED, (0, 1))
        self._patterns = np.array(self._usual.patterns) * PATTERN_POWER * self._trust

    def probabilities(self, document: Document) -> Numbers:
        scores = np.log(super().probabilities(document) + _LEAST**2)
        scores[:, self._counts == 0] = -np.inf
        if self._usual.unlinked:
            scores += LINK_POWER * self._trust * self._by_links(document, softmax(scores))
        sizes, parts = paragraphs_of(document, self._scheme)
        scores *= TEMPER
        return softmax(scores + pull(softmax(scores), sizes, self._patterns[parts]))

    def _by_links(self, document: Document, probabilities: Numbers) -> Numbers:
        """For each span and label, the log of how much better the links speak for it than the labels do."""
        usual = self._usual
        options, sources, targets = _links(
            document, self._scheme.first_line_is_title, usual.reach, usual.crossing
        )
        odds = np.exp(options.scores(self._choices).clip(-50, 50))
        by_links = (odds[sources == targets] / np.bincount(sources, odds))[:, None]
        shares = np.array(usual.unlinked)
        by_labels = (probabilities @ shares)[:, None]
        unlinked, linked = (
            (by_links + _LEAST) / (by_labels + _LEAST),
            (1 + _LEAST - by_links) / (1 + _LEAST - by_labels),
        )
        found: Numbers = np.log(shares * unlinked + (1 - shares) * linked)
        return found

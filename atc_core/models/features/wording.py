"""Hashed features of spans and of pairs of spans. None of them knows a label or a list of words."""

from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from atc_core.documents import Document
from atc_core.documents.layout import body_of
from atc_core.documents.text.sentences import index_at
from atc_core.models.features.hashed import Hashed, Indices, bags, joined, measure
from atc_core.models.features.profiles import profile
from atc_core.models.features.terms import PARTS, grams, part_of, passage_at, stems_of
from atc_core.support.memory import DOCUMENTS_CACHED

_MOST_CUES = 6
# The row after the last span's stands for no span.
_NOBODY = -1


class Wording:
    """A document's spans, read once. It must have at least one. Methods take spans by their indices."""

    def __init__(self, document: Document, first_line_is_title: bool) -> None:
        body, profiles = body_of(document, first_line_is_title), profile(document, first_line_is_title)
        places = body.places
        passages = [passage_at(body.document, index, place) for index, place in enumerate(places)]
        self.paragraphs = np.repeat(np.arange(len(profiles)), [len(each.terms) for each in profiles])
        self._sentences = np.array([index_at(body.sentences, place.sentence[0]) for place in places])
        self._parts = np.array([PARTS.index(part_of(place, body)) for place in places])
        self._ends = np.array([place.first_in_paragraph + 2 * place.last_in_paragraph for place in places])
        self._sizes = np.log([(len(passage.words) + 1) / 15 for passage in passages])
        # Some corpora keep the connective inside the span.
        cues = [
            [*grams("cue", ["^", *p.lead_in[-_MOST_CUES:], "$"])[1:], f"opens {(p.lead_in + p.words)[:1]}"]
            for p in passages
        ]
        self._cues = bags([*(dict.fromkeys(each, 1.0) for each in cues), {"nobody": 1.0}])
        self._stems = [stems_of(passage.words) for passage in passages]
        self._rarity = {stem: 1 / count for stem, count in Counter(chain(*self._stems)).items()}
        indices = np.arange(len(places))
        self._next = np.where(self._ends & 2, _NOBODY, indices + 1)
        measurements = np.vstack([each.measurements for each in profiles])
        columns = np.broadcast_to(np.arange(measurements.shape[1], dtype=np.uint64), measurements.shape)
        self.of_spans = joined(
            self._of_surroundings(np.where(self._ends & 1, _NOBODY, indices - 1)),
            bags([terms for each in profiles for terms in each.terms]).within(0.45, "term"),
            Hashed(columns, measurements).within(0.2, "measurement"),
        )

    def _of_surroundings(self, previous: Indices) -> Hashed:
        following, parts, sentences = self._next, self._parts, self._sentences
        shared = [(other != _NOBODY) & (sentences[other] == sentences) for other in (previous, following)]
        return joined(
            measure(0.7, "part", parts),
            measure(0.7, "place", parts, self._ends),
            measure(0.7, "sentence", parts, *shared),
            self._cues.of(np.arange(len(parts))).within(0.8, "own"),
            self._cues.of(previous).within(0.4, "previous"),
            self._cues.of(following).within(0.9, "next"),
            self._cues.of(np.where(following == _NOBODY, _NOBODY, following[following])).within(0.2, "later"),
        )

    def _overlap(self, sources: Indices, targets: Indices) -> Any:
        """How many stems each pair shares. A stem counts less the more spans have it."""
        stems, rarity = self._stems, self._rarity
        # Sorted, or sums would be rounded differently from one process to the next.
        shared = [
            sum(sorted(map(rarity.__getitem__, stems[source] & stems[target]))) if source != target else 0
            for source, target in zip(sources.tolist(), targets.tolist(), strict=True)
        ]
        return np.sqrt(shared)

    def _standing(self, sources: Indices, targets: Indices) -> Any:
        """Where the target stands: before or after, and in that sentence, beside it, further or apart."""
        beside = 1 + (self._sentences[sources] != self._sentences[targets])
        nearness = np.where(abs(targets - sources) > 1, 3, beside)
        apart = self.paragraphs[sources] != self.paragraphs[targets]
        return np.sign(targets - sources) * np.where(apart, 4, nearness)

    def of_targets(self, sources: Indices, targets: Indices) -> Hashed:
        """For choosing a target. A source that is its own target stands for no relation."""
        standing, direction = self._standing(sources, targets), np.sign(targets - sources)
        sentences = (self._sentences[targets] - self._sentences[sources]).clip(-4, 4)
        overlap, cues = self._overlap(sources, targets), self._cues.of(targets)
        return joined(
            measure(1.4, "standing", standing),
            measure(1.0, "sentences", sentences, direction),
            measure(1.0, "ends", self._ends[targets], direction),
            measure(0.7, "both ends", self._ends[sources], self._ends[targets], standing),
            measure(0.7, "parts", self._parts[sources], self._parts[targets], direction),
            measure(2.0 * overlap, "overlap", abs(direction)),
            measure(0.7 * overlap, "overlap by standing", standing),
            measure(0.5 * self._sizes[targets], "target size", direction),
            measure(0.5 * self._sizes[sources], "source size", standing),
            cues.within(0.8, "target", direction),
            cues.within(0.5, "target by standing", standing),
            self._cues.of(sources).within(0.65, "source", standing),
            self._cues.of(self._next[targets]).within(0.2, "after target", direction),
        )

    def of_types(self, sources: Indices, targets: Indices) -> Hashed:
        """For choosing a relation's type: what the pair adds to its source's own features."""
        standing, direction = self._standing(sources, targets), np.sign(targets - sources)
        between = np.where(abs(targets - sources) > 1, np.maximum(sources, targets) - 1, _NOBODY)
        return joined(
            measure(0.6, "type by standing", standing),
            measure(0.6, "type by ends", self._ends[targets], direction),
            self._cues.of(targets).within(0.5, "type by target", direction),
            self._cues.of(sources).within(0.6, "type by source", direction),
            self._cues.of(between).within(0.6, "type by what is between", direction),
        )


@lru_cache(maxsize=DOCUMENTS_CACHED)
def wording_of(document: Document, first_line_is_title: bool) -> Wording:
    return Wording(document, first_line_is_title)

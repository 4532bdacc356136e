"""Each span as measurements and terms. None of them knows a label or a list of words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from atc_core.documents import Document, Range, Span
from atc_core.documents.layout import Body, body_of, title_of
from atc_core.documents.text.sentences import index_at
from atc_core.models.features.terms import Features, Passage, grams, passage_at, stems_of, words_in
from atc_core.support.memory import DOCUMENTS_CACHED

Floats = NDArray[np.float32]

# A span is compared one by one with only this many others, so that time grows in step with the text.
_MOST_COMPARED = 8
# Enough characters for the first words of a sentence.
_OPENING_REACH = 60
# So many measurements, at the end of a row, concern a span's words and not its place.
_OF_WORDING = 23


@dataclass(frozen=True)
class Profile:
    """The spans of one paragraph: for each, a row of measurements and its weighted terms."""

    measurements: Floats
    terms: list[Features]

    @property
    def wording(self) -> Floats:
        return self.measurements[:, -_OF_WORDING:]


class _Echoes:
    """How much each span resembles the other parts of its document."""

    def __init__(self, text: str, body: Body, title: str, passages: Sequence[Passage]) -> None:
        self._sentences = len(body.sentences)
        self._spread = Counter(
            stem for start, end in body.sentences for stem in stems_of(words_in(text[start:end]))
        )
        self._spans = [self._vector(passage.words) for passage in passages]
        self._all = _total(self._spans)
        self._title = self._vector(words_in(title))
        ends = [body.paragraphs[at] if body.paragraphs else (0, 0) for at in (0, -1)]
        self._ends = [self._vector(words_in(text[start:end])) for start, end in ends]
        self._at_ends = [
            [i for i, place in enumerate(body.places) if place.in_introduction][-_MOST_COMPARED:],
            [i for i, place in enumerate(body.places) if place.in_conclusion][:_MOST_COMPARED],
        ]
        self._pairs = [set(pairwise(passage.words)) for passage in passages]

    def of_paragraph(self, indices: range) -> list[list[float]]:
        together = _total(self._spans[index] for index in indices)
        return [self._of_span(index, indices, together) for index in indices]

    def _of_span(self, index: int, indices: range, together: Features) -> list[float]:
        span = self._spans[index]
        itself, with_paragraph = _dot(span, span), _dot(span, together)
        elsewhere = [other for end in self._at_ends for other in end if other not in indices]
        neighbours = index - 1, index + 1, indices[0], indices[-1]
        shares = [
            _dot(span, self._title),
            sum(self._title.get(stem, 0) ** 2 for stem in span),
            *(_dot(span, end) for end in self._ends),
            *(max((self._likeness(index, other) for other in end), default=0) for end in self._at_ends),
            *(self._likeness(index, other) if other in indices else 0 for other in neighbours),
            (with_paragraph - itself) / max(1, len(indices) - 1),
            (_dot(span, self._all) - with_paragraph) / max(1, len(self._spans) - len(indices)),
            sum(weight**2 for stem, weight in span.items() if together[stem] > weight),
            sum(weight**2 for stem, weight in span.items() if self._spread[stem] > 1),
            sum(weight**2 for stem, weight in span.items() if any(stem in end for end in self._ends)),
            max((len(self._pairs[index] & self._pairs[other]) for other in elsewhere), default=0),
        ]
        return [math.sqrt(max(0, share)) for share in shares]

    def _likeness(self, index: int, other: int) -> float:
        return _dot(self._spans[index], self._spans[other]) if index != other else 0

    def _vector(self, words: Sequence[str]) -> Features:
        """The stems' weights, of length 1. A stem counts less the more of the sentences have it."""
        # Sorted, or sums would be rounded differently from one process to the next.
        stems = sorted(stems_of(words))
        weights = [math.log((self._sentences + 2) / (self._spread[stem] + 1)) for stem in stems]
        length = math.hypot(*weights)
        return {stem: weight / length for stem, weight in zip(stems, weights, strict=True)}


@lru_cache(maxsize=DOCUMENTS_CACHED)
def profile(document: Document, first_line_is_title: bool) -> list[Profile]:
    """A Profile for each paragraph that has spans."""
    body = body_of(document, first_line_is_title)
    text, spans = body.document.text, body.document.spans
    passages = [passage_at(body.document, index, place) for index, place in enumerate(body.places)]
    echoes = _Echoes(text, body, title_of(document, first_line_is_title), passages)
    outline = [
        len(body.paragraphs),
        sum(place.in_introduction for place in body.places),
        sum(place.in_conclusion for place in body.places),
    ]
    profiles = []
    for paragraph, group in groupby(range(len(spans)), lambda index: body.places[index].paragraph):
        members = list(group)
        indices = range(members[0], members[-1] + 1)
        bounds = body.paragraphs[paragraph] if paragraph >= 0 else body.places[indices[0]].sentence
        rows, terms = [], []
        for index, echo in zip(indices, echoes.of_paragraph(indices), strict=True):
            passage = passages[index]
            gaps = _gaps(spans, index, indices, passage.place.sentence, bounds)
            counts = [
                *outline,
                *_distances(spans, index, indices, body, bounds),
                *(end - start for start, end in gaps),
                *_sizes(passage, text[spans[index].start : spans[index].end]),
            ]
            rows.append([*(math.log1p(max(0, count)) for count in counts), *echo])
            openings = [words_in(text[start : min(end, start + _OPENING_REACH)])[:4] for start, end in gaps]
            terms.append(_terms(passage, *openings))
        profiles.append(Profile(np.array(rows, dtype=np.float32), terms))
    return profiles


def _gaps(spans: Sequence[Span], index: int, indices: range, sentence: Range, bounds: Range) -> list[Range]:
    """The unmarked sentences before and after a span's own. Where there are none, a range is backwards."""
    previous_end = spans[index - 1].end if index - 1 in indices else bounds[0]
    next_start = spans[index + 1].start if index + 1 in indices else bounds[1]
    # The margins pass over a full stop and a space.
    return [(previous_end + 2, sentence[0]), (sentence[1] + 1, next_start)]


def _distances(spans: Sequence[Span], index: int, indices: range, body: Body, bounds: Range) -> list[float]:
    place, (opening, closing) = body.places[index], bounds
    sentence = index_at(body.sentences, place.sentence[0])
    return [
        place.in_introduction,
        place.in_conclusion,
        place.first_in_paragraph,
        place.last_in_paragraph,
        place.paragraph,
        len(body.paragraphs) - 1 - place.paragraph,
        len(indices),
        index - indices[0],
        indices[-1] - index,
        sentence - index_at(body.sentences, opening),
        index_at(body.sentences, closing - 1) - sentence,
        *(
            other in indices and body.places[other].sentence == place.sentence
            for other in (index - 1, index + 1)
        ),
        (spans[index].start - opening) / (closing - opening),
        (closing - spans[index].end) / (closing - opening),
        spans[indices[0]].start - opening,
        closing - spans[indices[-1]].end,
    ]


def _sizes(passage: Passage, text: str) -> list[float]:
    words = passage.words
    return [
        len(passage.lead_in),
        len(passage.sequel),
        len(words),
        sum(map(len, words)) / max(1, len(words)),
        sum(not word.isalnum() for word in words),
        words.count("0"),
        sum(word[0].isupper() for word in text.split()[1:]),
    ]


def _terms(passage: Passage, before: Sequence[str], after: Sequence[str]) -> Features:
    words = passage.words
    kinds: list[tuple[float, Iterable[str]]] = [
        (1.0, grams("lead-in", ["^", *passage.lead_in, "$"])),
        (1.0, grams("opening", ["^", *(passage.lead_in + words)[:3]])),
        (0.6, (f"stem {word[:5]}" for word in words)),
        (0.4, (f"ending {word[-3:]}" for word in words if len(word) > 4)),
        (0.4, (f"pair {first} {second}" for first, second in pairwise([*words, "$"]))),
        (0.6, grams("sequel", passage.sequel[:6])),
        (0.4, (f"before {word}" for word in before)),
        (0.4, (f"after {word}" for word in after)),
    ]
    return {term: weight for weight, terms in kinds for term in terms}


def _total(vectors: Iterable[Features]) -> Features:
    total: Features = {}
    for vector in vectors:
        for stem, weight in vector.items():
            total[stem] = total.get(stem, 0) + weight
    return total


def _dot(short: Features, other: Features) -> float:
    return sum(weight * other[stem] for stem, weight in short.items() if stem in other)

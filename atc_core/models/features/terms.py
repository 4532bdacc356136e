"""Describing each span by its place and its words. No feature knows a label or a list of words."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import fmean

from atc_core.documents import Document
from atc_core.documents.layout import Body, SpanPosition, body_of, title_of
from atc_core.documents.text.sentences import index_at
from atc_core.support.memory import DOCUMENTS_CACHED

Features = dict[str, float]

PARTS = ("whole", "introduction", "body", "conclusion")

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# crfsuite cannot take a NUL or half a surrogate pair.
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[^\s\x00\ud800-\udfff]")
# However long a sentence or a span is, only this many characters of it are read.
_CONTEXT_REACH = 200
_SPAN_REACH = 1000


@dataclass(frozen=True)
class Emphasis:
    """The scale of each kind of feature. A smaller one is regularised harder."""

    place: float
    size: float
    overlap: float
    context: float
    content: float


@dataclass(frozen=True, slots=True)
class Passage:
    """A span's words, and those of its sentence as far as the spans on either side."""

    place: SpanPosition
    lead_in: list[str]
    words: list[str]
    sequel: list[str]


class _Topics:
    """The stems in the parts of a document that a span may echo."""

    def __init__(self, text: str, body: Body, title: str) -> None:
        self.title = stems_of(words_in(title))
        self.paragraphs = [stems_of(words_in(text[start:end])) for start, end in body.paragraphs] or [set()]
        self.spread = Counter(stem for paragraph in self.paragraphs for stem in paragraph)

    def overlaps(self, passages: Sequence[Passage]) -> list[Features]:
        """For each span of one paragraph, the share of its stems that each other part has too."""
        place = passages[0].place
        stems = [stems_of(passage.words) for passage in passages]
        uses = Counter(stem for own in stems for stem in own)
        first = set() if place.in_introduction else self.paragraphs[0]
        last = set() if place.paragraph == len(self.paragraphs) - 1 else self.paragraphs[-1]
        shares = []
        for own in stems:
            in_frame = (own & first) | (own & last)
            shared = {
                "title": len(own & self.title),
                "introduction": len(own & first),
                "conclusion": len(own & last),
                "frame but not title": len(in_frame - self.title),
                "conclusion alone": sum(self.spread[stem] == 2 for stem in own & last),
                "own paragraph": sum(uses[stem] > 1 for stem in own),
                "other paragraphs": sum(self.spread[stem] > 1 for stem in own),
            }
            shares.append({part: count / (len(own) + 1) for part, count in shared.items()})
        return shares


@lru_cache(maxsize=DOCUMENTS_CACHED)
def describe(document: Document, first_line_is_title: bool, emphasis: Emphasis) -> list[list[Features]]:
    """For each paragraph that has spans, the features of each span."""
    body = body_of(document, first_line_is_title)
    topics = _Topics(body.document.text, body, title_of(document, first_line_is_title))
    passages = (passage_at(body.document, index, place) for index, place in enumerate(body.places))
    return [
        _describe_paragraph(list(group), body, topics, emphasis)
        for _, group in groupby(passages, lambda passage: passage.place.paragraph)
    ]


def _describe_paragraph(
    passages: Sequence[Passage], body: Body, topics: _Topics, emphasis: Emphasis
) -> list[Features]:
    part = part_of(passages[0].place, body)
    described = []
    for index, overlap in enumerate(_against_the_rest(topics.overlaps(passages), part)):
        kinds = (
            (emphasis.place, _flags(_place(passages, index, part, body))),
            (emphasis.size, _size(passages, index, part)),
            (emphasis.overlap, overlap),
            (emphasis.context, _flags(_context(passages, index, part))),
            (emphasis.content, _flags(f"word {word}" for word in passages[index].words)),
        )
        described.append(
            {name: scale * value for scale, features in kinds for name, value in features.items()}
        )
    return described


def part_of(place: SpanPosition, body: Body) -> str:
    if len(body.paragraphs) == 1:
        return "whole"
    return "introduction" if place.in_introduction else "conclusion" if place.in_conclusion else "body"


def _place(passages: Sequence[Passage], index: int, part: str, body: Body) -> list[str]:
    place = passages[index].place
    start, end = place.sentence
    opening, closing = body.paragraphs[place.paragraph] if place.paragraph >= 0 else place.sentence
    sentence = index_at(body.sentences, start)
    joins_previous = not place.first_in_paragraph and passages[index - 1].place.sentence[1] > start
    joins_next = not place.last_in_paragraph and passages[index + 1].place.sentence[0] < end
    return [
        "bias",
        part,
        f"{part} first {place.first_in_paragraph} last {place.last_in_paragraph}",
        f"{part} sentences before {min(sentence - index_at(body.sentences, opening), 2)}",
        f"{part} sentences after {min(index_at(body.sentences, closing - 1) - sentence, 2)}",
        f"{part} shares sentence {joins_previous} {joins_next}",
    ]


def _size(passages: Sequence[Passage], index: int, part: str) -> Features:
    """The span's length, and how far it is from either end of its paragraph."""
    distances = (
        f"{part} spans before {min(index, 3)}",
        f"{part} spans after {min(len(passages) - 1 - index, 3)}",
    )
    # Zero at the usual 15 words or so.
    return _flags(distances) | {"length": math.log((len(passages[index].words) + 1) / 15)}


def _against_the_rest(overlaps: Sequence[Features], part: str) -> list[Features]:
    """Each span's overlaps relative to its paragraph's, since the amount varies with the writer."""
    compared: list[Features] = [{} for _ in overlaps]
    for name in overlaps[0]:
        shares = [overlap[name] for overlap in overlaps]
        mean, most = fmean(shares), max(shares)
        for features, share in zip(compared, shares, strict=True):
            features[f"{part} echoes {name}"] = 2 * (share - mean)
            if len(shares) > 1 and share == most > 0:
                features[f"{part} most echoes {name}"] = 1.0
    return compared


def _context(passages: Sequence[Passage], index: int, part: str) -> list[str]:
    """The words around a span, where connectives such as "therefore" stand."""
    passage = passages[index]
    lead_in = passage.lead_in
    names = [
        *grams("lead-in", lead_in),
        *(f"{part} lead-in {word}" for word in lead_in or [""]),
        f"{part} lead-in size {min(len(lead_in).bit_length(), 4)}",
        f"lead-in starts {lead_in[:1]}",
        f"lead-in ends {lead_in[-1:]}",
        f"lead-in ends {lead_in[-2:]}",
        # Some corpora keep the connective inside the span.
        *grams("opening", ["^", *(lead_in or passage.words)[:2]]),
        *grams("sequel", passage.sequel[:6]),
    ]
    if not passage.place.last_in_paragraph:
        names += grams("next lead-in", passages[index + 1].lead_in)
    return names


def passage_at(document: Document, index: int, place: SpanPosition) -> Passage:
    text, spans = document.text, document.spans
    start, end = spans[index].extent
    opening, closing = place.sentence
    previous_end = spans[index - 1].end if index else 0
    next_start = spans[index + 1].start if index + 1 < len(spans) else len(text)
    return Passage(
        place,
        lead_in=words_in(text[max(opening, previous_end, start - _CONTEXT_REACH) : start]),
        words=words_in(text[start : min(end, start + _SPAN_REACH)]),
        sequel=words_in(text[end : min(closing, next_start, end + _CONTEXT_REACH)]),
    )


def words_in(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"\d+", "0", text.casefold()))


def stems_of(words: Iterable[str]) -> set[str]:
    """The stems of the longer words. This needs no stop list or stemmer, and so no language."""
    return {word[:5] for word in words if len(word) > 3}


def grams(kind: str, words: Sequence[str]) -> list[str]:
    pairs = (f"{first} {second}" for first, second in pairwise(words))
    return [f"{kind} {gram}" for gram in (*words, *pairs)] or [f"no {kind}"]


def _flags(names: Iterable[str]) -> Features:
    return dict.fromkeys(names, 1.0)

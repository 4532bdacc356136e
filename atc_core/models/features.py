"""Describing each span by its place and its words. No feature knows a label or a language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from atc_core.documents.document import Document
from atc_core.documents.layout import Layout, lay_out

Features = dict[str, float]

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+|[^\s\x00\ud800-\udfff]")
# However long a sentence or a span is, only this many characters of it are read.
_CONTEXT_REACH = 200
_SPAN_REACH = 1000


@dataclass(frozen=True, slots=True)
class _Wording:
    """A span's words, and those of its sentence up to the spans on either side."""

    before: list[str]
    inside: list[str]
    after: list[str]


@lru_cache(maxsize=512)
def describe(document: Document, first_line_is_title: bool) -> list[list[Features]]:
    """For each paragraph that has spans, the features of each span."""
    layout = lay_out(document, first_line_is_title)
    wordings = [_wording(document, layout, index) for index in range(len(document.spans))]
    paragraphs = []
    for _, group in groupby(range(len(wordings)), lambda index: layout.places[index].paragraph):
        indices = list(group)
        described = []
        for position, index in enumerate(indices):
            place, wording = layout.places[index], wordings[index]
            part = (
                "introduction" if place.in_introduction else "conclusion" if place.in_conclusion else "body"
            )
            names = [
                part,
                f"{part} {place.first_in_paragraph} {place.last_in_paragraph}",
                f"{part} index {min(position, 4)}",
                f"{part} from end {min(len(indices) - 1 - position, 4)}",
                *_grams("before", wording.before),
                *_grams("inside", wording.inside),
                *_grams("after", wording.after),
            ]
            described.append(dict.fromkeys(names, 1.0))
        paragraphs.append(described)
    return paragraphs


def _wording(document: Document, layout: Layout, index: int) -> _Wording:
    text, spans = document.text, document.spans
    start, end = spans[index].extent
    opening, closing = layout.places[index].sentence
    return _Wording(
        before=_words(text[max(opening, start - _CONTEXT_REACH) : start]),
        inside=_words(text[start : min(end, start + _SPAN_REACH)]),
        after=_words(text[end : min(closing, end + _CONTEXT_REACH)]),
    )


def _words(text: str) -> list[str]:
    return _TOKEN.findall(re.sub(r"\d+", "0", text.casefold()))


def _grams(kind: str, words: Sequence[str]) -> Iterator[str]:
    yield from (f"{kind} {word}" for word in words)
    yield from (f"{kind} {first} {second}" for first, second in pairwise(words))

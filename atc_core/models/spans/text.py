"""A text as the span finder reads it: paragraphs of words, with the gaps between them numbered."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from atc_core.documents import Range, Span
from atc_core.documents.text.layout import find_blocks, find_sentences, main_part
from atc_core.documents.text.words import find_words

# From the gap before a run's first word to the gap after its last. Gap `n` comes before word `n`.
Run = tuple[int, int]


@dataclass(frozen=True)
class Paragraph:
    """A paragraph's words, punctuation marks included. `breaks` are the gaps around sentences."""

    ranges: list[Range]
    words: list[str]
    breaks: list[int]
    is_first: bool
    is_last: bool
    title: frozenset[str]

    def span(self, run: Run) -> Span:
        return Span.between(self.ranges[run[0]][0], self.ranges[run[1] - 1][1])

    @property
    def sentences(self) -> list[Span]:
        return list(map(self.span, pairwise(self.breaks)))

    def runs(self, spans: Sequence[Span]) -> list[Run]:
        """The words that spans touch. Gaps are closed, and of two that overlap the earlier, longer wins."""
        runs: list[Run] = []
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            start = bisect_right(self.ranges, span.start, key=lambda word: word[1])
            end = bisect_left(self.ranges, span.end, key=lambda word: word[0])
            if (runs[-1][1] if runs else 0) <= start < end:
                runs.append((start, end))
        return runs


def read_paragraphs(text: str, first_line_is_title: bool) -> list[Paragraph]:
    title, blocks = find_blocks(text, first_line_is_title)
    title_words = frozenset(_spellings(text, find_words(text, title)) if title else ())
    paragraphs, main = [], main_part(blocks)
    for index, block in enumerate(blocks):
        ranges: list[Range] = []
        breaks = [0]
        for sentence in find_sentences(text, block):
            if found := find_words(text, sentence):
                ranges += found
                breaks.append(len(ranges))
        if ranges:
            words = _spellings(text, ranges)
            paragraphs.append(
                Paragraph(ranges, words, breaks, index <= main[0], index >= main[-1], title_words)
            )
    return paragraphs


def is_sign(word: str) -> bool:
    return not word[0].isalnum()


def _spellings(text: str, ranges: Sequence[Range]) -> list[str]:
    return [_spelling(text[start:end]) for start, end in ranges]


@lru_cache(maxsize=20_000)
def _spelling(word: str) -> str:
    plain = unicodedata.normalize("NFKC", word).casefold().replace("’", "'")
    # Half of a surrogate pair could not be stored with the model.
    return re.sub(r"\d+", "0", plain).encode(errors="replace").decode()

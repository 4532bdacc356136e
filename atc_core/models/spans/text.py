"""A text as the span finder reads it: paragraphs of words, with the gaps between them numbered."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise

from atc_core.documents import Document, Range, Span
from atc_core.documents.layout import body_of, layout_of
from atc_core.documents.text.sentences import find_sentences, index_at
from atc_core.documents.text.words import find_words

# From the gap before a run's first word to the gap after its last. Gap `n` comes before word `n`.
Run = tuple[int, int]


@dataclass(frozen=True)
class Paragraph:
    """A paragraph's words and signs, and their ranges in the text. `breaks` are the gaps around sentences."""

    ranges: list[Range]
    words: list[str]
    breaks: list[int]
    is_first: bool
    is_last: bool
    title: frozenset[str]
    # What stands in it and is not body, such as a page number.
    skipped: Sequence[Range] = ()

    def span(self, run: Run) -> Span:
        words = self.ranges[run[0] : run[1]]
        if not self.skipped:
            return Span.between(words[0][0], words[-1][1])
        parts = (list(part) for _, part in groupby(words, lambda word: index_at(self.skipped, word[0])))
        return Span(tuple((part[0][0], part[-1][1]) for part in parts))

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


def read_paragraphs(document: Document, first_line_is_title: bool) -> list[Paragraph]:
    """The paragraphs of its body, which is found without its spans."""
    plain = replace(document, spans=())
    body, blocks = body_of(plain, first_line_is_title), layout_of(plain, first_line_is_title).blocks
    text, moved = body.document.text, body.rewriting.to_original
    skipped = [block.range for block in blocks if not block.is_body]
    title_words = frozenset(_spellings(text, find_words(text, body.title)) if body.title else ())
    paragraphs = []
    for index, block in enumerate(body.all_paragraphs):
        ranges: list[Range] = []
        breaks = [0]
        for sentence in find_sentences(text, block):
            if found := find_words(text, sentence):
                ranges += found
                breaks.append(len(ranges))
        if not ranges:
            continue
        words, ends = _spellings(text, ranges), (index <= body.main[0], index >= body.main[-1])
        if text != document.text:
            ranges = [(moved(start), moved(end, is_end=True)) for start, end in ranges]
        inside = skipped[index_at(skipped, ranges[0][0]) + 1 : index_at(skipped, ranges[-1][0]) + 1]
        paragraphs.append(Paragraph(ranges, words, breaks, *ends, title_words, inside))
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

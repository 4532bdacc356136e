"""Titles, paragraphs and sentences as ranges over a text, and where each span stands among them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from atc_core.documents import Document, Range, Span
from atc_core.support.memory import DOCUMENTS_CACHED

_LINE = re.compile(r"[^\s\ufeff](?:[^\r\n\u2028\u2029]*\S)?")
_LINE_BREAK = re.compile(r"\r\n|[\r\n\u2028\u2029]")
_CLOSERS = "\"'”’»)]"
_STOPS = ".!?…:。！？؟।"
# A name, a date or a word count is at most this long, and a paragraph of argument hardly ever so short.
_ASIDE_LENGTH = 60
_TITLE_LENGTH = 150
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bet al)"
    rf"[.!?…؟।][{re.escape(_CLOSERS)}]*(\s+)|[。！？](\s*)"
)


@dataclass(frozen=True, slots=True)
class SpanPosition:
    """A span's structural features. `paragraph` counts from 0, and is -1 in the title."""

    paragraph: int
    sentence: Range
    first_in_paragraph: bool
    last_in_paragraph: bool
    in_introduction: bool
    in_conclusion: bool


@dataclass(frozen=True, slots=True)
class Layout:
    title: Range | None
    paragraphs: tuple[Range, ...]
    sentences: tuple[Range, ...]
    places: tuple[SpanPosition, ...]


def _can_be_title(line: Range, spans: Sequence[Span]) -> bool:
    """Whether the first line may be a title. A long one with no component may be the set question."""
    start, end = line
    return end - start <= _TITLE_LENGTH or min((span.start for span in spans), default=0) >= end


def find_blocks(
    text: str, first_line_is_title: bool, spans: Sequence[Span] = ()
) -> tuple[Range | None, list[Range]]:
    """The title and the paragraphs. A line is a paragraph, unless the text is hard-wrapped."""
    lines = [line.span() for line in _LINE.finditer(text)]
    title = (
        lines.pop(0) if first_line_is_title and len(lines) > 1 and _can_be_title(lines[0], spans) else None
    )
    unfinished = sum(text[start:end].rstrip(_CLOSERS)[-1:] not in _STOPS for start, end in lines)
    if unfinished * 2 <= len(lines):
        return title, lines
    paragraphs = lines[:1]
    for start, end in lines[1:]:
        if len(_LINE_BREAK.findall(text, paragraphs[-1][1], start)) > 1:
            paragraphs.append((start, end))
        else:
            paragraphs[-1] = (paragraphs[-1][0], end)
    return title, paragraphs


def main_part(paragraphs: Sequence[Range], spans: Sequence[Span] = ()) -> range:
    """The paragraphs' indices, without the short, unmarked lines that writers put above and below a text."""
    marked = {index_at(paragraphs, edge) for span in spans for edge in (span.start, span.end - 1)}
    long = [index for index, (start, end) in enumerate(paragraphs) if end - start > _ASIDE_LENGTH]
    kept = marked.union(long) - {-1} if long else set()
    return range(min(kept, default=0), max(kept, default=len(paragraphs) - 1) + 1)


def display_blocks(document: Document, first_line_is_title: bool) -> list[tuple[Range, bool]]:
    """The title, marked True, and the paragraphs. A span of white space alone gets its own block."""
    title, paragraphs = find_blocks(document.text, first_line_is_title, document.spans)
    blocks = [title, *paragraphs] if title else paragraphs
    hidden = {
        span.fragments[0]
        for span in document.spans
        if all(
            (at := index_at(blocks, end - 1)) < 0 or blocks[at][1] <= start for start, end in span.fragments
        )
    }
    return [(block, block == title) for block in sorted([*blocks, *hidden])]


def find_sentences(text: str, paragraph: Range) -> list[Range]:
    start, end = paragraph
    sentences = []
    for stop in _SENTENCE_END.finditer(text, start, end):
        sentences.append((start, stop.start(stop.lastindex or 0)))
        start = stop.end()
    return [*sentences, (start, end)] if start < end else sentences


def index_at(ranges: Sequence[Range], offset: int) -> int:
    """The last range that starts at or before `offset`, or -1."""
    return bisect_right(ranges, offset, key=lambda found: found[0]) - 1


def title_of(text: str, first_line_is_title: bool) -> str:
    """The title or, where there is none, the first sentence."""
    title, paragraphs = find_blocks(text, first_line_is_title)
    start, end = title or (find_sentences(text, paragraphs[0])[0] if paragraphs else (0, 0))
    return text[start:end]


@lru_cache(maxsize=DOCUMENTS_CACHED)
def lay_out(document: Document, first_line_is_title: bool) -> Layout:
    text = document.text
    title, blocks = find_blocks(text, first_line_is_title, document.spans)
    # Or a word count would take the conclusion's place.
    paragraphs = [blocks[index] for index in main_part(blocks, document.spans)]
    sentences = [sentence for paragraph in paragraphs for sentence in find_sentences(text, paragraph)]
    places: list[SpanPosition] = []
    for paragraph, group in groupby(
        document.spans, lambda span: index_at(paragraphs, _anchor(text, span.extent))
    ):
        spans = list(group)
        for index, span in enumerate(spans):
            first = index_at(sentences, _anchor(text, span.extent))
            start = sentences[first][0] if first >= 0 else span.start
            end = sentences[index_at(sentences, span.end - 1)][1] if first >= 0 else span.end
            places.append(
                SpanPosition(
                    paragraph=paragraph,
                    sentence=(min(start, span.start), max(end, span.end)),
                    first_in_paragraph=index == 0,
                    last_in_paragraph=index == len(spans) - 1,
                    in_introduction=paragraph == 0,
                    in_conclusion=paragraph == len(paragraphs) - 1 and paragraph > 0,
                )
            )
    return Layout(title, tuple(paragraphs), tuple(sentences), tuple(places))


def _anchor(text: str, extent: Range) -> int:
    """The offset of a span's first visible character."""
    start, end = extent
    return end - len(text[start:end].lstrip()) if text[start:end].strip() else start

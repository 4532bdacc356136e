"""Words and signs: the places where a span may begin or end."""

from itertools import pairwise

import regex

from atc_core.documents import Range, Span

# Unicode's word boundaries, so that no span ends inside what a reader sees as one character.
_WORD = regex.compile(r"(?w)(?![\s\ufeff])\X+?\b")
_LINE = regex.compile(r"[^\r\n]+")


def find_words(text: str, within: Range) -> list[Range]:
    """The ranges of the words. Each punctuation mark counts as one."""
    return [word.span() for word in _WORD.finditer(text, *within)]


def words_touching(text: str, start: int, end: int) -> list[Range]:
    """The whole words of which the range holds any part."""
    lines = text.rfind("\n", 0, start) + 1, (text + "\n").find("\n", min(end, len(text)))
    return [(first, last) for first, last in find_words(text, lines) if last > start and first < end]


def span_over(text: str, ranges: list[Range]) -> Span | None:
    """Joins ranges that touch and, as brat does, parts them at line breaks. None if no text is left."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    fragments = tuple(
        (line.start() + len(line[0]) - len(line[0].lstrip()), line.start() + len(line[0].rstrip()))
        for start, end in joined
        if start < end
        for line in _LINE.finditer(text, start, end)
        if line[0].strip()
    )
    return Span(fragments) if fragments else None


def clipped(span: Span, start: int, end: int) -> list[Range]:
    """The span's ranges with its outer edges moved. Its gaps stay."""
    edges = [edge for fragment in sorted(span.fragments) for edge in fragment]
    inner = list(pairwise([min(start, edges[0]), *edges[1:-1], max(end, edges[-1])]))[::2]
    return [(max(first, start), min(last, end)) for first, last in inner if first < end and last > start]


def stems(text: str) -> list[str]:
    """The words, cut to five letters, which joins most inflections in any language."""
    words = (text[start:end] for start, end in find_words(text, (0, len(text))))
    return [word.casefold()[:5] for word in words if word[0].isalnum()]

"""How an .ann file counts its offsets. The quoted texts decide."""

import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, product

from atc_core.documents import Range, Span
from atc_core.formats.brat.lines import Line, shorten
from atc_core.support import one_line

_UNITS = {"": "utf-32-le", "in UTF-16 units": "utf-16-le", "in bytes": "utf-8"}
_UNIT_BYTES = {"utf-32-le": 4, "utf-16-le": 2, "utf-8": 1}


class Counting:
    """Converts between a file's offsets and code points. `widths` has each character not counted as 1."""

    def __init__(self, text: str, widths: dict[str, int] | None = None, description: str = "") -> None:
        self.description = description
        self._offsets = (
            array("q", accumulate((widths.get(character, 1) for character in text), initial=0))
            if widths
            else range(len(text) + 1)
        )

    def span(self, offsets: tuple[Range, ...]) -> Span | None:
        """The span in code points. None if an offset lies past the end or inside a character."""
        fragments = []
        for start, end in offsets:
            # A character that does not count stays outside the span at both ends.
            first, last = bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)
            if end > self._offsets[-1] or self._offsets[first] != start or self._offsets[last] != end:
                return None
            fragments.append((first, max(first, last)))
        return Span(tuple(fragments))

    def offsets(self, span: Span) -> tuple[Range, ...]:
        return tuple((self._offsets[start], self._offsets[end]) for start, end in span.fragments)


def _countings(text: str) -> Iterator[Counting]:
    """brat's own way first, then each other way that makes a difference on this text."""
    yield Counting(text)
    characters = set(text)
    units: dict[str, dict[str, int]] = {
        name: {c: width for c in characters if (width := len(c.encode(codec)) // _UNIT_BYTES[codec]) > 1}
        for name, codec in _UNITS.items()
    }
    units["with accents joined to their letters"] = {c: 0 for c in characters if unicodedata.combining(c)}
    units["with accents apart from their letters"] = {
        c: width for c in characters if (width := len(unicodedata.normalize("NFD", c))) > 1
    }
    line_ends: dict[str, dict[str, int]] = {"": {}}
    if "\r\n" in text:
        line_ends["on LF line ends, though the text has CRLF"] = {"\r": 0}
    elif "\n" in text:
        line_ends["on CRLF line ends, though the text has LF"] = {"\n": 2}
    marks: dict[str, dict[str, int]] = {"": {}}
    if text.startswith("\ufeff"):
        marks["without the byte-order mark"] = {"\ufeff": 0}
    for choice in product(units.items(), line_ends.items(), marks.items()):
        if all(widths or not name for name, widths in choice) and any(name for name, _ in choice):
            widths = {character: width for _, part in choice for character, width in part.items()}
            yield Counting(text, widths, " and ".join(name for name, _ in choice if name))


def _found(line: Line, text: str, counting: Counting) -> str | None:
    """The text at the line's offsets, if that is its quoted text but for spacing."""
    span = counting.span(line.offsets)
    if span is None:
        return None
    found = span.text_in(text)
    return found if found == line.quote or _comparable(found) == _comparable(line.quote) else None


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text.replace("\ufeff", "")))


def find_counting(lines: list[Line], text: str, text_name: str, file_name: str) -> Counting:
    """The way of counting under which every span has its quoted text."""
    quoting = [line for line in lines if line.offsets]
    tried = []
    for counting in _countings(text):
        texts = [(line, _found(line, text, counting)) for line in quoting]
        wrong = [line for line, found in texts if found is None]
        # An offset that is wrong by one can still match, by taking in the space beside the words.
        padded = sum(found not in (line.quote, found.strip()) for line, found in texts if found)
        tried.append((wrong, padded, counting))
        if not wrong and not padded:
            break
    wrong, _, counting = min(tried, key=lambda trial: (len(trial[0]), trial[1]))
    if not wrong:
        return counting
    line = wrong[0]
    span = counting.span(line.offsets) or Span(line.offsets)
    where = ";".join(f"{start}–{end}" for start, end in line.offsets)
    found = f"has “{shorten(span.text_in(text))}” there"
    if span.end > len(text):
        found += f" and ends at {len(text)}"
    raise line.refusal(
        file_name,
        f"expected “{shorten(line.quote.strip())}” at {where}, but {text_name} {found}. "
        "Check that the annotations belong to this text and that it was not edited.",
    )

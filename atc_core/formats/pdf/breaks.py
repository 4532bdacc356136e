"""Where a PDF's paragraphs end, and which lines are footnotes, by their places and fonts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from atc_core.documents.layout.openers import SURE, opener_weight
from atc_core.documents.layout.wrapping import BULLET
from atc_core.documents.text.sentences import RAISED_DIGITS, last_stop
from atc_core.formats.pdf.pages import Line

SMALLER, LARGER = 0.93, 1.08
# In font sizes.
_INDENT = 0.6
_SHORTEST_PROSE = 30

Column = Sequence[Line]


@dataclass(frozen=True)
class Placed:
    """A line with its page, its column's number, and its distances from that column's edges."""

    line: Line
    page: int
    column: int
    indent: float
    room: float

    @property
    def place(self) -> tuple[int, int]:
        return self.page, self.column

    @property
    def is_centred(self) -> bool:
        """An indented first line may be as far from both edges too, but not so far."""
        return self.indent > 4 * self.line.size and abs(self.indent - self.room) < 2 * self.line.size


class Typesetting:
    """How a document's body is set: its font size, and the distance between its lines."""

    def __init__(self, pages: Sequence[Sequence[Column]]) -> None:
        self._pages = pages
        columns = [column for page in pages for column in page]
        sizes = Counter[float]()
        for line in (line for column in columns for line in column):
            sizes[line.size] += len(line.text)
        # References in small print may outweigh the text.
        most = max(sizes.values())
        self.size = max(size for size, count in sizes.items() if count > 0.6 * most)
        steps = defaultdict(list)
        for above, line in (pair for column in columns for pair in pairwise(column)):
            if line.text[0].islower() and len(above.text) >= _SHORTEST_PROSE:
                steps[line.size].append(line.y - above.y)
        self._steps = {size: median_low(those) for size, those in steps.items()}
        prose = [line for column in columns for line in column if self._is_prose(line)]
        self._lefts = Counter(round(line.left) for line in prose)
        widths = sorted(line.right - line.left for line in prose) or [0]
        after_stops = [
            (line.left - above.left > _INDENT * self.size) or (line.y - above.y > 1.2 * self._step(line.size))
            for column in columns
            for above, line in pairwise(column)
            if above.text.endswith(".") and self._is_prose(line)
        ]
        self._marks_paragraphs = sum(after_stops) > len(after_stops) / 4
        self._width = widths[len(widths) * 9 // 10]

    def _step(self, size: float) -> float:
        """The usual distance between lines of that size."""
        return self._steps.get(size) or self._steps.get(self.size, 1.3 * self.size) * size / self.size

    def _is_prose(self, line: Line) -> bool:
        return SMALLER < line.size / self.size < LARGER and len(line.text) >= _SHORTEST_PROSE

    def lines(self) -> tuple[list[Placed], list[Placed]]:
        """The lines of the text, and those of the footnotes."""
        text: list[Placed] = []
        notes: list[Placed] = []
        for page, columns in enumerate(self._pages):
            bottom = max((column[-1].y for column in columns), default=0)
            for number, column in enumerate(columns):
                left = self._left_of(column)
                placed = [
                    Placed(n, page, number, n.left - left, left + self._width - n.right) for n in column
                ]
                at_foot = bottom - column[-1].y < 4 * self.size
                start = self._first_footnote(column, bool(text)) if at_foot else len(column)
                text += placed[:start]
                notes += placed[start:]
        return text, notes

    def _left_of(self, column: Column) -> float:
        """The column's edge. On a page of indented lines, it is where other pages have it."""
        left = min(line.left for line in [*filter(self._is_prose, column)] or column)
        usual = [x for x, _ in self._lefts.most_common(4) if abs(x - left) < 4 * self.size]
        return usual[0] if usual and usual[0] < left else left

    def _first_footnote(self, column: Column, has_begun: bool) -> int:
        start = len(column)
        while start and column[start - 1].size < SMALLER * self.size:
            start -= 1
        if not start and not has_begun:
            return len(column)
        # In the body's size, a footnote shows by its raised number after a gap.
        for at in range(len(column) // 2 + 1, start):
            if column[at].text[0] in RAISED_DIGITS and column[at].y - column[at - 1].y > 1.6 * self.size:
                return at
        above = column[start - 1] if start else None
        # Small print under a heading, or all down a column, is such as a list of references.
        is_section = len(column) > 6 if not above else above.bold or above.size > LARGER * self.size
        return len(column) if is_section else start

    def breaks(self, paragraph: Sequence[Placed], following: Placed) -> bool:
        """Whether a new paragraph starts with the line."""
        last = paragraph[-1]
        above, line, size = last.line, following.line, following.line.size
        stop, runs_on = last_stop(above.text), line.text[0].islower()
        word = len(line.text.split(maxsplit=1)[0]) + 2
        spare = last.room - word * (line.right - line.left) / len(line.text) * 1.15
        # A quotation or an abstract is as far from the right edge as from the left.
        is_inset = abs(last.indent - following.indent) < 2 or (len(paragraph) > 1 and last.indent > size)
        is_full = spare < size + (last.indent if is_inset else 0)
        if not SMALLER < above.size / size < LARGER:
            return not (runs_on and is_full and not stop and 0.85 < above.size / size < 1.15)
        leeway = (0.25 if stop or not (runs_on and is_full) else 1.2) * size
        if last.place == following.place and line.y - above.y > self._step(size) + leeway:
            return True
        if above.bold != line.bold and not runs_on:
            return bool(stop) or not is_full or above.bold
        if runs_on and stop in ("", ":"):
            return False
        if BULLET.match(line.text) and (stop or not is_full):
            return True
        if following.is_centred and not stop:
            return not (is_full or above.right - above.left > 0.6 * self._width)
        shift = (following.indent - last.indent) / size
        ends_inset = shift < -_INDENT and (following.indent > size or (stop and len(paragraph) > 1))
        if shift > _INDENT or last.is_centred or ends_inset:
            return not (runs_on and is_full)
        if stop and not self._marks_paragraphs and opener_weight(line.text) >= SURE:
            return True
        is_large = size > LARGER * self.size and not stop and above.right - above.left > 0.5 * self._width
        return not (is_full or is_large)

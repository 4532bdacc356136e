"""Which rows of a table are its header, and which columns hold the texts and their names.

What the cells hold decides. Headings only tip the balance.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from atc_core.formats.tables.rows import HEADER_WITHIN, Row, cell_of, filled, find_heading, heading_key

# How many times longer a column's texts count under such a heading.
_TEXT_HEADINGS = {"text": 8, "fulltext": 8, "essaytext": 8, "essay": 4, "abstract": 4} | dict.fromkeys(
    ("content", "body", "response", "answer", "submission", "document"), 3
)
_OF_A_TEXT = re.compile(r"essay|text|response|answer|aufsatz", re.IGNORECASE)
_OF_SOMETHING_ELSE = re.compile(
    r"prompt|question|assignment|source|feedback|comment|remark|title|topic|instruction", re.IGNORECASE
)
# In order of preference.
_NAME_HEADINGS = (
    *("name", "id", "essayid", "textid", "documentid", "docid", "filename", "file", "document", "essay"),
)
_OF_A_NAME = re.compile(r"name|student|pupil|author|(?<![a-z])id(?![a-z])|(?-i:[a-z]I[dD])\b", re.IGNORECASE)
HEADINGS = frozenset((*_TEXT_HEADINGS, *_NAME_HEADINGS))

# A number, a date or a time.
_FIGURE = re.compile(r"[-+]?\d[\d\s.,:/T+-]*(?:[AP]M|Z)?(?: \w{3}\S*)?")
_CODE = re.compile(r"[\w./@-]{0,40}", re.ASCII)
_SHORTEST_TEXT, _LONGEST_NAME = 40, 100
# A column must lead the next by this much.
_CLEAR_LEAD = 2
_SAMPLE, _WIDEST = 300, 1000


class Columns:
    """A table's headings, which are empty if it has none, and the rows below them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        header = _find_header(rows)
        self.headings = rows[header][1] if header is not None else []
        below = rows if header is None else rows[header + 1 :]
        self.further_headers = below[: _further_headers(below)] if self.headings else []
        self.rows = [row for row in below[len(self.further_headers) :] if row[1] != self.headings]

    @cached_property
    def _cells(self) -> list[list[str]]:
        return _by_column(self.rows, len(filled(self.headings)))

    @property
    def width(self) -> int:
        return len(self._cells)

    def heading(self, column: int) -> str:
        return " ".join(cell_of(self.headings, column).split())

    def find(self, wanted: str) -> int | None:
        """The column that a user means by a heading, a number from 1, or a spreadsheet's letter."""
        key = heading_key(wanted)
        for column in range(self.width):
            heading = self.heading(column)
            if heading == wanted.strip() or (key and heading_key(heading) == key):
                return column
        number = int(key) if key.isdecimal() else ord(key) - ord("a") + 1 if len(key) == 1 else 0
        return number - 1 if 0 < number <= self.width else None

    def of_texts(self, unheaded_too: bool = True) -> list[int]:
        """The column of the texts or, where none clearly leads, the candidates."""
        scores = {column: self._prose(column, unheaded_too) for column in range(self.width)}
        best = max(scores.values(), default=0)
        return [column for column, score in scores.items() if score * _CLEAR_LEAD > best]

    def _prose(self, column: int, unheaded_too: bool) -> float:
        cells, heading = self._cells[column], self.heading(column)
        given, key = [cell for cell in cells if cell], heading_key(heading)
        weight: float = _TEXT_HEADINGS.get(key, 0)
        if key != "text" and all(_CODE.fullmatch(cell) or _FIGURE.fullmatch(cell) for cell in given):
            return 0
        if not weight and (not unheaded_too or sum(map(len, given)) < _SHORTEST_TEXT * len(given)):
            return 0
        # A form's question may have any of these words.
        if not weight and len(heading) < _SHORTEST_TEXT and _OF_SOMETHING_ELSE.search(heading):
            weight = 0.25
        weight = weight or (2 if _OF_A_TEXT.search(heading) else 1)
        # The question that all rows answer is long too, but it is always the same.
        is_constant = len(set(given)) == 1 < len(given)
        return weight * (1 + sum(map(len, set(given)))) / (1000 if is_constant else 1)

    def of_names(self, texts: int) -> int | None:
        """The column that tells the rows apart, if one does."""

        def rank(column: int) -> tuple[bool, int] | None:
            cells, heading = self._cells[column], self.heading(column)
            given, key = [cell for cell in cells if cell], heading_key(heading)
            distinct = len(set(given)) > 0.7 * len(cells)
            if column == texts or not given:
                return None
            if key in _NAME_HEADINGS and (distinct or key != "essay"):
                return not distinct, _NAME_HEADINGS.index(key) * 2
            if not distinct or max(map(len, given)) > _LONGEST_NAME or _OF_SOMETHING_ELSE.search(heading):
                return None
            if _OF_A_NAME.search(heading) and len(heading) < _SHORTEST_TEXT:
                return False, 1 if "name" in key else 2 * len(_NAME_HEADINGS)
            is_wordy = not any(_FIGURE.fullmatch(cell) or len(cell.split()) > 4 for cell in given)
            return (False, 99) if is_wordy and column < texts and len(set(given)) == len(cells) else None

        ranked = [(found, column) for column in range(self.width) if (found := rank(column))]
        return min(ranked)[1] if ranked else None


def _by_column(rows: Sequence[Row], least_width: int = 0) -> list[list[str]]:
    sample = [filled(cells) for _, cells in rows[:_SAMPLE]]
    width = min(max([least_width, *map(len, sample)]), _WIDEST)
    return [[cell_of(cells, column).strip() for cells in sample] for column in range(width)]


def _contrast(cells: Sequence[str], below: Sequence[Row]) -> tuple[bool, bool]:
    """Whether the row has no figure where those below have them, and little where they have their texts."""
    if not (columns := _by_column(below)):
        return False, False
    figures = [
        cell_of(cells, at).strip()
        for at, column in enumerate(columns)
        if 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in column) > len(column)
    ]
    texts = max(range(len(columns)), key=lambda at: sum(map(len, set(columns[at]))))
    own = cell_of(cells, texts).strip()
    is_short = len(own) < median(map(len, columns[texts])) / 2 or own.endswith(("?", ":"))
    return bool(figures) and not any(map(_FIGURE.fullmatch, figures)), is_short


def _find_header(rows: Sequence[Row]) -> int | None:
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows[: 2 * HEADER_WITHIN]]
    usual = median(counts[len(counts) // 2 :]) if counts else 0
    # A title or a remark above the table fills fewer cells.
    first = next((at for at, count in enumerate(counts) if count >= min(usual, max(2, usual * 0.7))), 0)
    known = find_heading(rows, _TEXT_HEADINGS)
    # Further down, such a word is a cell's content.
    if known is not None and all(max(map(len, cells)) < 300 for _, cells in rows[first:known]):
        return known
    if not rows:
        return None
    cells = rows[first][1]
    has_no_figures, is_short = _contrast(cells, rows[first + 1 :])
    longest = max(map(str.strip, cells), key=len)
    is_heading = len(longest) <= 2 * _SHORTEST_TEXT and not longest.endswith((".", "!", "。"))
    is_named = any(
        heading_key(cell) in HEADINGS or (len(cell) < 20 and "name" in cell.lower()) for cell in cells
    )
    asks = is_short and longest.endswith(("?", ":"))
    return first if is_named or is_heading or asks or (has_no_figures and all(cells)) else None


def _further_headers(rows: Sequence[Row]) -> int:
    """How many of the first rows go on with the header, as in the exports of surveys."""
    for at, (_, cells) in enumerate(rows[:3]):
        if any(cell.startswith('{"ImportId"') for cell in cells):
            return at + 1
    return int(bool(rows) and all(_contrast(rows[0][1], rows[1:])))

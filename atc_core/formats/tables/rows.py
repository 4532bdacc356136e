"""A table's rows, and reading them from CSV."""

import csv
import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import islice

from atc_core.formats import limits
from atc_core.formats.files import InputFile
from atc_core.support import AtcError

# Its number as a spreadsheet shows it, and its cells.
Row = tuple[int, list[str]]

# Room for a title and remarks above the header.
HEADER_WITHIN = 20
_DELIMITERS = ",;\t|"
_LONGEST_HEADING = 80
_ROWS_TRIED = 200

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_TABLE_BYTES))


def heading_key(cell: str) -> str:
    """The heading without case, spaces or signs."""
    if len(cell) > _LONGEST_HEADING:
        return ""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell)).casefold()


def cell_of(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def filled(cells: Sequence[str]) -> list[str]:
    """The cells up to the last that is not empty."""
    found = list(cells)
    while found and not found[-1].strip():
        found.pop()
    return found


def csv_rows(file: InputFile, source: str, headings: Collection[str]) -> list[Row]:
    """The rows that are not empty. The delimiter is the one that gives such a heading, and even rows."""
    source = source.removeprefix("\ufeff")
    limits.check_values(file.path, source, _DELIMITERS + "\r\n")

    def parse(delimiter: str, most: int) -> tuple[list[Row], str]:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", source))
        rows: list[Row] = []
        try:
            numbered = enumerate(csv.reader(lines, delimiter=delimiter, strict=True), 1)
            rows.extend(islice((row for row in numbered if any(map(str.strip, row[1]))), most))
        except csv.Error:
            return rows, f"{file.path}, row {rows[-1][0] + 1 if rows else 1}"
        return rows, ""

    def fit(delimiter: str) -> tuple[bool, bool, bool, bool, int]:
        rows, broken = parse(delimiter, _ROWS_TRIED)
        header = find_heading(rows, headings)
        width = len(rows[header or 0][1]) if rows else 0
        even = all(len(filled(cells)) <= width for _, cells in rows[header or 0 :])
        named = header is not None
        return named, named and width > 1, not broken, even, width

    rows, broken = parse(max("\t" if file.suffix == ".tsv" else _DELIMITERS, key=fit), limits.MAX_ROWS + 1)
    limits.check_rows(file.path, len(rows))
    if broken:
        raise AtcError(
            f"{broken}: a quotation mark is not closed, or is not doubled inside its cell. "
            "Save the table from a spreadsheet as CSV UTF-8."
        )
    return rows


def find_heading(rows: Sequence[Row], headings: Collection[str]) -> int | None:
    """The widest of the first rows with such a heading. A title may match one too."""
    widths = {
        index: len(filled(cells))
        for index, (_, cells) in enumerate(rows[:HEADER_WITHIN])
        if any(heading_key(cell) in headings for cell in cells)
    }
    first = next(iter(widths), None)
    return first if first is None or widths[first] > 1 else max(widths, key=widths.__getitem__)

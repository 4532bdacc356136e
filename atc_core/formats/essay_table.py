"""A table with one essay a row: CSV here, and the rows of a workbook from excel.py."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean

from atc_core.formats import limits
from atc_core.formats.base import Format, NoDocuments, Reading
from atc_core.formats.files import InputFile
from atc_core.formats.records import tell_unread
from atc_core.formats.tagged import add_text
from atc_core.support import AtcError

# Its number as a spreadsheet shows it, and its cells up to the last that is filled.
Row = tuple[int, list[str]]

# In order of preference, without case, spaces or signs.
_TEXT_HEADINGS = (
    *("text", "fulltext", "essaytext", "essay", "abstract", "content", "body"),
    *("response", "answer", "submission", "document"),
)
_NAME_HEADINGS = ("name", "id", "essayid", "textid", "documentid", "docid", "filename", "file", "document")
_DELIMITERS = ",;\t|"
# Room for a title and remarks above the header.
_HEADER_WITHIN = 20
_LONGEST_HEADING = 40

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_TABLE_BYTES))


def heading_key(cell: str) -> str:
    if len(cell) > 2 * _LONGEST_HEADING:
        return ""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell)).casefold()


def filled_rows(rows: Iterator[Sequence[str]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        cells = list(row)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def csv_rows(file: InputFile, headings: Sequence[str]) -> list[Row]:
    """The rows, split by the delimiter that gives a header with one of `headings` and rows to fit."""
    source = file.text(limits.MAX_TABLE_BYTES).removeprefix("\ufeff")
    limits.check_values(file.path, source, _DELIMITERS + "\r\n")

    def parse(delimiter: str) -> tuple[list[Row], str]:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", source))
        rows: list[Row] = []
        try:
            found = filled_rows(csv.reader(lines, delimiter=delimiter, strict=True))
            rows.extend(islice(found, limits.MAX_DOCUMENTS + _HEADER_WITHIN + 1))
        except csv.Error:
            return rows, f"{file.path}, row {rows[-1][0] + 1 if rows else 1}"
        return rows, ""

    def fit(parsed: tuple[list[Row], str]) -> tuple[bool, bool, bool, bool, int]:
        rows, broken = parsed
        header = _find_header(rows, headings)
        width = len(rows[header or 0][1]) if rows else 0
        even = all(len(cells) <= width for _, cells in rows[header or 0 :])
        named = header is not None
        return named, named and width > 1, not broken, even, width

    rows, broken = max(map(parse, "\t" if file.suffix == ".tsv" else _DELIMITERS), key=fit)
    limits.check_records(file.path, len(rows) - _HEADER_WITHIN)
    if broken:
        raise AtcError(
            f"{broken}: a quotation mark is not closed, or is not doubled inside its cell. "
            "Save the table from a spreadsheet as CSV UTF-8."
        )
    return rows


def _find_header(rows: Sequence[Row], headings: Sequence[str]) -> int | None:
    """Finds the header: the widest of the first rows with such a heading. A title may match one too."""
    found = [
        index
        for index, (_, cells) in enumerate(rows[:_HEADER_WITHIN])
        if any(heading_key(cell) in headings for cell in cells)
    ]
    if found and len(rows[found[0]][1]) > 1:
        return found[0]
    return max(found, key=lambda index: len(rows[index][1]), default=None)


def _cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _column_of_prose(rows: Sequence[Row]) -> int | None:
    """The column whose cells are by far the longest, if there is one."""
    sample = [cells for _, cells in rows[:100]]
    width = min(max(map(len, sample), default=0), 1000)
    lengths = [(fmean(len(_cell(cells, column)) for cells in sample), column) for column in range(width)]
    *_, (second, _), (longest, column) = sorted([(0, 0), (0, 0), *lengths])
    return column if longest >= max(_LONGEST_HEADING, 3 * second) else None


def _find_text(rows: Sequence[Row], where: str, reading: Reading) -> tuple[int, int]:
    """The header's index, which is -1 if there is none, and the column of the texts."""
    header = _find_header(rows, _TEXT_HEADINGS)
    if header is not None:
        keys, body = [heading_key(cell) for cell in rows[header][1]], rows[header + 1 :]
        if {"start", "end"} <= set(keys):
            raise NoDocuments(f"{where} has one component a row, and not the whole texts.")
        for heading in filter(keys.__contains__, _TEXT_HEADINGS):
            if keys.count(heading) > 1:
                raise AtcError(
                    f"{where} has two columns named “{heading}”. Rename the one that is not the text."
                )
            cells = [_cell(cells, keys.index(heading)).strip() for _, cells in body]
            # A column named Essay or Document may hold names.
            if heading == "text" or not all(re.fullmatch(r"[\w./-]{0,40}", cell, re.ASCII) for cell in cells):
                return header, keys.index(heading)
    column = None if reading.has_brat else _column_of_prose(rows)
    if column is None:
        raise NoDocuments(f"{where} has no column of texts. Write “text” above the column that holds them.")
    if header is None:
        above = (i for i, (_, cells) in enumerate(rows[:_HEADER_WITHIN]) if _cell(cells, column).strip())
        header = next(above, 0)
        first = _cell(rows[header][1], column).strip()
        if len(first) > 2 * _LONGEST_HEADING or first.endswith((".", "!", "。")):
            header = -1
    reading.notices.append(
        f"{where} has no column named “text”, so the texts were read from column {column + 1}, the longest"
        + (f", below its heading in row {rows[header][0]}." if header >= 0 else ", with no header.")
    )
    return header, column


def add_rows(reading: Reading, where: str, stem: str, rows: Sequence[Row]) -> None:
    header, text_column = _find_text(rows, where, reading)
    headings = rows[header][1] if header >= 0 else []
    keys = ["" if column == text_column else heading_key(cell) for column, cell in enumerate(headings)]
    name_column = next((keys.index(key) for key in (*_NAME_HEADINGS, "essay") if key in keys), None)
    body = [row for row in rows[header + 1 :] if row[1] != headings]
    if not body:
        raise NoDocuments(f"{where} has no rows below its header.")
    for position, (number, cells) in enumerate(body, 1):
        with reading.attempt():
            if headings and len(cells) > len(headings):
                raise AtcError(
                    f"{where}, row {number} has {len(cells)} cells under {len(headings)} headings. "
                    "Put the text in quotation marks, or give every column a heading."
                )
            name = _cell(cells, name_column).strip().removesuffix(".txt") or f"{stem}-{position}"
            add_text(reading, f"{where}, row {number}", name, _cell(cells, text_column))
    unread = (
        cell.strip() for column, cell in enumerate(headings) if column not in (text_column, name_column)
    )
    tell_unread(reading, where, "columns", unread)


def read(file: InputFile, reading: Reading) -> None:
    add_rows(reading, file.path, file.stem, csv_rows(file, _TEXT_HEADINGS))


FORMAT = Format("CSV of essays", "One essay a row.", read, (".csv", ".tsv"))

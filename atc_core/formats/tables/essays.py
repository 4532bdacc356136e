"""A table with one essay a row: CSV here, and the rows of a workbook from excel.py."""

import re
from collections.abc import Sequence

from atc_core.formats import limits
from atc_core.formats.base import Format, NoDocuments, Reading, TablePreview
from atc_core.formats.brat.lines import shorten
from atc_core.formats.files import InputFile
from atc_core.formats.records import tell_unread
from atc_core.formats.tables.columns import HEADINGS, Columns
from atc_core.formats.tables.rows import Row, cell_of, csv_rows, filled, heading_key
from atc_core.formats.tagged import add_text
from atc_core.formats.tools import persuade, webanno
from atc_core.formats.tools.unreadable import check_plain
from atc_core.support import AtcError

# A spreadsheet's error in any language, such as #NAME?, #N/A or #WERT!.
_ERROR = re.compile(r"#[¡¿]?[^\Wa-z][^\sa-z]{1,14}|Err:\d+")
_SPANS = re.compile(r"""\s*\[\s*(?:\{.*["']start\w*["']|\[\d+, ?\d+,)""", re.DOTALL)
_EDGE = re.compile(r"(?:span|char|offset)?(start|begin|end)(?:offset|char|index|pos)?")
_ROWS_SHOWN = 3


def _titled(columns: Columns, column: int) -> str:
    heading = columns.heading(column)
    return f"column {column + 1}" + (f" (“{shorten(heading, 60)}”)" if heading else "")


def _chosen(columns: Columns, wanted: str, where: str) -> int:
    if (column := columns.find(wanted)) is None:
        there = ", ".join(_titled(columns, column) for column in range(min(columns.width, 12)))
        raise AtcError(f"{where} has no column “{shorten(wanted)}”. It has {there}.")
    return column


def _texts_and_names(reading: Reading, where: str, columns: Columns) -> tuple[int, int | None]:
    """The two columns. The table is listed in `reading.tables` also if that of the texts is in doubt."""
    options = reading.options
    if where in options.columns:
        candidates, names = [options.columns[where][0]], options.columns[where][1]
    else:
        wanted = options.text_column
        candidates = [_chosen(columns, wanted, where)] if wanted else columns.of_texts(not reading.has_brat)
        guess = columns.of_names(candidates[0]) if candidates else None
        names = _chosen(columns, options.name_column, where) if options.name_column else guess
    texts = candidates[0] if len(candidates) == 1 else None
    if candidates or not reading.has_brat:
        headings = [columns.heading(column) for column in range(columns.width)]
        rows = [
            [cell_of(cells, at) for at in range(columns.width)] for _, cells in columns.rows[:_ROWS_SHOWN]
        ]
        reading.tables.append(TablePreview(where, headings, rows, texts, names))
    if not candidates:
        raise NoDocuments(f"{where} has no column of texts. Write “text” above the column that holds them.")
    if texts is None:
        raise AtcError(
            f"{where}: the texts may be in {' or '.join(_titled(columns, each) for each in candidates[:6])}. "
            "Choose one, in the upload or with --text-column."
        )
    if not (
        where in options.columns or options.text_column or heading_key(columns.heading(texts)) in HEADINGS
    ):
        reading.notices.append(
            f"{where}: the texts were read from {_titled(columns, texts)}"
            + ("." if columns.headings else ", with no header.")
        )
    return texts, names


def add_rows(reading: Reading, where: str, stem: str, rows: Sequence[Row], delimited: bool = False) -> None:
    """In a `delimited` table, a cell past the headings is the rest of a text that lacks its quotes."""
    if persuade.is_its_table(rows):
        persuade.add_table(reading, where, rows)
        return
    limits.check_records(where, len(rows) - 1)
    columns = Columns(rows)
    if _has_offsets(columns):
        raise NoDocuments(f"{where} has one component a row, and not the whole texts.")
    if any(_SPANS.match(cell) for _, cells in columns.rows for cell in cells):
        raise AtcError(f"{where} has annotations in its cells, which cannot be read. Export them as JSON.")
    if not columns.rows:
        raise NoDocuments(f"{where} has no rows below its header.")
    texts, names = _texts_and_names(reading, where, columns)
    for position, (number, cells) in enumerate(columns.rows, 1):
        with reading.attempt():
            if delimited and columns.headings and len(filled(cells)) > len(columns.headings):
                raise AtcError(
                    f"{where}, row {number} has {len(filled(cells))} cells under {len(columns.headings)} "
                    "headings. Put the text in quotation marks, or give every column a heading."
                )
            name, text = cell_of(cells, names).strip().removesuffix(".txt"), cell_of(cells, texts)
            if _ERROR.fullmatch(text.strip()):
                raise AtcError(f"{where}, row {number} has no text, but the error {text.strip()}")
            add_text(reading, f"{where}, row {number}", name or f"{stem}-{position}", text)
    if skipped := ", ".join(str(number) for number, _ in columns.further_headers):
        reading.notices.append(f"{where}: these rows were taken as part of the header: {skipped}.")
    unread = (columns.heading(column) for column in range(columns.width) if column not in (texts, names))
    tell_unread(reading, where, "columns", unread)


def _has_offsets(columns: Columns) -> bool:
    """Whether it has a start and an end that are whole numbers. Those of a form are times."""
    first = columns.rows[0][1] if columns.rows else []
    keys = [
        heading_key(h)
        for at, h in enumerate(columns.headings)
        if re.fullmatch(r"\d+", cell_of(first, at).strip())
    ]
    edges = {found[1] for key in keys if (found := _EDGE.fullmatch(key))}
    return "end" in edges and len(edges) > 1


def read(file: InputFile, reading: Reading) -> None:
    source = reading.decode(file, limits.MAX_TABLE_BYTES)
    if webanno.is_its_file(source):
        webanno.add_file(reading, file, source)
        return
    check_plain(file.path, source)
    add_rows(
        reading, file.path, file.stem, csv_rows(file, source, {*HEADINGS, persuade.HEADING}), delimited=True
    )


FORMAT = Format("CSV of essays", "One essay a row.", read, (".csv", ".tsv"))

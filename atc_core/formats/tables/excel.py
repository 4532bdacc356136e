"""Excel workbooks with one essay a row."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import islice

from atc_core.formats import limits
from atc_core.formats.base import Format, NoDocuments, Reading
from atc_core.formats.files import InputFile
from atc_core.formats.office import damaged, office_parts
from atc_core.formats.tables.essays import add_rows
from atc_core.formats.tables.rows import Row, filled
from atc_core.support import AtcError

_EXCELS_LAST_ROW = 2**20
_COLUMNS = 256
_KIND = "an Excel workbook"


def _sheets(file: InputFile) -> Iterator[tuple[str, bool, list[Row]]]:
    """Each sheet's name, whether it is hidden, and its rows."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def as_text(value: object) -> str:
        # Excel writes a carriage return as _x000D_.
        return (
            "" if value is None else unescape(str(value)).encode("utf-16", "surrogatepass").decode("utf-16")
        )

    book = openpyxl.load_workbook(BytesIO(file.read()), read_only=True, data_only=True, keep_links=False)
    room = limits.MAX_TABLE_BYTES
    for sheet in book.worksheets:
        # The size that a sheet declares is often wrong.
        sheet.reset_dimensions()
        values = islice(sheet.iter_rows(max_col=_COLUMNS, values_only=True), _EXCELS_LAST_ROW)
        rows = []
        cells = (filled([*map(as_text, row)]) if row.count(None) < len(row) else [] for row in values)
        for row in (row for row in enumerate(cells, 1) if row[1]):
            # Any number of cells can share one long string.
            if (room := room - sum(len(cell) + 8 for cell in row[1])) < 0:
                raise limits.past_the_limit(file.path, f"{limits.MAX_TABLE_BYTES // limits.MB} MB of cells")
            rows.append(row)
            limits.check_rows(file.path, len(rows))
        if rows:
            yield sheet.title, sheet.sheet_state != "visible", rows


def read(file: InputFile, reading: Reading) -> None:
    office_parts(file, _KIND)
    try:
        # openpyxl warns of styles that it does not know.
        with warnings.catch_warnings(action="ignore"):
            sheets = list(_sheets(file))
    except AtcError:
        raise
    except Exception as error:
        # It has no error of its own: a damaged part raises whatever its parser meets first.
        raise damaged(file, _KIND) from error
    without = [title for title, hidden, _ in sheets if hidden]
    cause = NoDocuments(f"{file.path} is empty.")
    for title, _, rows in (sheet for sheet in sheets if not sheet[1]):
        where, stem = (file.path, file.stem)
        if len(sheets) > 1:
            where, stem = f"{where}, sheet {title}", f"{stem}-{title}"
        try:
            add_rows(reading, where, stem, rows)
        except NoDocuments as error:
            without.append(title)
            cause = error
        except AtcError as error:
            reading.refusals.append(str(error))
    if len(without) == len(sheets):
        raise cause
    reading.skipped += [f"{file.path}, sheet {title}" for title in without]


FORMAT = Format("Excel", "One essay a row.", read, (".xlsx", ".xlsm"))

"""A PDF's pages as lines of text with their places and fonts."""

import ctypes
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from math import hypot
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from atc_core.documents.text.sentences import RAISED
from atc_core.formats import limits
from atc_core.formats.files import InputFile
from atc_core.support import AtcError

# pdfium must not be used by two threads at once.
_PDFIUM = threading.Lock()
_BOLD = re.compile(rb"bold|black|demi|medi|cmbx|sfbx|-b\b", re.IGNORECASE)
_COMMENTS = {raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE}
# pdfium has its own code for a hyphen at a line's end.
_SIGNS = {2: "-", 0xFFFE: "-", 0xF0B7: "•"} | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}
# TeX draws an accent first, and then its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyAEIOUncsz])")
_UNREADABLE = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# In font sizes: the space between two letters' origins that parts columns, and the height of a raised figure.
_WIDEST_STEP, _RAISED = 1.9, 0.2


@dataclass
class Line:
    """Text on one baseline, with no wide gap in it. `y` grows downwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool


@dataclass(frozen=True)
class Page:
    number: int
    lines: list[Line]
    has_image: bool
    has_comments: bool


@dataclass(slots=True)
class _Run:
    """Letters in a row, within one word. The coordinates are turned so that they read left to right."""

    text: str
    left: float
    last: float
    y: float
    size: float
    bold: bool
    direction: tuple[int, int]
    spaced: bool


def read_pages(file: InputFile) -> list[Page]:
    content = file.read(limits.MAX_TABLE_BYTES)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > limits.MAX_PAGES:
                raise limits.past_the_limit(file.path, f"{limits.MAX_PAGES} pages")
            pages = list(_pages(document, file.path))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise AtcError(f"{file.path} has a password. Open it, and save a copy without one.") from error
        raise AtcError(f"{file.path} is damaged or is not a PDF. Open it and save it again.") from error
    lines = [line for page in pages for line in page.lines]
    text = "".join(line.text for line in lines)
    if len(_UNREADABLE.findall(text)) > len(text) / 10:
        raise AtcError(
            f"{file.path} has fonts that do not say which letters they show. Run it through text recognition "
            "(OCR), or add the file that it was made from."
        )
    for line in lines:
        line.text = _UNREADABLE.sub("", line.text).strip() or "•"
    return pages


def _pages(document: Any, where: str) -> Iterator[Page]:
    characters = 0
    for index in range(len(document)):
        with closing(document[index]) as page, closing(page.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > limits.MAX_CHARACTERS:
                raise limits.past_the_limit(where, f"{limits.MAX_CHARACTERS:,} characters")
            runs = _runs(text.raw, text.count_chars())
            # Stamps in the margin and watermarks run another way.
            usual = max(
                counts := Counter(run.direction for run in runs), key=counts.__getitem__, default=None
            )
            lines = list(_lines([run for run in runs if run.direction == usual]))
            has_image = len(lines) < 5 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            yield Page(index + 1, lines, has_image, _has_comments(page.raw))


def _has_comments(page: Any) -> bool:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in _COMMENTS:
            return True
    return False


def _runs(text: Any, count: int) -> list[_Run]:
    runs: list[_Run] = []
    x, y, matrix, font = (
        ctypes.c_double(),
        ctypes.c_double(),
        raw.FS_MATRIX(),
        ctypes.create_string_buffer(99),
    )
    run, spaced, (across, up) = None, False, (1, 0)
    for index in range(count):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = _SIGNS.get(code) or chr(min(code, 0x10FFFF))
        if letter.isspace():
            # pdfium also puts a line break before a raised figure.
            run, spaced = None, spaced or letter not in "\r\n"
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        along, down = x.value * across + y.value * up, x.value * up - y.value * across
        if run and abs(down - run.y) < 0.5 and abs(along - run.last) < _WIDEST_STEP * run.size:
            run.text, run.last = run.text + letter, along
            continue
        raw.FPDFText_GetMatrix(text, index, matrix)
        scale = hypot(matrix.a, matrix.b) or 1
        across, up = round(matrix.a / scale), round(matrix.b / scale)
        along, down = x.value * across + y.value * up, x.value * up - y.value * across
        size = max(1, abs(raw.FPDFText_GetFontSize(text, index)) * hypot(matrix.c, matrix.d))
        raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
        runs.append(
            run := _Run(
                letter, along, along, down, size, bool(_BOLD.search(font.value)), (across, up), spaced
            )
        )
        spaced = False
    return runs


def _lines(runs: Sequence[_Run]) -> Iterator[Line]:
    line: list[_Run] = []
    for run in runs:
        if line:
            size = max(run.size, line[-1].size)
            if abs(run.y - line[-1].y) > 0.7 * size or abs(run.left - line[-1].last) > _WIDEST_STEP * size:
                yield _line(line)
                line = []
        line.append(run)
    if line:
        yield _line(line)


def _line(runs: Sequence[_Run]) -> Line:
    sizes = Counter[float]()
    for run in runs:
        sizes[round(run.size, 1)] += len(run.text)
    [(size, _)] = sizes.most_common(1)
    y = next(run.y for run in runs if round(run.size, 1) == size)
    pieces, last = [], runs[0].left
    for run in runs:
        is_raised = y - run.y > _RAISED * size and run.size < 0.9 * size
        pieces += [
            " " * (run.spaced or run.left - last > size),
            run.text.translate(RAISED) if is_raised else run.text,
        ]
        last = run.last
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LOOSE_ACCENT.sub(lambda found: unicodedata.normalize("NFC", found[2] + _ACCENTS[found[1]]), text)
    edges = [edge for run in runs for edge in (run.left, run.last)]
    is_bold = all(run.bold for run in runs if len(run.text) > 2) and any(run.bold for run in runs)
    return Line(text, min(edges), max(edges) + size / 2, y, size, is_bold)

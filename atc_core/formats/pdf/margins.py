"""Leaving out page numbers, running heads and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from atc_core.documents.layout.lines import PAGE_NUMBER
from atc_core.formats.pdf.columns import as_one_line, rows_of
from atc_core.formats.pdf.pages import Line

# How many rows at a page's top and bottom may be such.
_ROWS = 3
_ROMAN = re.compile(r"[ivx]{1,5}")


def _offsets(row: Sequence[Line], page: int) -> set[int]:
    """If a number at either end of the row is the page's, by how much it differs from the page's place."""
    words = as_one_line(row).text.split()
    return {
        int(word) - page
        for word in (words[0], words[-1])
        if word.isascii() and word.isdigit() and len(word) < 6
    }


def without_margins(pages: Sequence[Sequence[Line]]) -> list[list[Line]]:
    """Each page's lines, without the outer rows that are a number or come again on other pages."""
    all_rows = list(map(rows_of, pages))
    heights: dict[str, list[tuple[int, float]]] = defaultdict(list)
    offsets = Counter[int]()
    for page, rows in enumerate(all_rows):
        for row in (*rows[:_ROWS], *rows[_ROWS:][-_ROWS:]):
            heights[re.sub(r"\d+", "0", as_one_line(row).text)].append((page, row[0].y))
        offsets.update({offset for row in (*rows[:1], *rows[-1:]) for offset in _offsets(row, page)})
    numbering = {offset for offset, count in offsets.most_common(1) if count > max(2, len(pages) / 3)}

    def is_margin(row: Sequence[Line], page: int, is_outermost: bool) -> bool:
        text = as_one_line(row).text
        if any(other != page and abs(y - row[0].y) < 3 for other, y in heights[re.sub(r"\d+", "0", text)]):
            # Two pages may well have the same end of a sentence.
            return not (text[0].islower() and (text.endswith(".") or len(text.split()) > 6))
        is_number = PAGE_NUMBER.fullmatch(text) or _ROMAN.fullmatch(text)
        return bool(is_number or (is_outermost and _offsets(row, page) & numbering))

    kept = []
    for page, rows in enumerate(all_rows):
        for end in (0, -1):
            for depth in range(_ROWS):
                if not (rows and is_margin(rows[end], page, not depth)):
                    break
                rows.pop(end)
        kept.append([line for row in rows for line in row])
    return kept if any(kept) or len(pages) < 2 else [list(page) for page in pages]

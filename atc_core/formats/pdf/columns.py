"""A page's lines in reading order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from atc_core.formats.pdf.pages import Line

# A column has at least so many lines of prose.
_FEWEST_LINES = 3
_SHORTEST_PROSE = 22


def in_columns(pages: Sequence[Sequence[Line]]) -> list[list[list[Line]]]:
    """Each page's columns, each from top to bottom."""
    gutters = list(map(_gutter, pages))
    # The last page's second column may be too short to show.
    if len(pages) > 1 and not gutters[-1] and gutters[-2]:
        is_parted = not any(line.left < gutters[-2] < line.right for line in pages[-1])
        gutters[-1] = gutters[-2] if is_parted else None
    return [_parted(lines, gutter) for lines, gutter in zip(pages, gutters, strict=True)]


def _parted(lines: Sequence[Line], gutter: float | None) -> list[list[Line]]:
    """What spans both columns ends the two above it."""
    if gutter is None:
        return [_rows_joined(lines)] if lines else []
    spanning = [line.y for line in lines if line.left < gutter < line.right]
    columns = []
    for spans, band in groupby(
        sorted(lines, key=lambda line: line.y), lambda line: any(abs(line.y - y) < 2 for y in spanning)
    ):
        own = list(band)
        if spans:
            columns.append(_rows_joined(own))
        else:
            for side in ([n for n in own if n.left < gutter], [n for n in own if n.left >= gutter]):
                columns += _parted(side, _gutter(side))
    return columns


def _gutter(lines: Sequence[Line]) -> float | None:
    """Where a second column begins, if one does: many lines start there, beside others that end before."""
    prose = [line for line in lines if len(line.text) >= _SHORTEST_PROSE]
    if not _FEWEST_LINES * 2 <= len(prose) <= 1000:
        return None
    left, right = min(line.left for line in prose), max(line.right for line in prose)

    def support(x: float) -> int:
        before, after = [n.y for n in prose if n.right < x], [n.y for n in prose if n.left > x]
        if not (before and after):
            return 0
        top, bottom = max(min(before), min(after)), min(max(before), max(after))
        return min(len(before), len(after)) * (top < bottom or len(before) + len(after) > 0.8 * len(prose))

    starts = {round(line.left) - 2 for line in prose if 0.25 < (line.left - left) / (right - left) < 0.75}
    best = max(sorted(starts), key=support, default=None)
    return best if best is not None and support(best) >= _FEWEST_LINES else None


def rows_of(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines that share a baseline, from top to bottom and from left to right."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < 0.5 * min(line.size, rows[-1][0].size) + 1:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def as_one_line(row: Sequence[Line]) -> Line:
    main, text = max(row, key=lambda line: len(line.text)), " ".join(line.text for line in row)
    return replace(main, text=text, left=row[0].left, right=max(line.right for line in row))


def _rows_joined(lines: Sequence[Line]) -> list[Line]:
    return list(map(as_one_line, rows_of(lines)))

"""CSV with one component a row."""

import csv
import io
from collections.abc import Sequence

from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.formats.base import Format


def as_text(cell: str) -> str:
    """The cell with a leading apostrophe if a spreadsheet would run it as a formula."""
    return (
        f"'{cell}"
        if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
        else cell
    )


def component_rows(documents: Sequence[AnnotatedText], scheme: LabelScheme) -> list[list[object]]:
    """The header, then the rows."""
    header = ["document", "id", "label", "source", "blind", "text", "start", "end", "suggested", "confidence"]
    rows: list[list[object]] = [[*header, *(f"votes_{name}" for name in scheme.names)]]
    for annotated in documents:
        for component in annotated.components:
            span, suggestion = component.span, component.suggestion
            row: list[object] = [
                annotated.name,
                component.id,
                component.label,
                component.source,
                component.blind,
            ]
            row += [span.text_in(annotated.text), span.start, span.end]
            if suggestion:
                row += [suggestion.label, suggestion.confidence]
                row += [suggestion.votes.get(name, 0) for name in scheme.names]
            rows.append(row + [None] * (len(rows[0]) - len(row)))
    return rows


def write(documents: Sequence[AnnotatedText], scheme: LabelScheme) -> bytes:
    table = io.StringIO()
    csv.writer(table).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in component_rows(documents, scheme)
    )
    # Excel takes a file for UTF-8 only when it starts with a byte-order mark.
    return table.getvalue().encode("utf-8-sig")


FORMAT = Format(
    "CSV",
    "One component a row, with votes and sources, for a spreadsheet. No whole texts, stances or relations.",
    write=write,
    suffix=".csv",
    marks_sources=True,
)

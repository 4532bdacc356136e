"""Writing marks around spans, inside their text."""

from collections.abc import Callable, Sequence

from atc_core.documents import Document


def insert_tags(document: Document, tags: Sequence[tuple[str, str]], escape: Callable[[str], str]) -> str:
    """Puts each span's opening and closing tag around each of its fragments, and escapes the text between."""
    marks = []
    for index, (span, (opening, closing)) in enumerate(zip(document.spans, tags, strict=True)):
        for start, end in span.fragments:
            # At one offset, tags close before others open, and a longer span encloses a shorter one.
            marks.append((start, 1, -end, index, opening))
            marks.append((end, 0, -start, -index, closing))
    pieces, position = [], 0
    for offset, *_, tag in sorted(marks):
        pieces += [escape(document.text[position:offset]), tag]
        position = offset
    return "".join([*pieces, escape(document.text[position:])])

"""PDF files that have text: a line for each paragraph, in reading order, and the footnotes at the end."""

from atc_core.formats.base import Format, Reading
from atc_core.formats.files import InputFile
from atc_core.formats.tagged import add_paragraphs
from atc_core.support import AtcError, listed


def read(file: InputFile, reading: Reading) -> None:
    # Loading pdfium would slow down every command.
    from atc_core.formats.pdf.columns import in_columns
    from atc_core.formats.pdf.margins import without_margins
    from atc_core.formats.pdf.pages import read_pages
    from atc_core.formats.pdf.paragraphs import paragraphs_of

    pages = read_pages(file)
    lines = without_margins([page.lines for page in pages])
    scanned = [str(page.number) for page, own in zip(pages, lines, strict=True) if page.has_image and not own]
    if not any(lines):
        cause = (
            "it is a scan. Run it through text recognition (OCR) first" if scanned else "its pages are empty"
        )
        raise AtcError(f"{file.path} has no text: {cause}.")
    add_paragraphs(reading, file.path, file.stem, paragraphs_of(in_columns(lines)))
    if scanned:
        reading.notices.append(
            f"{file.path}: these pages are only pictures, and were not read: {listed(scanned)}."
        )
    if any(page.has_comments for page in pages):
        reading.notices.append(f"{file.path}: its highlights and comments were not read.")


FORMAT = Format("PDF", "One essay a file.", read, (".pdf",))

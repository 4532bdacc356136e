"""Word and Excel files for tests."""

import io
from html import escape

import openpyxl

from tests.helpers.making import zipped

_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    '<Relationship Id="rId1" Target="word/document.xml" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
    "</Relationships>"
)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def word_file(body, prolog="", styles=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'{prolog}<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    parts = {"_rels/.rels": _RELATIONSHIPS, "word/document.xml": document}
    return zipped(parts | {"word/styles.xml": f'<w:styles xmlns:w="{namespace}">{styles}</w:styles>'})


def word_file_of(text):
    return word_file("".join(f"<w:p>{run(line)}</w:p>" for line in text.split("\n")))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()

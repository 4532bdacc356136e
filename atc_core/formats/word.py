"""Word documents: the text as it stands with all tracked changes accepted, a paragraph a line."""

from collections.abc import Iterator
from xml.etree import ElementTree

from atc_core.formats.base import Format, Reading
from atc_core.formats.files import InputFile
from atc_core.formats.office import damaged, office_parts
from atc_core.formats.tagged import add_text

_KIND = "a Word document"
# Read from the XML, since python-docx drops tracked insertions and content controls without a word.
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_NOT_TEXT = {"pPr", "rPr", "del", "moveFrom", "Fallback", "rt"}
_LEFT_OUT = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "commentReference": "comments",
    "txbxContent": "text boxes",
    "altChunk": "embedded documents",
    "sym": "signs in symbol fonts",
}


def _name(element: ElementTree.Element) -> str:
    """An element's name without its namespace, of which Word has two."""
    return element.tag.rpartition("}")[2]


def _pieces(element: ElementTree.Element, left_out: set[str]) -> Iterator[str]:
    name = _name(element)
    if name in _LEFT_OUT:
        left_out.add(_LEFT_OUT[name])
    elif name == "t":
        yield element.text or ""
    elif name in _SIGNS:
        yield _SIGNS[name]
    elif name not in _NOT_TEXT:
        for child in element:
            yield from _pieces(child, left_out)
        # A deleted paragraph mark joins two paragraphs.
        if name == "p" and element.find("{*}pPr/{*}rPr/{*}del") is None:
            yield "\n"


def read(file: InputFile, reading: Reading) -> None:
    parts = office_parts(file, _KIND)
    left_out: set[str] = set()
    try:
        relationships = ElementTree.fromstring(parts["_rels/.rels"])
        targets = {r.get("Type", "").rpartition("/")[2]: r.get("Target", "") for r in relationships}
        [body] = ElementTree.fromstring(parts[targets["officeDocument"].lstrip("/")]).findall("{*}body")
        text = "".join(_pieces(body, left_out)).removesuffix("\n")
    except (LookupError, ValueError, ElementTree.ParseError, RecursionError) as error:
        raise damaged(file, _KIND) from error
    add_text(reading, file.path, file.stem, text)
    if left_out:
        reading.notices.append(f"{file.path}: its {' and '.join(sorted(left_out))} were not read.")


FORMAT = Format("Word", "One essay a file.", read, (".docx",))

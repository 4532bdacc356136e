"""Word documents: what the reader sees with all tracked changes accepted, a paragraph a line."""

from xml.etree import ElementTree

from atc_core.formats.base import Format, Reading
from atc_core.formats.files import InputFile
from atc_core.formats.office import damaged, office_parts
from atc_core.formats.tagged import add_paragraphs
from atc_core.formats.word.body import Body
from atc_core.formats.word.styles import Styles

_KIND = "a Word document"


def read(file: InputFile, reading: Reading) -> None:
    # From the XML, since python-docx drops tracked insertions and content controls without a word.
    parts = office_parts(file, _KIND)
    try:
        relationships = ElementTree.fromstring(parts["_rels/.rels"])
        targets = {r.get("Type", "").rpartition("/")[2]: r.get("Target", "") for r in relationships}
        path = targets["officeDocument"].lstrip("/")
        [element] = ElementTree.fromstring(parts[path]).findall("{*}body")
        styles = ElementTree.fromstring(parts.get(f"{path.rpartition('/')[0]}/styles.xml", b"<styles/>"))
        body = Body(element, Styles(styles))
    except (LookupError, ValueError, OverflowError, ElementTree.ParseError, RecursionError) as error:
        raise damaged(file, _KIND) from error
    add_paragraphs(reading, file.path, file.stem, body.paragraphs())
    if body.left_out:
        reading.notices.append(f"{file.path}: its {' and '.join(sorted(body.left_out))} were not read.")


FORMAT = Format("Word", "One essay a file.", read, (".docx",))

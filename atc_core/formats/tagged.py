"""Plain text, which may have its components tagged in it: `<AC1: Claim>…</AC1>` or `<AC1>…</AC1>`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from atc_core.documents import Block, BlockKind, LabelScheme
from atc_core.documents.scheme import spelling_key
from atc_core.documents.text.tagging import insert_tags
from atc_core.formats import limits
from atc_core.formats.base import Documents, Format, Reading
from atc_core.formats.brat.lines import shorten
from atc_core.formats.files import InputFile
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.tools import webanno
from atc_core.formats.tools.unreadable import check_plain
from atc_core.support import AtcError

_NAME = r"[ \xa0]?/?[ \xa0]?(?i:AC)[ \xa0]?[0-9]"
# Whatever starts like a tag must be one: a mistyped tag left in the text would be a lost component.
_TAG = re.compile(rf"<(?={_NAME})\s?(/?)\s?..\s?([0-9]{{1,9}})(?:\s*(?:[:,]([^<>\r\n]{{0,200}}))?(>))?")
_TO_ESCAPE = re.compile(rf"(?:<|&(?=(?:amp;)*lt;{_NAME}))(?:(?<=&)|(?={_NAME}))")
_ESCAPED = re.compile(rf"&lt;(?={_NAME})|&amp;(?=(?:amp;)*lt;{_NAME})")


def _escape(text: str) -> str:
    """Escapes only what would be read as a tag, so that `P < .01` and `R&D` stay as they are."""
    return _TO_ESCAPE.sub(lambda found: "&lt;" if found[0] == "<" else "&amp;", text)


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: "<" if found[0] == "&lt;" else "&", text)


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of a Word or PDF file, with its kind if the file tells."""

    text: str
    kind: BlockKind | None = None


def add_paragraphs(reading: Reading, where: str, name: str, paragraphs: Sequence[Paragraph]) -> None:
    add_text(reading, where, name, "\n".join(paragraph.text for paragraph in paragraphs), paragraphs)


def _blocks(text: str, paragraphs: Sequence[Paragraph]) -> Iterator[Block]:
    """Finds the paragraphs by their lines, since the tags have been taken out of the text."""
    lines, start = iter(text.split("\n")), 0
    for paragraph in paragraphs:
        own = "\n".join(islice(lines, paragraph.text.count("\n") + 1))
        if paragraph.kind and own.strip():
            yield Block(start + len(own) - len(own.lstrip()), start + len(own.rstrip()), paragraph.kind)
        start += len(own) + 1


def add_text(
    reading: Reading, where: str, name: str, source: str, paragraphs: Sequence[Paragraph] = ()
) -> None:
    """Adds a bare text from any format, reading the tags in it as components."""
    if not source.replace("\ufeff", "").strip():
        raise AtcError(f"{where} has no text.")
    text, marks = _untagged(source, where)
    add_marked(reading, where, name, text, marks, blocks=list(_blocks(text, paragraphs)))
    if parted := [f"AC{mark.id[1:]}" for mark in marks if len(mark.offsets) > 1]:
        reading.notices.append(
            f"{where}: a number that is used again marks one component in parts: "
            f"{shorten(', '.join(parted))}."
        )


def _untagged(source: str, where: str) -> tuple[str, list[Mark]]:
    def refusal(tag: re.Match[str], cause: str) -> AtcError:
        line = source.count("\n", 0, tag.start()) + 1
        return AtcError(f"{where}, line {line} (AC{tag[2]}): {cause}")

    pieces: list[str] = []
    length = position = 0
    marks: dict[int, Mark] = {}
    opened: dict[int, tuple[int, re.Match[str]]] = {}
    for tag in _TAG.finditer(source):
        if len(pieces) >= 2 * limits.MAX_COMPONENTS:
            raise limits.past_the_limit(where, f"{limits.MAX_COMPONENTS:,} components")
        pieces.append(_unescape(source[position : tag.start()]))
        length, position = length + len(pieces[-1]), tag.end()
        number, label = int(tag[2]), (tag[3] or "").strip() or None
        if not tag[4]:
            found = source[tag.start() : tag.end() + 20]
            raise refusal(
                tag, f"expected a tag like <AC{number}: Claim> or </AC{number}>, but found “{found}”."
            )
        mark = marks.setdefault(number, Mark(f"T{number}", (), label))
        if label and spelling_key(label) != spelling_key(mark.label or ""):
            raise refusal(tag, f"this number already marks another component than this {label}.")
        if tag[1]:
            if number not in opened:
                raise refusal(tag, "this tag closes a component that is not open.")
            marks[number] = replace(mark, offsets=(*mark.offsets, (opened.pop(number)[0], length)))
        elif number in opened:
            raise refusal(tag, f"it opens again before </AC{number}> has closed it.")
        else:
            opened[number] = length, tag
    for number, (_, tag) in opened.items():
        raise refusal(tag, f"it is never closed. Add </AC{number}> after the component.")
    return "".join([*pieces, _unescape(source[position:])]), list(marks.values())


def read(file: InputFile, reading: Reading) -> None:
    source = reading.decode(file)
    if webanno.is_its_file(source):
        webanno.add_file(reading, file, source)
    else:
        check_plain(file.path, source)
        add_text(reading, file.path, file.stem, source)


def write(documents: Documents, scheme: LabelScheme) -> dict[str, bytes]:
    files = {}
    for annotated in documents:
        tags = [
            (f"<AC{number}: {component.label}>" if component.label else f"<AC{number}>", f"</AC{number}>")
            for number, component in enumerate(annotated.components, 1)
        ]
        files[f"{annotated.name}.txt"] = insert_tags(annotated.document, tags, _escape).encode()
    return files


FORMAT = Format(
    "Tagged text",
    "A .txt file for each document, with a tag around each component. No stances, relations or notes.",
    read,
    (".txt",),
    write,
    ".zip",
)

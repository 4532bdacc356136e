"""The paragraphs of a Word document's body."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from atc_core.documents.layout.parts import TITLE_LENGTH
from atc_core.documents.text.sentences import RAISED
from atc_core.formats.tagged import Paragraph
from atc_core.formats.word.signs import equation, symbol
from atc_core.formats.word.styles import Styles, name_of, value_of

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_NOT_TEXT = {"pPr", "rPr", "del", "moveFrom", "Fallback", "rt"}
_LEFT_OUT = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "commentReference": "comments",
    "altChunk": "embedded documents",
    "object": "embedded objects",
}


class Body:
    def __init__(self, element: Element, styles: Styles) -> None:
        self.left_out: set[str] = set()
        self._styles = styles
        self._paragraphs: list[Paragraph] = []
        # The indices of those that stand in a text box.
        self._boxed: set[int] = set()
        self._pieces: list[str] = []
        # A text box follows the paragraph that it is anchored in.
        self._boxes: list[Element] = []
        self._read(element)
        if self._pieces:
            self._paragraphs.append(Paragraph("".join(self._pieces)))

    def paragraphs(self) -> list[Paragraph]:
        boxed = sum(len(self._paragraphs[at].text) for at in self._boxed)
        # A box that holds most of the text is the page itself.
        asides = self._boxed if 2 * boxed < sum(len(each.text) for each in self._paragraphs) else ()
        found, has_begun = [], False
        for at, paragraph in enumerate(self._paragraphs):
            is_long = len(paragraph.text) > TITLE_LENGTH
            # People give a heading's style to their title, and to whole paragraphs.
            if (paragraph.kind == "heading" and not has_begun) or (
                is_long and paragraph.kind in ("heading", "header")
            ):
                paragraph = replace(paragraph, kind=None)
            elif at in asides and has_begun:
                paragraph = replace(paragraph, kind="note")
            has_begun = has_begun or is_long or paragraph.kind == "title"
            found.append(paragraph)
        return found

    def _read(self, element: Element, style: str | None = None, in_grid: bool = False) -> None:
        name = name_of(element)
        if name in _LEFT_OUT:
            self.left_out.add(_LEFT_OUT[name])
        elif name == "p":
            self._read_paragraph(element, in_grid)
        elif name == "r":
            self._read_run(element, style)
        elif name == "t":
            self._pieces.append(element.text or "")
        elif name in _SIGNS:
            self._pieces.append(_SIGNS[name])
        elif name in ("oMath", "oMathPara"):
            self._pieces.append(equation(element))
        elif name in ("sym", "symEx"):
            self._pieces.append((known := symbol(element)) or "\ufffd")
            self.left_out.update([] if known else ["signs in picture fonts"])
        elif name == "txbxContent":
            self._boxes.append(element)
        elif name not in _NOT_TEXT and element.find("{*}trPr/{*}del") is None:
            for child in element:
                self._read(child, style, in_grid or (name == "tr" and len(element.findall("{*}tc")) > 1))

    def _read_run(self, run: Element, style: str | None) -> None:
        if self._styles.hides(run, style):
            return
        start = len(self._pieces)
        for child in run:
            self._read(child, style)
        if self._styles.setting("vertAlign", run, style) == "superscript":
            self._pieces[start:] = [piece.translate(RAISED) for piece in self._pieces[start:]]

    def _read_paragraph(self, paragraph: Element, in_grid: bool) -> None:
        style = value_of(paragraph.find("{*}pPr/{*}pStyle"))
        for child in paragraph:
            self._read(child, style)
        properties = paragraph.find("{*}pPr")
        # A drop cap has a paragraph of its own, and a deleted or hidden paragraph mark joins two.
        if properties is not None and (
            value_of(properties.find("{*}framePr"), "dropCap") in ("drop", "margin")
            or properties.find("{*}rPr/{*}del") is not None
            or self._styles.hides(properties, style)
        ):
            return
        text, boxes = "".join(self._pieces), self._boxes
        self._pieces, self._boxes = [], []
        if text or not boxes:
            is_cell = in_grid and len(text) < TITLE_LENGTH / 2
            self._paragraphs.append(
                Paragraph(text, self._styles.kind(style) or ("note" if is_cell else None))
            )
        start = len(self._paragraphs)
        for child in (child for box in boxes for child in box):
            self._read(child)
        self._boxed.update(range(start, len(self._paragraphs)))

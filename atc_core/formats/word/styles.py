"""Word's styles: what they hide or raise, and what they say a paragraph is."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from atc_core.documents import BlockKind

# By the names of built-in styles, which are English in every language's Word.
_KINDS: dict[str, BlockKind] = {
    "title": "title",
    "subtitle|author|date|toc .*": "header",
    r"heading \d": "heading",
    "(intense )?quote|quotations|block text": "quotation",
    "bibliography.*": "reference",
    "caption": "note",
}
_DEEPEST = 20


def name_of(element: Element) -> str:
    """An element's name without its namespace, of which Word has two."""
    return element.tag.rpartition("}")[2]


def value_of(element: Element | None, name: str = "val") -> str | None:
    """An attribute of the element: None without the element, and empty without the attribute."""
    if element is None:
        return None
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {value_of(style, "styleId"): style for style in root.findall("{*}style")}

    def _chain(self, id_: str | None) -> Iterator[Element]:
        for _ in range(_DEEPEST):
            if not id_ or (style := self._by_id.get(id_)) is None:
                return
            yield style
            id_ = value_of(style.find("{*}basedOn"))

    def setting(self, name: str, run: Element, paragraph_style: str | None) -> str | None:
        """A property of a run: its own, or else its style's, or else its paragraph's style's."""
        holders = (run, *self._chain(value_of(run.find("{*}rPr/{*}rStyle"))), *self._chain(paragraph_style))
        values = (value_of(holder.find(f"{{*}}rPr/{{*}}{name}")) for holder in holders)
        return next((value for value in values if value is not None), None)

    def hides(self, run: Element, paragraph_style: str | None) -> bool:
        return self.setting("vanish", run, paragraph_style) not in (None, "0", "false", "off")

    def kind(self, id_: str | None) -> BlockKind | None:
        names = ((value_of(style.find("{*}name")) or "").lower() for style in self._chain(id_))
        return next((kind for name in names for its, kind in _KINDS.items() if re.fullmatch(its, name)), None)

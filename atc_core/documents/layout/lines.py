"""A text's lines, and those among them that only number or head a page."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from atc_core.documents import Block
from atc_core.documents.text.sentences import index_at, last_stop

_LINE = re.compile(r"[^\s\ufeff](?:[^\r\n\f\u2028\u2029]*\S)?")
_LINE_BREAK = re.compile(r"\r\n|[\r\n\u2028\u2029]")
PAGE_NUMBER = re.compile(
    r"[-–—\[(]?\s*(?:(?:page|seite|página|pagina|p\.|s\.)\s*)?\d{1,3}(?:\s*(?:/|\w{2,3})\s*\d{1,3})?\s*[-–—\])]?"
    r"|[-–—_=*#~•·\s]{3,}",
    re.IGNORECASE,
)
_LONGEST_RUNNING_HEAD = 100


@dataclass(frozen=True)
class Line:
    """A line without the white space around it. `gap` counts the blank lines before it."""

    start: int
    text: str
    indent: int = 0
    gap: int = 0
    new_page: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def width(self) -> int:
        return self.indent + len(self.text)

    @cached_property
    def stop(self) -> str:
        return last_stop(self.text)


def free_lines(text: str, known: Sequence[Block]) -> list[Line]:
    """The lines that are not blank, outside the known blocks."""
    edges = [0, *(edge for block in known for edge in block.range), len(text)]
    lines = []
    for position, end in zip(edges[::2], edges[1::2], strict=True):
        for found in _LINE.finditer(text, position, end):
            space = text[position : found.start()]
            *above, margin = _LINE_BREAK.split(space)
            indent = len(margin.strip("\ufeff\f").expandtabs(4))
            lines.append(Line(found.start(), found[0], indent, max(0, len(above) - 1), "\f" in space))
            position = found.end()
    return lines


def page_furniture(lines: Sequence[Line]) -> set[Line]:
    """The page numbers, rules and running heads."""
    numbers = {
        at for at, line in enumerate(lines) if len(line.text) < 80 and PAGE_NUMBER.fullmatch(line.text)
    }
    alike = defaultdict(list)
    for at, line in enumerate(lines):
        if len(line.text) <= _LONGEST_RUNNING_HEAD and not line.stop and not line.text[0].islower():
            alike[re.sub(r"\d+", "0", line.text)].append(at)
    opening = next((at for at, line in enumerate(lines) if line.stop == "."), 0)

    def turns_page(at: int) -> bool:
        before, after = lines[at - 1], lines[min(at + 1, len(lines) - 1)]
        cuts_sentence = not before.stop and after.text[0].islower()
        return cuts_sentence or lines[at].new_page or after.new_page or bool({at - 1, at + 1} & numbers)

    heads = {
        at
        for places in alike.values()
        if len(places) > 1 and any(turns_page(at) for at in places if at > opening)
        for at in places
        # The first may be the title.
        if at > opening or lines[at].text[-1].isdigit()
    }
    # On a text of two pages, a running head stands once.
    for at in numbers & set(range(1, len(lines) - 2)):
        before, _, head, after = lines[at - 1 : at + 3]
        if head.gap and after.gap and not (before.stop or head.stop) and head.text[0].isupper():
            heads |= {at + 1} if len(head.text) < len(before.text) * 0.8 else set()
    return {lines[at] for at in numbers | heads}


def is_interrupted(before: Line, after: Line, blocks: Sequence[tuple[int, int]]) -> bool:
    """Whether one of the blocks stands between the lines."""
    return index_at(blocks, before.start) != index_at(blocks, after.start)

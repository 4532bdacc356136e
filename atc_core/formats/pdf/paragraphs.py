"""A PDF's paragraphs, and the kinds of those whose font or place tells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from atc_core.documents import BlockKind
from atc_core.documents.layout.asides import unwrapped
from atc_core.documents.layout.parts import CAPTION, TITLE_LENGTH
from atc_core.documents.text.hyphens import Spellings
from atc_core.documents.text.sentences import last_stop
from atc_core.formats.pdf.breaks import LARGER, SMALLER, Column, Placed, Typesetting
from atc_core.formats.tagged import Paragraph

_WORD = re.compile(r"[^\W\d_]{2,}")
# How many captions, formulas and rows of a table may stand in the middle of a sentence.
_MOST_FLOATS = 80


@dataclass
class _Block:
    lines: list[Placed]
    kind: BlockKind | None = None

    @cached_property
    def text(self) -> str:
        return "\n".join(placed.line.text for placed in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].line.size

    @cached_property
    def is_wordy(self) -> bool:
        return sum(map(len, _WORD.findall(self.text))) > 0.55 * len(self.text)

    @cached_property
    def is_prose(self) -> bool:
        words = _WORD.findall(self.text)
        small = sum(not word[0].isupper() for word in words)
        is_long = len(words) >= (12 if last_stop(self.text) else 30) or (
            len(self.text) > 60 > 10 * self.text.count(" ")
        )
        return self.is_wordy and is_long and small > 0.45 * len(words)


def paragraphs_of(pages: Sequence[Sequence[Column]]) -> list[Paragraph]:
    setting = Typesetting(pages)
    text, notes = (_blocks(lines, setting) for lines in setting.lines())
    begins = next((at for at, b in enumerate(text) if b.is_prose and b.size < 1.2 * setting.size), 0)
    _name_opening([block for block in text[:begins] if block.lines[0].page < 2], setting.size)
    # A name block or a title in the text's own print is left to the text's shape.
    for at, block in enumerate(text):
        if not block.kind and (at >= begins or block.lines[0].page):
            block.kind = _kind(block, text[at - 1] if at else None, setting.size)
    for block in notes:
        block.kind = "note"
    blocks = [*_with_floats_after(text), *notes]
    spellings = Spellings("\n".join(block.text for block in blocks))
    return [Paragraph(unwrapped(block.text, spellings), block.kind) for block in blocks]


def _blocks(lines: Sequence[Placed], setting: Typesetting) -> list[_Block]:
    blocks: list[_Block] = []
    for placed in lines:
        is_caption = CAPTION.match(placed.line.text) and blocks and blocks[-1].lines[-1].place != placed.place
        if not blocks or is_caption or setting.breaks(blocks[-1].lines, placed):
            blocks.append(_Block([placed]))
        else:
            blocks[-1].lines.append(placed)
    return blocks


def _name_opening(opening: Sequence[_Block], size: float) -> None:
    """Where the largest print before the text is larger than the text's, it is the title."""
    candidates = [block for block in opening if block.is_wordy and 10 < len(block.text) < 2 * TITLE_LENGTH]
    title = max(candidates, key=lambda block: block.size, default=None)
    if not title or title.size < LARGER * size or (title is opening[-1] and len(title.text.split()) < 3):
        return
    for block in opening:
        is_heading = block is opening[-1] and block.lines[0].line.bold
        block.kind = "title" if block is title else "heading" if is_heading else "header"


def _kind(block: _Block, before: _Block | None, size: float) -> BlockKind | None:
    text, stop = block.text, last_stop(block.text)
    if CAPTION.match(text):
        return "note"
    stands_out = block.size > LARGER * size or all(placed.line.bold for placed in block.lines)
    if stands_out and block.is_wordy and len(text) < TITLE_LENGTH and (stop != "." or len(text) < 40):
        return "heading"
    if not block.is_prose and (block.size < SMALLER * size or not (block.is_wordy or stop)):
        return "note"
    is_inset = len(block.lines) > 1 and all(placed.indent > 1.5 * size for placed in block.lines)
    return "quotation" if is_inset and before and not before.kind and last_stop(before.text) == ":" else None


def _with_floats_after(blocks: Sequence[_Block]) -> list[_Block]:
    """Joins a sentence that figures, tables or formulas have parted, and moves those after it."""
    joined: list[_Block] = []
    # The last paragraph, while it is unfinished.
    open_at = None
    for block in blocks:
        goes_on = block.text[0].islower() and not block.kind and (block.is_prose or last_stop(block.text))
        if open_at is not None and goes_on and len(joined) - open_at <= _MOST_FLOATS:
            for between in joined[open_at + 1 :]:
                between.kind = between.kind or "note"
            joined[open_at] = block = _Block(joined[open_at].lines + block.lines)
            open_at = None if last_stop(block.text) else open_at
            continue
        joined.append(block)
        if not block.kind and (block.is_prose or (block.is_wordy and block.lines[-1].room < 2 * block.size)):
            open_at = None if last_stop(block.text) in (".", "!", "?") else len(joined) - 1
    return joined

"""Edits of a text's layout."""

from dataclasses import replace
from typing import Literal

from pydantic import NonNegativeInt

from atc_core.documents import Block, Span
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.edits.base import BaseEdit, OnScreen
from atc_core.documents.editing.edits.spans import SpanEdit
from atc_core.documents.layout import layout_of
from atc_core.documents.text.sentences import find_sentences, index_at
from atc_core.documents.text.words import words_touching
from atc_core.support import AtcError


class Rearrange(SpanEdit):
    """Changes the block at an offset. It is stored with the whole layout that it leads to."""

    kind: Literal["layout"] = "layout"
    # Start a paragraph at that word or its sentence, join it to the one before, or make it body or not.
    action: Literal["break", "break sentence", "join", "body", "aside"]
    at: NonNegativeInt
    blocks: tuple[Block, ...] = ()

    def resolved(self, draft: Draft) -> BaseEdit:
        blocks = list(layout_of(draft.document, draft.scheme.first_line_is_title).blocks)
        if (index := index_at([block.range for block in blocks], self.at)) < 0 or self.at >= blocks[
            index
        ].end:
            raise AtcError("There is no text at that place.")
        block, text = blocks[index], draft.text
        if self.action == "join":
            if not any(earlier.is_body for earlier in blocks[:index]):
                raise AtcError("No paragraph comes before this one.")
            if blocks[index - 1].is_body and "\n" not in text[blocks[index - 1].end : block.start]:
                blocks[index - 1 : index + 1] = [replace(blocks[index - 1], end=block.end)]
            else:
                blocks[index] = replace(block, kind="continuation")
        elif self.action in ("body", "aside"):
            blocks[index] = self._as_body(block) if self.action == "body" else _as_aside(block, draft)
        else:
            blocks[index : index + 1] = self._broken(block, text)
        return self.model_copy(update={"blocks": tuple(blocks)})

    def _as_body(self, block: Block) -> Block:
        return block if block.is_body else replace(block, kind="paragraph")

    def _broken(self, block: Block, text: str) -> list[Block]:
        units = words_touching(text, self.at, block.end)[:1]
        if self.action == "break sentence":
            units = [sentence for sentence in find_sentences(text, block.range) if sentence[0] <= self.at]
        start = max(block.start, units[-1][0] if units else 0)
        before = replace(block, end=block.start + len(text[block.start : start].rstrip()))
        return [*([before] if before.size else []), Block(start, block.end, "paragraph")]

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        earlier, draft.blocks = set(draft.blocks), self.blocks
        for block in self.blocks:
            if not (block.is_body or block in earlier):
                for key in _inside(block, draft) & draft.proposed:
                    draft.withdraw(key)


def _inside(block: Block, draft: Draft) -> set[str]:
    """The components that have words in the block."""
    extent = Span.between(*block.range)
    return {
        key
        for key, component in draft.components.items()
        if any(extent.overlaps(Span.between(*fragment)) for fragment in component.span.fragments)
    }


def _as_aside(block: Block, draft: Draft) -> Block:
    if block.is_body and _inside(block, draft) - draft.proposed:
        raise AtcError("That block has components, so it is body. Delete them first.")
    return replace(block, kind="note") if block.is_body else block

"""What a model may see: a text and its spans."""

import hashlib
import json
import re
import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal

from atc_core.documents.questions import Question

Range = tuple[int, int]


def digest(*parts: object) -> str:
    """A hash of JSON-like values that is the same in every process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Span:
    """Ranges of code points; more than one makes a discontinuous span."""

    fragments: tuple[Range, ...]

    @classmethod
    def between(cls, start: int, end: int) -> Span:
        return cls(((start, end),))

    @property
    def start(self) -> int:
        return min(self.fragments)[0]

    @property
    def end(self) -> int:
        return max(end for _, end in self.fragments)

    @property
    def extent(self) -> Range:
        """The start and the end. Sorting by it gives text order."""
        return self.start, self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def text_in(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.fragments)


# A continuation goes on with the paragraph before it: an item of a list, or what follows a page's end.
BlockKind = Literal[
    "header", "title", "heading", "paragraph", "continuation", "quotation", "reference", "footer", "note"
]


@dataclass(frozen=True, slots=True, order=True)
class Block:
    """A range of a text's layout."""

    start: int
    end: int
    kind: BlockKind

    @property
    def range(self) -> Range:
        return self.start, self.end

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def is_body(self) -> bool:
        return self.kind in ("paragraph", "continuation", "quotation")


@dataclass(frozen=True)
class Document:
    """A text and its spans, in text order. It has no label, link or id, as they give answers away."""

    text: str
    spans: tuple[Span, ...] = ()
    # What its file or an annotator says about its layout. The rest is worked out from the text's shape.
    blocks: tuple[Block, ...] = ()

    @cached_property
    def layout_key(self) -> str:
        """A hash of its blocks, which is empty without any."""
        return digest(list(map(astuple, self.blocks))) if self.blocks else ""

    @cached_property
    def fingerprint(self) -> str:
        """A hash that is equal for copies of a text, whatever their spacing, case or punctuation."""
        return digest(_letters(self.text))

    @cached_property
    def questions(self) -> tuple[Question[Span], ...]:
        """What a model is asked about it, in the order of a ballot's votes."""
        return tuple(map(Question, self.spans))

    def letter_range(self, span: Span) -> Range:
        """The span's extent counted in letters, which is the same in every copy of the text."""
        before = _letters_before(self.text)
        return before[min(span.start, len(self.text))], before[min(span.end, len(self.text))]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=64)
def _letters_before(text: str) -> Sequence[int]:
    sizes = {character: len(_letters(character)) for character in set(text)}
    return array("i", accumulate(map(sizes.__getitem__, text), initial=0))


# The index of its source, its type, and the index of its target.
Arc = tuple[int, str, int]


@dataclass(frozen=True)
class Example:
    """A document to learn from, with one label for each span, and the kinds of link that it teaches."""

    name: str
    document: Document
    labels: tuple[str, ...]
    # None if it says nothing about relations.
    relations: tuple[Arc, ...] | None = None
    # Each attribute that it teaches: its name, and each span's value or None.
    attributes: tuple[tuple[str, tuple[str | None, ...]], ...] = ()

    @cached_property
    def key(self) -> str:
        """A hash of its text, layout, spans and labels."""
        document = self.document
        key = digest(document.text, [span.fragments for span in document.spans], self.labels)
        return digest(key, document.layout_key) if document.blocks else key

    @cached_property
    def whole_key(self) -> str:
        """A hash of everything that a model could learn from it. It begins with `key`."""
        has_links = self.relations is not None or self.attributes
        return self.key + digest(self.relations, self.attributes) if has_links else self.key

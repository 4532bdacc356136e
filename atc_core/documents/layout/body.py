"""What models read of a document: its title and a line for each paragraph, with nothing else in them.

So however a text is laid out, they read the same. A cleanly laid-out text is its own body.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise

from atc_core.documents import Block, Document, Range, Span
from atc_core.documents.layout.asides import asides, cleaning, line_break
from atc_core.documents.layout.finding import Layout, layout_of
from atc_core.documents.layout.parts import ASIDE_LENGTH
from atc_core.documents.layout.rewriting import Replacement, Rewriting
from atc_core.documents.text.hyphens import Spellings
from atc_core.documents.text.sentences import find_sentences, index_at
from atc_core.support.memory import DOCUMENTS_CACHED


@dataclass(frozen=True, slots=True)
class SpanPosition:
    """A span's structural features. `paragraph` counts from 0, and is -1 in the title."""

    paragraph: int
    sentence: Range
    first_in_paragraph: bool
    last_in_paragraph: bool
    in_introduction: bool
    in_conclusion: bool


@dataclass(frozen=True, slots=True)
class Body:
    """All ranges count in the text of `document`, which has a span for each of the original's."""

    document: Document
    title: Range | None
    # Every paragraph, and the indices of those from the introduction to the conclusion.
    all_paragraphs: tuple[Range, ...]
    main: range
    sentences: tuple[Range, ...]
    places: tuple[SpanPosition, ...]
    rewriting: Rewriting

    @property
    def paragraphs(self) -> tuple[Range, ...]:
        return self.all_paragraphs[self.main.start : self.main.stop]

    @property
    def topic(self) -> str:
        """The title or, where there is none, the first sentence."""
        start, end = self.title or (self.sentences[0] if self.sentences else (0, 0))
        return self.document.text[start:end]


def title_of(document: Document, first_line_is_title: bool) -> str:
    """The title or, where there is none, the first sentence. It does not depend on the spans."""
    return body_of(replace(document, spans=()), first_line_is_title).topic


def body_text(document: Document, first_line_is_title: bool) -> str:
    return body_of(document, first_line_is_title).document.text


@lru_cache(maxsize=DOCUMENTS_CACHED)
def body_of(document: Document, first_line_is_title: bool) -> Body:
    layout = layout_of(document, first_line_is_title)
    rewriting, title, blocks = _rewritten(document.text, layout, ())
    if lost := tuple(
        s.extent for s in document.spans if not _moved(s, rewriting).text_in(rewriting.text).strip()
    ):
        rewriting, title, blocks = _rewritten(document.text, layout, lost)
    text, spans = rewriting.text, tuple(_moved(span, rewriting) for span in document.spans)
    main = _main_part(blocks, spans)
    paragraphs = [blocks[index] for index in main]
    sentences = tuple(sentence for paragraph in paragraphs for sentence in find_sentences(text, paragraph))
    places = tuple(_places(text, spans, paragraphs, sentences))
    return Body(Document(text, spans), title, blocks, main, sentences, places, rewriting)


@lru_cache(maxsize=DOCUMENTS_CACHED)
def _rewritten(
    text: str, layout: Layout, spared: tuple[Range, ...]
) -> tuple[Rewriting, Range | None, tuple[Range, ...]]:
    """The body's text, title and paragraphs. Nothing is taken out of the `spared` ranges."""
    title = next((block for block in layout.blocks if block.kind == "title"), None)
    kept = [block for block in layout.blocks if block.is_body or block is title]
    replacements = {*_replacements(text, kept), *_across_pages(text, layout)}
    if spared:
        replacements = {
            r for r in replacements if not any(r[0] < end and start < r[1] for start, end in spared)
        }
    rewriting = Rewriting(text, (0, len(text)), replacements)

    def moved(extent: Range) -> Range:
        return rewriting.to_copy(extent[0]), rewriting.to_copy(extent[1], is_end=True)

    paragraphs = tuple((start, end) for start, end in map(moved, layout.paragraphs) if start < end)
    return rewriting, moved(title.range) if title else None, paragraphs


def _replacements(text: str, kept: Sequence[Block]) -> Iterator[Replacement]:
    spellings, position = Spellings(text), 0
    for block in kept:
        between = text[position : block.start]
        if not position:
            if between.strip("\ufeff \t\r\n"):
                yield 0, block.start, ""
        elif block.kind in ("continuation", "quotation") and not _after_title(kept, block):
            yield line_break(text, position, block.start, spellings)
        elif between.strip() or not {"\r", "\n"} & set(between) or between[-1] in " \t":
            yield position, block.start, "\n"
        yield from cleaning(text, block.range, spellings)
        position = block.end
    if text[position:].strip():
        yield position, len(text), ""


def _across_pages(text: str, layout: Layout) -> Iterator[Replacement]:
    """The citations that a page's end cuts in two."""
    if not any(a.kind == "footer" and b.kind == "continuation" for a, b in pairwise(layout.blocks)):
        return
    blanks = ((block.start, block.end, " " * block.size) for block in layout.blocks if block.kind == "footer")
    blanked = Rewriting(text, (0, len(text)), blanks).text
    for paragraph in layout.paragraphs:
        yield from asides(blanked, paragraph)


def _after_title(kept: Sequence[Block], block: Block) -> bool:
    return kept[0].kind == "title" and kept[1] is block


def _moved(span: Span, rewriting: Rewriting) -> Span:
    """The span in the body. Parts that only a line break parted become one."""
    fragments: list[Range] = []
    for first, last in span.fragments:
        start, end = rewriting.to_copy(first), rewriting.to_copy(last, is_end=True)
        if fragments and fragments[-1][1] <= start and rewriting.text[fragments[-1][1] : start] in ("", " "):
            start = fragments.pop()[0]
        fragments.append((start, max(start, end)))
    return Span(tuple(fragments))


def _main_part(paragraphs: Sequence[Range], spans: Sequence[Span]) -> range:
    """Leaves out short, unmarked sentences at either end, or thanks would take the conclusion's place."""
    marked = {index_at(paragraphs, edge) for span in spans for edge in (span.start, span.end - 1)}
    long = [index for index, (start, end) in enumerate(paragraphs) if end - start > ASIDE_LENGTH]
    kept = marked.union(long) - {-1} if long else set()
    return range(min(kept, default=0), max(kept, default=len(paragraphs) - 1) + 1)


def _places(
    text: str, spans: Sequence[Span], paragraphs: Sequence[Range], sentences: Sequence[Range]
) -> Iterator[SpanPosition]:
    for paragraph, group in groupby(spans, lambda span: index_at(paragraphs, _anchor(text, span.extent))):
        members = list(group)
        for index, span in enumerate(members):
            first = index_at(sentences, _anchor(text, span.extent))
            start = sentences[first][0] if first >= 0 else span.start
            end = sentences[index_at(sentences, span.end - 1)][1] if first >= 0 else span.end
            yield SpanPosition(
                paragraph=paragraph,
                sentence=(min(start, span.start), max(end, span.end)),
                first_in_paragraph=index == 0,
                last_in_paragraph=index == len(members) - 1,
                in_introduction=paragraph == 0,
                in_conclusion=paragraph == len(paragraphs) - 1 and paragraph > 0,
            )


def _anchor(text: str, extent: Range) -> int:
    """The offset of a span's first visible character."""
    start, end = extent
    return end - len(text[start:end].lstrip()) if text[start:end].strip() else start

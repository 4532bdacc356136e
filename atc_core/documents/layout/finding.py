"""Working out a text's layout: from what its file or an annotator says, and otherwise from its shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise

from atc_core.documents import Block, BlockKind, Document, Range, Span
from atc_core.documents.layout.asides import cleaning
from atc_core.documents.layout.lines import Line, free_lines, page_furniture
from atc_core.documents.layout.openers import guess_paragraphs
from atc_core.documents.layout.parts import TITLE_LENGTH, Piece, name_opening, name_the_rest
from atc_core.documents.layout.references import find_notes, find_references
from atc_core.documents.layout.rewriting import Rewriting
from atc_core.documents.layout.wrapping import join_lines
from atc_core.documents.text.sentences import find_sentences, index_at
from atc_core.support.memory import DOCUMENTS_CACHED

# Fewer sentences than this may well be one paragraph.
_FEWEST_SENTENCES = 7
_SHARE_OF_SINGLE_SENTENCES = 0.75


@dataclass(frozen=True, slots=True)
class Layout:
    """Blocks in text order, which cover all but white space. `guessed`: the text shows no paragraphs."""

    blocks: tuple[Block, ...]
    guessed: bool = False

    @property
    def paragraphs(self) -> list[Range]:
        """From each paragraph's start to the end of the last block that goes on with it."""
        found: list[Range] = []
        for block in (block for block in self.blocks if block.is_body):
            found.append(
                (block.start if block.kind == "paragraph" or not found else found.pop()[0], block.end)
            )
        return found


def layout_of(document: Document, first_line_is_title: bool) -> Layout:
    """The document's layout. A block with a component in it is body, whatever it looks like."""
    layout = _layout(document.text, document.blocks, first_line_is_title)
    if not (document.spans and layout.blocks):
        return layout
    blocks = list(layout.blocks)
    marked = _marked(blocks, document.spans)
    # A long first line with no component may be the set question.
    may_be_title = first_line_is_title and not (document.blocks or layout.guessed or 0 in marked)
    if may_be_title and len(blocks) > 1 and blocks[0].is_body and all(b.kind != "title" for b in blocks):
        blocks[0] = replace(blocks[0], kind="title")
    for at in marked:
        if not blocks[at].is_body and (blocks[at].kind != "title" or blocks[at].size > TITLE_LENGTH):
            blocks[at] = replace(blocks[at], kind="paragraph")
    return replace(layout, blocks=tuple(blocks))


def _marked(blocks: Sequence[Block], spans: Sequence[Span]) -> set[int]:
    """The blocks in which a span begins or ends."""
    ranges = [block.range for block in blocks]
    edges = (edge for span in spans for edge in (span.start, span.end - 1))
    return {at for edge in edges if (at := index_at(ranges, edge)) >= 0 and edge < ranges[at][1]}


def display_blocks(document: Document, first_line_is_title: bool) -> list[Block]:
    """The layout's blocks. A span of white space alone gets one of its own."""
    blocks = layout_of(document, first_line_is_title).blocks
    ranges = [block.range for block in blocks]
    hidden = {
        Block(*span.fragments[0], "continuation")
        for span in document.spans
        if all(
            (at := index_at(ranges, end - 1)) < 0 or ranges[at][1] <= start for start, end in span.fragments
        )
    }
    return sorted([*blocks, *hidden])


@lru_cache(maxsize=DOCUMENTS_CACHED)
def _layout(text: str, known: tuple[Block, ...], has_title: bool) -> Layout:
    if not has_title:
        known = tuple(replace(block, kind="header") if block.kind == "title" else block for block in known)
    lines = free_lines(text, known)
    furniture = page_furniture(lines)
    if len(furniture) == len(lines):
        furniture = set()
    footers = sorted(Block(line.start, line.end, "footer") for line in furniture)
    lines = [line for line in lines if line not in furniture]
    groups = join_lines(text, lines, [b.range for b in known], [b.range for b in footers])
    pieces = [
        *map(Piece, groups),
        *(Piece([Line(b.start, text[b.start : b.end])], b.kind, True) for b in known),
    ]
    pieces.sort(key=lambda piece: piece.lines[0].start)
    passages = [piece.text for piece in pieces]
    kinds: tuple[tuple[BlockKind, set[int]], ...] = (
        (
            "reference",
            find_references(passages, {at for at, piece in enumerate(pieces) if piece.kind == "heading"}),
        ),
        ("note", find_notes(passages)),
    )
    for kind, places in kinds:
        for at in places:
            pieces[at].kind = pieces[at].kind or kind
    name_opening(pieces, has_title)
    sentence_a_line = _has_a_sentence_a_line([piece for piece in pieces if not piece.kind])
    name_the_rest(pieces, sentence_a_line)
    if sentence_a_line:
        pieces = _with_sentences_joined(pieces)
    found = [(piece, _extent(piece)) for piece in pieces if piece.kind == "paragraph"]
    blocks = [Block(*_extent(piece), piece.kind or "paragraph") for piece in pieces]
    # A scheme without titles is for texts such as abstracts, which are one paragraph by nature.
    if (
        has_title
        and len(found) == 1
        and not found[0][0].known
        and len(guessed := _guessed(text, found[0][1])) > 1
    ):
        blocks = sorted([*(b for b in blocks if b.kind != "paragraph"), *guessed])
        return Layout(_around(text, blocks, footers), guessed=True)
    return Layout(_around(text, blocks, footers))


def _extent(piece: Piece) -> Range:
    return piece.lines[0].start, piece.lines[-1].end


def _sentences(text: str, within: Range) -> list[Range]:
    """The sentences, whatever marks follow their stops. Together they cover the range."""
    clean = Rewriting(text, within, cleaning(text, within))
    starts = [clean.to_original(start) for start, _ in find_sentences(clean.text, (0, len(clean.text)))]
    edges = [within[0], *starts[1:], within[1]]
    return [(start, start + len(text[start:end].rstrip())) for start, end in pairwise(edges)]


def _guessed(text: str, paragraph: Range) -> list[Block]:
    sentences = _sentences(text, paragraph)
    found = guess_paragraphs(text, sentences) if len(sentences) >= _FEWEST_SENTENCES else []
    return [Block(start, end, "paragraph") for start, end in found]


def _has_a_sentence_a_line(pieces: Sequence[Piece]) -> bool:
    sentences = [piece for piece in pieces if piece.stop]
    gaps = [piece.lines[0].gap for piece in sentences[1:]]
    in_groups = gaps.count(0) > 1 and any(gaps)
    if not (in_groups or len(sentences) >= _FEWEST_SENTENCES):
        return False
    short = [piece.text for piece in sentences if len(piece.text) < 4 * TITLE_LENGTH]
    single = sum(len(_sentences(text, (0, len(text)))) == 1 for text in short)
    return single >= _SHARE_OF_SINGLE_SENTENCES * len(sentences)


def _with_sentences_joined(pieces: Sequence[Piece]) -> list[Piece]:
    """Joins lines into paragraphs, which a wider gap or an indent parts."""
    firsts = [b.lines[0] for a, b in pairwise(pieces) if a.kind == b.kind == "paragraph"]
    gap, margin = min((n.gap for n in firsts), default=0), min((n.indent for n in firsts), default=0)
    joined = list(pieces[:1])
    for before, piece in pairwise(pieces):
        line, free = piece.lines[0], not (before.known or piece.known)
        if (
            free
            and before.kind == piece.kind == "paragraph"
            and line.gap <= gap
            and line.indent <= margin + 1
        ):
            joined[-1].lines += piece.lines
        else:
            joined.append(piece)
    return joined


def _around(text: str, blocks: Sequence[Block], footers: Sequence[Block]) -> tuple[Block, ...]:
    """All the blocks, with each one cut where a footer stands in it."""
    if not footers:
        return tuple(blocks)
    ranges = [block.range for block in blocks]
    inside = {at: list(those) for at, those in groupby(footers, lambda f: index_at(ranges, f.start))}

    def parts(block: Block, cuts: Sequence[Block]) -> Iterator[Block]:
        edges = [
            block.start,
            *(edge for cut in cuts if cut.end <= block.end for edge in cut.range),
            block.end,
        ]
        kind = block.kind
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if part := text[start:end].strip():
                start = text.index(part, start)
                yield Block(start, start + len(part), kind)
                kind = "continuation" if block.is_body else kind

    return tuple(
        sorted([*footers, *(p for at, b in enumerate(blocks) for p in parts(b, inside.get(at, ())))])
    )

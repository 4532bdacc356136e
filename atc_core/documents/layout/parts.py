"""Telling a text's header, title, headings and closing lines from its paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from atc_core.documents import BlockKind
from atc_core.documents.layout.lines import Line
from atc_core.documents.layout.wrapping import BULLET
from atc_core.documents.text.sentences import last_stop

# A name, a date or a word count is at most this long, and a paragraph of argument hardly ever so short.
ASIDE_LENGTH = 60
TITLE_LENGTH = 150
_HEADING_LENGTH = 90
_LONGEST_HEADER = 40
_SECTION = re.compile(r"#{1,6} |(?:\d{1,2}(?:\.\d{1,2})*|[IVX]{1,4}|[A-H])[.)]?\s+\S+(?:\s+\S+){0,2}$")
_FIELD = re.compile(r"\d|@|^[^:]{1,20}:|^(?i:by|von|par|prof\w*|dr|mr|mrs|ms)\b")
CAPTION = re.compile(
    r"(?:fig|figure|figura|table|tableau|tabla|tabelle|tab|abb|abbildung)"
    r"\.? ?\d+[a-z]?(?: ?[.:|–—]| (?-i:[A-Z]))",
    re.IGNORECASE,
)
_WORD_COUNT = re.compile(r"\W*(?:\w+\W+){0,2}\d[\d,.]*(?:\W+\w+)?\W*")
_INNER_STOP = re.compile(r"[^\W\d]{3}[.!?]\W{0,3}[^\W\d]")
_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass
class Piece:
    """Lines that belong together, while their kind is being worked out."""

    lines: list[Line]
    kind: BlockKind | None = None
    # Its file or an annotator gave its extent.
    known: bool = False

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def stop(self) -> str:
        return last_stop(self.text)

    @property
    def is_sentence(self) -> bool:
        return self.stop not in ("", "?", ":") and not _SECTION.match(self.text)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _WORD.findall(text.casefold())}


def name_opening(pieces: Sequence[Piece], has_title: bool) -> None:
    """Names the pieces before the first paragraph."""
    free = [piece for piece in pieces if not piece.kind]
    opening = list(takewhile(_may_open, free[: min(len(free) - 1, _LONGEST_HEADER)]))
    title = next((piece for piece in pieces if piece.kind == "title"), None)
    if has_title and len(free) > 1 and not title and (title := _title(opening, free[len(opening) :])):
        title.kind = "title"
    for piece in opening:
        is_below = not title or piece.lines[0].start > title.lines[0].start
        if is_below and piece.stop in ("?", ":"):
            break
        is_heading = is_below and piece is opening[-1] and not _FIELD.search(piece.text.lstrip("1. "))
        piece.kind = piece.kind or ("heading" if is_heading else "header")


def _may_open(piece: Piece) -> bool:
    is_prose = piece.is_sentence or (piece.stop == ":" and len(piece.text) > ASIDE_LENGTH)
    return len(piece.text) <= TITLE_LENGTH and (not is_prose or _is_field(piece))


def _title(opening: Sequence[Piece], rest: Sequence[Piece]) -> Piece | None:
    """Of the opening lines, the one that is most about the rest. After a name block, it may be a sentence."""
    sentence = rest[0] if len(rest) > 1 and len(rest[0].text) <= TITLE_LENGTH else None
    if not opening or (len(opening) == 1 and not sentence):
        return opening[0] if opening else sentence
    stems = _stems(" ".join(piece.text for piece in rest)[:20_000])

    def fitness(piece: Piece) -> float:
        words, shared = min(len(piece.text.split()), 10), len(_stems(piece.text) & stems)
        return shared + (piece.stop == "?") + words / 20 - 2 * bool(_FIELD.search(piece.text))

    best = opening[0]
    for piece in opening[1:]:
        # After a likely title, a question is the start of the text.
        if piece.stop and fitness(best) >= 1 and (best.stop or len(best.text.split()) > 3):
            break
        best = max(best, piece, key=fitness)
    only_a_header = fitness(best) < 1 and any(_FIELD.search(piece.text) for piece in opening)
    return sentence if sentence and only_a_header else best


def _is_field(piece: Piece) -> bool:
    """Whether it is a line of a name block, such as “Dr. Ash” or “3 March 2024.”"""
    words = piece.text.split()
    return len(words) <= 5 and bool(_FIELD.search(piece.text)) and sum(w.islower() for w in words) < 2


def name_the_rest(pieces: Sequence[Piece], sentence_a_line: bool) -> None:
    """Names every piece that has no kind yet."""
    free = [piece for piece in pieces if not piece.kind]
    long = [piece for piece in free if len(piece.text) > TITLE_LENGTH]
    unpunctuated = 2 * sum(not piece.stop for piece in long) > len(long)
    for piece, after in pairwise(pieces):
        if after.kind == "reference" and not piece.kind and _is_heading(piece, unpunctuated, False):
            piece.kind = "heading"
    for piece in reversed([piece for piece in free[1:] if not piece.kind]):
        is_short = len(piece.text) <= ASIDE_LENGTH and not BULLET.match(piece.text)
        if not (is_short and (_WORD_COUNT.fullmatch(piece.text) or not (piece.stop or unpunctuated))):
            break
        piece.kind = "footer"
    margin = min((line.indent for piece in free for line in piece.lines), default=0)
    last = next((piece for piece in reversed(free) if not piece.kind), None)
    nothing = Piece([], "header")
    for before, piece, after in zip([nothing, *pieces], pieces, [*pieces[1:], nothing], strict=False):
        if piece.kind:
            continue
        text, in_body = piece.text, before.kind in ("paragraph", "continuation", "quotation")
        introduced = in_body and before.stop == ":"
        indented = all(line.indent > margin + 1 for line in piece.lines)
        quoted = text[0] == ">" or (indented and len(piece.lines) > 1) or (introduced and text[0] in '"“„«')
        if CAPTION.match(text):
            piece.kind = "note"
        elif in_body and (quoted or (introduced and indented and before.lines[0].indent <= margin + 1)):
            piece.kind = "quotation"
        elif in_body and BULLET.match(text) and len(text) <= 2 * TITLE_LENGTH:
            piece.kind = "continuation"
        elif piece is not last and _is_heading(piece, unpunctuated, sentence_a_line):
            opens_list = introduced and len(after.text) <= _HEADING_LENGTH and not _SECTION.match(text)
            is_item = opens_list or (
                before.kind == "continuation" and not (before.stop or BULLET.match(before.text))
            )
            piece.kind = "continuation" if is_item else "heading"
        else:
            piece.kind = "paragraph"


def _is_heading(piece: Piece, unpunctuated: bool, sentence_a_line: bool) -> bool:
    text = piece.text
    if _SECTION.match(text) and len(text) <= TITLE_LENGTH:
        return True
    if piece.is_sentence or _INNER_STOP.search(text) or (piece.stop == "?" and sentence_a_line):
        return False
    longest = {"": ASIDE_LENGTH * 0.7 if unpunctuated else _HEADING_LENGTH, "?": ASIDE_LENGTH, ":": 30}
    return len(text) <= longest.get(piece.stop, 0)

"""Joining hard-wrapped lines into the paragraphs that they were."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode

from atc_core.documents import Range
from atc_core.documents.layout.lines import Line, is_interrupted
from atc_core.documents.layout.openers import SURE, opener_weight
from atc_core.documents.layout.references import starts_entry

BULLET = re.compile(r"[•◦▪‣●○■·*–-]\s+")
# Nobody wraps lines wider than this, and a narrower one than that is a heading or a verse.
_WIDEST, _NARROWEST = 200, 20
_LEAST_SHARE_WRAPPED = 0.2
# In a proportional font, full lines differ in their number of letters.
_PROPORTIONAL_SLACK = 0.95
_SHORTEST_PARAGRAPH, _LONG_PARAGRAPH = 120, 380
_INNER_STOP = re.compile(r"\w\w[.!?]\W{0,2} ?[^\W\d]")


def _runs_on(line: Line, following: Line) -> bool:
    first = following.text[0]
    return line.stop in ("", ":") and first.isalpha() and not first.isupper()


def _reach(line: Line, following: Line) -> int:
    """How wide the line would be with the next word on it."""
    return line.width + 1 + min(len(following.text.split(maxsplit=1)[0]), 30)


def _leaves_bracket_open(line: Line, following: Line) -> bool:
    return line.text.rfind("(") > line.text.rfind(")") and ")" in following.text.partition("(")[0]


class Wrapping:
    """How a text's lines were wrapped, judged by those that end in the middle of a sentence."""

    def __init__(self, text: str, lines: Sequence[Line]) -> None:
        self._text = text
        pairs = [(a, b) for a, b in pairwise(lines) if _NARROWEST <= a.width <= _WIDEST and _runs_on(a, b)]
        share = sum(len(line.text) for line, _ in pairs) / max(1, sum(len(line.text) for line in lines))
        self.is_wrapped = len(pairs) > 1 and share >= _LEAST_SHARE_WRAPPED
        if not self.is_wrapped:
            return
        widths = sorted(line.width for line, _ in pairs)
        usual = [pair for pair in pairs if pair[0].width > 0.6 * widths[len(widths) // 2]]
        reaches = sorted(_reach(*pair) for pair in usual)
        self._width, least = widths[-1 - len(widths) // 50], reaches[len(reaches) // 30]
        # A line is full if its reach is at least this.
        self._full = self._width + 1 if least > self._width else least * _PROPORTIONAL_SLACK
        self._spacing = mode(following.gap for _, following in pairs)
        self._margin = mode(following.indent for _, following in pairs)
        ends = [b for a, b in pairwise(lines) if a.stop == "." and not self._is_full(a, b)]
        self._marks_paragraphs = 2 * sum(map(self._is_marked, ends)) > len(ends)

    def _is_full(self, line: Line, following: Line) -> bool:
        return _reach(line, following) >= self._full

    def _is_marked(self, line: Line) -> bool:
        return line.gap > self._spacing or line.indent > self._margin + 1

    def continues(self, group: Sequence[Line], following: Line, next_but_one: Line, new_page: bool) -> bool:
        """Whether the line goes on with the paragraph that `group` begins."""
        line = group[-1]
        runs_on = _runs_on(line, following)
        if _leaves_bracket_open(line, following):
            return True
        if not self.is_wrapped or line.width > 1.5 * self._width:
            is_cut = new_page or not (following.gap or line.stop or line.text[0].islower())
            return runs_on and is_cut and len(line.text) > (_NARROWEST if new_page else _SHORTEST_PARAGRAPH)
        # A quotation is narrower on both sides.
        quoted = following.indent == line.indent > self._margin + 1
        full = self._is_full(line, following) or (quoted and not line.stop)
        spaced = following.gap > self._spacing and not new_page
        if runs_on:
            return full or not (spaced or line.width < _NARROWEST)
        shifted = following.indent > line.indent + 1 or (
            len(group) > 1 and following.indent < line.indent - 1
        )
        is_item = BULLET.match(following.text) and (line.stop or BULLET.match(group[0].text))
        if spaced or shifted or is_item or not full:
            return False
        stands_alone = not (following.stop or self._is_full(following, next_but_one) or quoted)
        if stands_alone and not _runs_on(following, next_but_one) and (line.stop or len(group) < 3):
            return False
        if len(group) < 3 and line.stop != "." and self._ends_heading(group, following):
            return False
        if self._marks_paragraphs:
            return not (line.stop and self._is_marked(following) and not (quoted or new_page))
        if not (line.stop or following.text[0].isupper()):
            return True
        # The line is full, so only the words can tell. The longer the paragraph, the less they need to.
        weight, length = opener_weight(following.text), line.end - group[0].start
        is_due = length > (_SHORTEST_PARAGRAPH if weight >= SURE else _LONG_PARAGRAPH)
        return not ((weight > 0 and is_due) or (line.stop == "." and starts_entry(following.text)))

    def _ends_heading(self, group: Sequence[Line], following: Line) -> bool:
        """Whether the lines are a title that happens to fill its last line."""
        if any(_INNER_STOP.search(line.text) for line in group) or not following.text[0].isupper():
            return False
        is_first = not self._text[: group[0].start].strip("\ufeff \t\r\n") if group[0].start < 99 else False
        if is_first and not self._marks_paragraphs:
            return True
        word = following.text.split(maxsplit=1)[0].strip(",")
        near = self._text[max(0, following.start - 5000) : following.start + 5000]
        is_name = re.search(rf"[a-z,] {re.escape(word)}\b", near)
        starts_sentence = f" {word.lower()} " in near or opener_weight(following.text) > 0
        return starts_sentence and not is_name and not (self._marks_paragraphs and group[-1].stop)


def join_lines(
    text: str, lines: Sequence[Line], known: Sequence[Range], furniture: Sequence[Range]
) -> list[list[Line]]:
    """The lines of each paragraph. One may go on past a page's furniture, and never past a known block."""
    wrapping = Wrapping(text, lines)
    groups = [[line] for line in lines[:1]]
    for before, line, after in zip(lines, lines[1:], [*lines[2:], *lines[-1:]], strict=False):
        new_page = line.new_page or is_interrupted(before, line, furniture)
        if not is_interrupted(before, line, known) and wrapping.continues(groups[-1], line, after, new_page):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups

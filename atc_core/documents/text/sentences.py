"""Where sentences end."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from atc_core.documents import Range

STOPS = ".!?…。！？؟।"
CLOSERS = "\"'”’“»«)]"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
RAISED = str.maketrans("0123456789", RAISED_DIGITS)
NOTE_MARK = rf"\[\^?\d{{1,3}}(?:\s?[,;–-]\s?\d{{1,3}}){{0,20}}\]|[{RAISED_DIGITS}]{{1,3}}"

_SENTENCE_END = re.compile(
    r"[.!?…؟।](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\bMr.)(?<!\bMrs.)(?<!\bDr.)(?<!\bet al.)"
    r"[\"'”’»)\]]*(\s+)|[。！？](\s*)"
)
_CLOSERS = f"[{re.escape(CLOSERS)}]*"
_LAST_STOP = re.compile(
    rf"([{STOPS}:]){_CLOSERS}(?:\s?(?:{NOTE_MARK}|\([^()]*\d\))|(?<!\d.)\d{{1,2}}|[*†]){{0,5}}{_CLOSERS}$"
)


def find_sentences(text: str, paragraph: Range) -> list[Range]:
    start, end = paragraph
    sentences = []
    for stop in _SENTENCE_END.finditer(text, start, end):
        sentences.append((start, stop.start(stop.lastindex or 0)))
        start = stop.end()
    return [*sentences, (start, end)] if start < end else sentences


def last_stop(passage: str) -> str:
    """The stop or colon that ends it, if any. Quotation marks, note marks and a citation may follow that."""
    found = _LAST_STOP.search(passage[-60:])
    return found[1] if found else ""


def index_at(ranges: Sequence[Range], offset: int) -> int:
    """The last range that starts at or before `offset`, or -1."""
    return bisect_right(ranges, offset, key=lambda found: found[0]) - 1

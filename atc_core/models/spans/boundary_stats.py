"""Counts from a pool's spans: beside which words they begin and end, and how far they reach."""

from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pydantic import BaseModel

from atc_core.models.spans.text import Paragraph, Run

COMMON_WORDS = 150
# How often a span's edge must lie on the outer or inner side of a word for that gap to be considered.
OUTER_SHARE, INNER_SHARE = 0.02, 0.15
_LEAD_IN_SHARES = (0.03, 0.1, 0.25, 0.5)
# Rarer words would give away their own sentence's answer while fitting, and so be trusted too much.
_GRADED_FROM = 5


class BoundaryStats(BaseModel):
    before_start: frozenset[str]
    after_start: frozenset[str]
    after_end: frozenset[str]
    common: frozenset[str]
    # From 0, for a word that hardly ever stands between a sentence's start and a span, to 4.
    lead_in_grades: dict[str, int]
    most_sentences: int


def count_boundaries(marked: Sequence[tuple[Paragraph, list[Run]]]) -> BoundaryStats:
    seen = Counter(word for paragraph, _ in marked for word in paragraph.words)
    before_start, after_start, after_end = [], [], []
    lead_ins: Counter[str] = Counter()
    sentence_counts = [1]
    for paragraph, runs in marked:
        words, breaks = paragraph.words, paragraph.breaks
        for (_, previous_end), (start, end) in pairwise([(0, 0), *runs]):
            first, last = bisect(breaks, start) - 1, bisect_left(breaks, end)
            lead_ins.update(words[max(previous_end, breaks[first]) : start])
            if start > breaks[first]:
                before_start.append(words[start - 1])
                after_start.append(words[start])
            if end < breaks[last] - 1:
                after_end.append(words[end])
            sentence_counts.append(last - first)

    def often(words: Iterable[str], share: float) -> frozenset[str]:
        return frozenset(word for word, count in Counter(words).items() if count >= share * seen[word])

    return BoundaryStats(
        before_start=often(before_start, OUTER_SHARE),
        after_start=often(after_start, INNER_SHARE),
        after_end=often(after_end, OUTER_SHARE),
        common=frozenset(word for word, _ in seen.most_common(COMMON_WORDS)),
        lead_in_grades={
            word: bisect(_LEAD_IN_SHARES, (lead_ins[word] + 0.2) / (count + 3))
            for word, count in seen.items()
            if count >= _GRADED_FROM
        },
        # Not the maximum: one span over a misread full stop would multiply the candidates.
        most_sentences=sorted(sentence_counts)[len(sentence_counts) * 98 // 100],
    )

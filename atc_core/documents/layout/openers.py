"""Guessing where paragraphs begin from the words that sentences open with, and from usual lengths."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from math import inf, log

from atc_core.documents import Range
from atc_core.support import ASSETS

# What each list of phrases in assets/openers.toml says for a paragraph's start.
_WEIGHTS = {"closing": 6.0, "first": 4.0, "new_point": 3.5, "further": 0.6, "turning": 0.3, "going_on": -3.0}
SURE = 3.0
_AFTER_THESIS, _ANY_BREAK = 2.0, -1.0
# A paragraph's usual length in characters, and the share of that which the first and the last have.
_USUAL_LENGTH, _FIRST_SHARE, _LAST_SHARE = 560, 0.7, 0.5
_SPREAD = 0.45
_MOST_SENTENCES = 25


@cache
def _phrases() -> dict[str, re.Pattern[str]]:
    lists = tomllib.loads((ASSETS / "openers.toml").read_text(encoding="utf-8"))
    return {name: re.compile(rf"\b(?:{'|'.join(those)})\b", re.IGNORECASE) for name, those in lists.items()}


def opener_weight(sentence: str) -> float:
    """How much its first words speak for the start of a paragraph."""
    opening = " ".join(sentence[:80].split())
    return next((weight for name, weight in _WEIGHTS.items() if _phrases()[name].match(opening)), 0)


def guess_paragraphs(text: str, sentences: Sequence[Range]) -> list[Range]:
    """The likeliest division of the sentences into paragraphs."""
    first, last = sentences[0][0], sentences[-1][1]
    usual = min(_USUAL_LENGTH, (last - first) / 3)
    weights = [opener_weight(text[start:end]) + _ANY_BREAK for start, end in sentences]
    for at, (start, end) in enumerate(sentences[:-1]):
        if end - first < 1.5 * usual and _phrases()["thesis"].search(text, start, end):
            weights[at + 1] += _AFTER_THESIS
    # For each number of sentences, the best score of dividing so many, and where its last paragraph starts.
    best = [(0.0, 0)]
    for end in range(1, len(sentences) + 1):
        options = [(-inf, 0)]
        for start in range(max(0, end - _MOST_SENTENCES), end):
            share = _FIRST_SHARE if not start else _LAST_SHARE if end == len(sentences) else 1
            oddness = log((sentences[end - 1][1] - sentences[start][0]) / (share * usual)) / _SPREAD
            options.append((best[start][0] + weights[start] - oddness**2 / 2, start))
        best.append(max(options))
    paragraphs, end = [], len(sentences)
    while end:
        start = best[end][1]
        paragraphs.append((sentences[start][0], sentences[end - 1][1]))
        end = start
    return paragraphs[::-1]

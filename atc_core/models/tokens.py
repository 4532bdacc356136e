"""Cutting a text into words and signs: the places where a span may begin or end."""

import re
import unicodedata

from atc_core.documents.document import Range

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each of their characters is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = re.compile(rf"[^\W{_UNSPACED}]+")
_FLAG = "[\U0001f1e6-\U0001f1ff]{2}"
_PIECE = re.compile(rf"{_LETTERS.pattern}|{_FLAG}|[^\s\ufeff]")
_JOINER = "\u200d"
# Joiners, Thai and Lao AM, half-width voicing marks, skin tones, and the tags of regional flags.
_MODIFIER = re.compile("[\u200c\u200d\u0e33\u0eb3\uff9e\uff9f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")


def find_tokens(text: str, within: Range) -> list[Range]:
    """No token ends inside what a reader sees as one character."""
    tokens: list[Range] = []
    for piece in _PIECE.finditer(text, *within):
        start, end = piece.span()
        if tokens and tokens[-1][1] == start and _continues(text, tokens[-1][0], start):
            start = tokens.pop()[0]
        tokens.append((start, end))
    return tokens


def _continues(text: str, token_start: int, at: int) -> bool:
    if _modifies(text[at]) or text[at - 1] == _JOINER:
        return True
    # `\w` leaves out accents and vowel signs, so a word that has them comes in pieces.
    return all(_LETTERS.match(text[index]) for index in (token_start, at))


def _modifies(character: str) -> bool:
    return unicodedata.category(character).startswith("M") or bool(_MODIFIER.match(character))

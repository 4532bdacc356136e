"""Telling a hyphen that only breaks a word at a line's end from one that belongs to it."""

import re
from functools import cached_property

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LAST_LETTERS, _FIRST_LETTERS = re.compile(r"[^\W\d_]*$"), re.compile(r"[^\W\d_]*")


class Spellings:
    """How a text spells its words."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> set[str]:
        whole = re.sub(r"-\s+\w+", "-0", self._text)
        return {word[0].lower() for word in _WORD.finditer(whole) if not whole.startswith("-0", word.end())}

    @cached_property
    def _hyphenates(self) -> bool:
        """Whether it was set with hyphenation. Most word processors break only at a word's own hyphen."""
        parts = re.findall(r"\b(\w+)-\s+(\w+)", self._text)
        return sum((left + right).lower() in self._words for left, right in parts) > 1

    def breaks_word(self, before: str, after: str) -> bool:
        """Whether a hyphen between the end of `before` and the start of `after` is no part of the word."""
        last, first = _LAST_LETTERS.search(before[-40:]), _FIRST_LETTERS.match(after)
        left, right = last[0].lower() if last else "", first[0] if first else ""
        if not (left and right.islower()):
            return False
        if left + right in self._words or f"{left}-{right}" in self._words:
            return left + right in self._words
        return not (len(left) > 3 and left in self._words and (right in self._words or not self._hyphenates))

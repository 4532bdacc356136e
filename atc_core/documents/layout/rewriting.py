"""A copy of a text with some ranges replaced, which knows where each of its characters came from."""

from bisect import bisect_right
from collections.abc import Iterable

from atc_core.documents import Range

# A range's start and end, and what stands in its place.
Replacement = tuple[int, int, str]


class Rewriting:
    def __init__(self, text: str, within: Range, replacements: Iterable[Replacement]) -> None:
        """Of replacements that overlap, the first and longest counts."""
        # For each stretch that is kept: its start in the original and in the copy, and its length.
        self._theirs: list[int] = []
        self._ours: list[int] = []
        self._lengths: list[int] = []
        pieces, position, length = [], within[0], 0
        for start, end, new in [
            *sorted(replacements, key=lambda r: (r[0], -r[1])),
            (within[1], within[1], ""),
        ]:
            if start >= position:
                self._theirs.append(position)
                self._ours.append(length)
                self._lengths.append(start - position)
                pieces += [text[position:start], new]
                length, position = length + start - position + len(new), end
        self.text = "".join(pieces)

    def to_original(self, offset: int, is_end: bool = False) -> int:
        return self._moved(offset, is_end, self._ours, self._theirs)

    def to_copy(self, offset: int, is_end: bool = False) -> int:
        return self._moved(offset, is_end, self._theirs, self._ours)

    def _moved(self, offset: int, is_end: bool, here: list[int], there: list[int]) -> int:
        """Within a replacement, a start moves forward and an end back."""
        at = max(0, bisect_right(here, offset - is_end) - 1)
        if not is_end and offset - here[at] >= self._lengths[at] and at + 1 < len(here):
            return there[at + 1]
        return there[at] + max(0, min(offset - here[at], self._lengths[at]))

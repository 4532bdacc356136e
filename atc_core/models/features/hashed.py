"""Features as numbers: the hash of a word or a measure, crossed with those of its context."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

HASH_BITS = 19
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Hashed(NamedTuple):
    """Rows of features with their values. A smaller value is regularised harder, and 0 pads a row."""

    hashes: NDArray[np.uint64]
    values: NDArray[np.float32]

    def of(self, rows: Indices) -> Hashed:
        return Hashed(self.hashes[rows], self.values[rows])

    def within(self, emphasis: float, *context: Any) -> Hashed:
        """These features in a context. Each of its parts is a name, a number, or a number for each row."""
        return Hashed(self.hashes + _hash(context)[:, None], self.values * np.float32(emphasis))

    def places(self, *answer: Any) -> Indices:
        """Where the features' weights for an answer stand. Its parts are like those of a context."""
        mixed = (self.hashes ^ _hash(answer)[:, None]) * _MIXER
        return (mixed >> np.uint64(64 - HASH_BITS)).view(np.intp)


def _hash(parts: Iterable[Any]) -> NDArray[np.uint64]:
    mixed = np.zeros(1, dtype=np.uint64)
    for part in parts:
        number = (
            np.uint64(crc32(part.encode())) if isinstance(part, str) else np.asarray(part).astype(np.uint64)
        )
        mixed = (mixed + number) * _MIXER
        mixed ^= mixed >> np.uint64(29)
    return mixed


def measure(value: Any, name: str, *context: Any) -> Hashed:
    """One feature a row. Some part of the context must have a number for each row."""
    hashes = _hash((name, *context))[:, None]
    return Hashed(hashes, np.full(len(hashes), value, dtype=np.float32)[:, None])


def joined(*parts: Hashed) -> Hashed:
    return Hashed(np.hstack([part.hashes for part in parts]), np.hstack([part.values for part in parts]))


def bags(rows: Sequence[Mapping[str, float]]) -> Hashed:
    sizes = np.array([len(row) for row in rows])
    used = np.arange(sizes.max()) < sizes[:, None]
    found = Hashed(np.zeros(used.shape, dtype=np.uint64), np.zeros(used.shape, dtype=np.float32))
    found.hashes[used] = [crc32(name.encode()) for row in rows for name in row]
    found.values[used] = [value for row in rows for value in row.values()]
    return found

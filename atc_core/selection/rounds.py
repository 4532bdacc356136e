"""The papers' two steps: take the 2k nearest documents, then draw k of them for each of n rounds."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from atc_core.documents import Document, Example, RunSettings
from atc_core.selection.pool import Pool
from atc_core.selection.selectors import SELECTORS, Query
from atc_core.support import look_up


@dataclass(frozen=True, slots=True)
class Neighbour:
    rank: int
    example: Example
    similarity: float


@dataclass(frozen=True, slots=True)
class Round:
    """A round's number, from 1, and its demonstrations in the prompt's order."""

    number: int
    demonstrations: tuple[Neighbour, ...] = ()

    @property
    def examples(self) -> list[Example]:
        return [neighbour.example for neighbour in self.demonstrations]

    @property
    def ranks(self) -> tuple[int, ...]:
        return tuple(neighbour.rank for neighbour in self.demonstrations)


def find_neighbours(query: Query, pool: Pool) -> list[Neighbour]:
    document, settings = query.document, query.settings
    candidates = pool.without(document).examples
    if not candidates or settings.k == 0:
        return []
    scores = look_up(SELECTORS, settings.selector, "selector").score(
        query, [example.document for example in candidates]
    )
    # Shuffled first, or the same few documents would win every tie for every document.
    order = list(range(len(candidates)))
    random.Random(f"ties {settings.seed} {document.fingerprint}").shuffle(order)
    order.sort(key=lambda index: -scores[index])
    return [Neighbour(rank, candidates[i], scores[i]) for rank, i in enumerate(order[: 2 * settings.k], 1)]


def draw_rounds(document: Document, neighbours: list[Neighbour], settings: RunSettings) -> list[Round]:
    chance = random.Random(f"rounds {settings.seed} {document.fingerprint}")
    ranks = [neighbour.rank for neighbour in neighbours]
    draws = {
        number: set(chance.sample(ranks, min(settings.k, len(ranks)))) for number in range(1, settings.n + 1)
    }
    sizes = {neighbour.rank: len(neighbour.example.document.text) for neighbour in neighbours}
    ordered = _share_prefixes(draws, sizes)
    return [Round(number, tuple(neighbours[rank - 1] for rank in ordered[number])) for number in draws]


def _share_prefixes(draws: dict[int, set[int]], sizes: dict[int, int]) -> dict[int, list[int]]:
    """Orders each draw so that rounds begin alike: a model then reads their common start only once."""
    groups: dict[tuple[int, ...], set[int]] = {(number,): draw for number, draw in draws.items()}
    merges: dict[int, Counter[int]] = {number: Counter() for number in draws}

    def in_common(pair: tuple[tuple[int, ...], tuple[int, ...]]) -> int:
        return sum(sizes[rank] for rank in groups[pair[0]] & groups[pair[1]])

    # The two groups with most text in common merge, until one is left. What outlasts most merges goes first.
    while len(groups) > 1:
        one, other = max(combinations(groups, 2), key=in_common)
        groups[one + other] = shared = groups.pop(one) & groups.pop(other)
        for number in one + other:
            merges[number].update(shared)
    return {n: sorted(draw, key=lambda rank: (-merges[n][rank], rank)) for n, draw in draws.items()}

"""The labelled components in the pool that are worded most like a document's own."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from atc_core.documents import Document, Example, Span
from atc_core.documents.text.words import stems
from atc_core.selection.pool import Pool

# Below this cosine two components share little but function words.
_LEAST = 0.08
_COLUMNS = 2**17


@dataclass(frozen=True, slots=True)
class Similar:
    """One component of an example."""

    example: Example
    index: int
    similarity: float

    @property
    def span(self) -> Span:
        return self.example.document.spans[self.index]

    @property
    def text(self) -> str:
        return self.span.text_in(self.example.document.text)

    @property
    def label(self) -> str:
        return self.example.labels[self.index]


def _word_counts(document: Document) -> Any:
    """A row for each span. Words are hashed, so that a growing pool needs no new vocabulary."""
    # Not scikit-learn's TF-IDF: importing it would keep the app busy for a second after each start.
    from scipy.sparse import coo_array

    words = [
        (row, crc32(stem.encode(errors="replace")) % _COLUMNS)
        for row, span in enumerate(document.spans)
        for stem in stems(span.text_in(document.text))
    ]
    cells = tuple(np.array(words, dtype=np.int32).reshape(-1, 2).T)
    counts = coo_array((np.ones(len(words)), cells), (len(document.spans), _COLUMNS)).tocsr()
    counts.data = 1 + np.log(counts.data)
    return counts


# A growing pool is indexed again and again. Documents that are only opened would fill the cache for nothing.
_pooled_counts = lru_cache(maxsize=8192)(_word_counts)


def _unit_rows(counts: Any, rarity: Any) -> Any:
    weighted = counts * rarity
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    return (weighted / np.maximum(lengths, 1e-9)[:, None]).tocsr()


@lru_cache(maxsize=4)
def _index(pool: Pool) -> tuple[Any, Any, list[tuple[Example, int]]]:
    from scipy.sparse import vstack

    counts = vstack([_pooled_counts(example.document) for example in pool.examples])
    rarity = 1 + np.log((1 + counts.shape[0]) / (1 + counts.count_nonzero(axis=0)))
    components = [(example, index) for example in pool.examples for index in range(len(example.labels))]
    return rarity, _unit_rows(counts, rarity).T.tocsr(), components


def similar_components(document: Document, pool: Pool, count: int = 3) -> list[list[Similar]]:
    """For each span, by TF-IDF cosine, the nearest first."""
    pool = pool.without(document)
    if not (pool and document.spans):
        return [[] for _ in document.spans]
    rarity, vectors, components = _index(pool)

    def similar(row: int, cosine: float) -> Similar:
        return Similar(*components[row], round(float(cosine), 2))

    found = []
    own = _unit_rows(_word_counts(document), rarity)
    for row in range(len(document.spans)):
        cosines = own[row : row + 1] @ vectors
        nearest = [at for at in (-cosines.data).argsort()[:count] if cosines.data[at] >= _LEAST]
        found.append([similar(cosines.indices[at], cosines.data[at]) for at in nearest])
    return found

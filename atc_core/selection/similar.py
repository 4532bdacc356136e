"""The labelled components in the pool that are worded most like a document's own."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from atc_core.documents.document import Document
from atc_core.documents.words import stems
from atc_core.selection.pool import Pool

# Below this cosine two components share little but function words.
_LEAST = 0.08


@dataclass(frozen=True, slots=True)
class Similar:
    document: str
    text: str
    label: str
    similarity: float


@lru_cache(maxsize=8192)
def _word_counts(document: Document) -> Any:
    """Hashed, so that a growing pool needs no new vocabulary."""
    from sklearn.feature_extraction import FeatureHasher

    hasher = FeatureHasher(2**17, input_type="string", alternate_sign=False)
    return hasher.transform(stems(span.text_in(document.text)) for span in document.spans)


@lru_cache(maxsize=4)
def _index(pool: Pool) -> tuple[Any, Any, list[tuple[int, int]]]:
    from scipy.sparse import vstack
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = vstack([_word_counts(example.document) for example in pool.examples])
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts)
    rows = [
        (number, index)
        for number, example in enumerate(pool.examples)
        for index in range(len(example.labels))
    ]
    return weighting, weighting.transform(counts).T.tocsr(), rows


def similar_components(document: Document, pool: Pool, count: int = 3) -> list[list[Similar]]:
    """For each span, by TF-IDF cosine, the nearest first."""
    pool = pool.without(document)
    if not (pool and document.spans):
        return [[] for _ in document.spans]
    weighting, vectors, rows = _index(pool)

    def similar(row: int, cosine: float) -> Similar:
        example, index = pool.examples[rows[row][0]], rows[row][1]
        text = example.document.spans[index].text_in(example.document.text)
        return Similar(example.name, text, example.labels[index], round(float(cosine), 2))

    found = []
    for vector in weighting.transform(_word_counts(document)):
        cosines = vector @ vectors
        nearest = [at for at in (-cosines.data).argsort()[:count] if cosines.data[at] >= _LEAST]
        found.append([similar(cosines.indices[at], cosines.data[at]) for at in nearest])
    return found

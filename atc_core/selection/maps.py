"""Documents as points in a plane, for looking at."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from atc_core.documents.text.words import stems
from atc_core.selection.embeddings import Embedder, Vectors, embed_collection

# More would take long to project, and be a blur.
MAX_POINTS = 600


@lru_cache(maxsize=8)
def project(texts: tuple[str, ...], embedder: Embedder | None) -> list[tuple[float, float]]:
    """The first two principal components of the embeddings or, with no embedder, of weighted word counts."""
    vectors = embed_collection(texts, embedder) if embedder else _word_vectors(texts)
    centred = vectors - vectors.mean(axis=0)
    values, axes = np.linalg.eigh(centred @ centred.T)
    points = np.pad(axes[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1])), ((0, 0), (0, max(0, 2 - len(texts)))))
    return [(float(x), float(y)) for x, y in points]


def _word_vectors(texts: Sequence[str]) -> Vectors:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors: Vectors = (
        TfidfVectorizer(analyzer=stems, sublinear_tf=True, max_features=5000).fit_transform(texts).toarray()
    )
    return vectors

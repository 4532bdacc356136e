"""Texts as unit vectors, cached on disk. The embedder loads only when a text is new."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atc_core.clients.cache import DiskCache
from atc_core.documents.document import digest
from atc_core.errors import AtcError

Vectors = NDArray[np.float32]

# A tokenizer serves one thread at a time.
_encoding = threading.Lock()


def embed(texts: Sequence[str], embedder: str) -> Vectors:
    """One row for each text."""
    stored = DiskCache("embeddings")
    keys = {text: digest(embedder, text) for text in texts}
    found = {text: stored.get(key) for text, key in keys.items()}
    if missing := [text for text, vector in found.items() if vector is None]:
        with _encoding:
            vectors = _load(embedder).encode(missing, normalize_embeddings=True, show_progress_bar=False)
        for text, vector in zip(missing, vectors, strict=True):
            found[text] = content = vector.astype(np.float32).tobytes()
            stored.put(keys[text], content)
    return np.stack([np.frombuffer(found[text] or b"", dtype=np.float32) for text in texts])


@lru_cache(maxsize=4)
def embed_collection(texts: tuple[str, ...], embedder: str) -> Vectors:
    """For texts that are compared again and again, such as the pool's."""
    return embed(texts, embedder)


@cache
def _load(embedder: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        try:
            # Asking the hub for news would stall every start on a machine that is offline.
            return SentenceTransformer(embedder, local_files_only=True)
        except OSError:
            return SentenceTransformer(embedder)
    except Exception as error:  # The hub, the HTTP client and torch share no base class.
        raise AtcError(
            f"The embedding model {embedder} could not be downloaded or opened. Check the name and your internet "
            "connection, or choose demonstrations by length or at random, which needs no download."
        ) from error

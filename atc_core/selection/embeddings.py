"""Texts as unit vectors, cached on disk. The embedder loads, or is asked, only when a text is new."""

import gc
import textwrap
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atc_core.clients import hub
from atc_core.clients.cache import DiskCache
from atc_core.clients.openai_server import address_of, embed_texts
from atc_core.documents import Keys, RunSettings, digest
from atc_core.support import AtcError, one_line, require_torch

Vectors = NDArray[np.float32]

# Small embedders stop reading after 256 tokens, so a longer text is the mean of its pieces.
_PIECE_CHARACTERS = 900
# Stored after each batch, so that a run that is stopped or fails keeps what it has.
_BATCH = 64
# A tokenizer serves one thread at a time.
_encoding = threading.Lock()


@dataclass(frozen=True)
class Embedder:
    """`name` is a sentence-transformers or BERT-style model, or `openai:ID` on `server`."""

    name: str
    server: str = ""
    api_key: str = field(default="", repr=False, compare=False)

    @classmethod
    def of(cls, settings: RunSettings, keys: Keys) -> Embedder:
        return cls(settings.embedder, settings.embedder_server, keys.get(settings.embedder_server, ""))

    @property
    def remote(self) -> bool:
        return self.name.startswith("openai:")

    def encode(self, texts: Sequence[str]) -> Vectors:
        if self.remote:
            vectors = embed_texts(texts, self.name.removeprefix("openai:"), self.server, self.api_key)
        else:
            with _encoding:
                vectors = _load(self.name).encode(list(texts), show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)


def embed(texts: Sequence[str], embedder: Embedder) -> Vectors:
    """A unit vector for each text, as the rows of a matrix."""
    stored = DiskCache("embeddings", version=1)
    address = address_of(embedder.server) if embedder.remote else ""
    keys = {text: digest(embedder.name, address, text) for text in texts}
    found = {text: stored.get(key) for text, key in keys.items()}
    missing = [text for text, vector in found.items() if vector is None]
    for start in range(0, len(missing), _BATCH):
        batch = {text: _pieces(text) for text in missing[start : start + _BATCH]}
        vectors = iter(embedder.encode([piece for pieces in batch.values() for piece in pieces]))
        for text, pieces in batch.items():
            total = np.sum([next(vectors) * max(1, len(piece)) for piece in pieces], axis=0)
            found[text] = content = (total / (np.linalg.norm(total) or 1)).astype(np.float32).tobytes()
            stored.put(keys[text], content)
    return np.stack([np.frombuffer(found[text] or b"", dtype=np.float32) for text in texts])


def _pieces(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), _PIECE_CHARACTERS) or [""]


@lru_cache(maxsize=4)
def embed_collection(texts: tuple[str, ...], embedder: Embedder) -> Vectors:
    """The same, kept in memory for texts that are compared again and again, such as the pool's."""
    return embed(texts, embedder)


@lru_cache(maxsize=2)
def _load(name: str) -> Any:
    require_torch("Choosing examples by title or text")
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        # Asking the hub would stall a machine that is offline, and given a name, transformers asks.
        # A download that was cut short fails here in many ways, and the second try completes it.
        with suppress(Exception):
            return _open(str(hub.downloaded_to(f"embedder:{name}") or name), local_files_only=True)
        hub.limit_timeouts()
        return _open(name, local_files_only=False)
    except Exception as error:  # The hub, the HTTP client and torch share no base class.
        raise AtcError(
            f"The embedding model {name} could not be downloaded or opened. Check the name and your "
            "internet connection, or choose demonstrations by length or at random, which needs no download."
        ) from error


def _open(name: str, local_files_only: bool) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers import PreTrainedTokenizerBase

    model = SentenceTransformer(name, local_files_only=local_files_only)
    tokenizer = model.tokenizer
    # Without its vocabulary a tokenizer still loads, and reads every word as unknown.
    if isinstance(tokenizer, PreTrainedTokenizerBase) and len(tokenizer) <= len(tokenizer.all_special_ids):
        raise FileNotFoundError(f"{name} has no vocabulary.")
    # Each full collection would otherwise walk torch's objects, and stall a page for a third of a second.
    gc.freeze()
    return model

"""Keeping time and memory in step with the number of documents."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import current_process

# For caches of a document's features, at 200 kB each. A worker fits on the whole pool again and again, and
# soon ends; the app runs for days, and needs only the samples and the open documents.
DOCUMENTS_CACHED = 100 if current_process().name == "MainProcess" else 512

_FULL_THRESHOLD = gc.get_threshold()[2]


def collect_seldom() -> None:
    """Makes garbage collection rarer. At Python's own pace it slows the start and stalls pages."""
    gc.set_threshold(30_000)


@contextmanager
def without_full_collections() -> Iterator[None]:
    """Suspends full garbage collections, each of which would walk all documents read so far."""
    gc.set_threshold(*gc.get_threshold()[:2], 2**30)
    try:
        yield
    finally:
        gc.set_threshold(*gc.get_threshold()[:2], _FULL_THRESHOLD)

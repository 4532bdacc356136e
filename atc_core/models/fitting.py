"""Getting fitted models: from memory, from disk, or by fitting them in worker processes."""

import os
import random
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from typing import Any, ClassVar

from atc_core.clients.cache import DiskCache
from atc_core.documents import Example
from atc_core.support import AtcError
from atc_core.support.processes import CANCEL_CHECK_SECONDS, serve_only

# At the default n, a pool and its five folds need 60 members of 2 MB each, and a class of thirty needs 300.
KEPT_IN_MEMORY = 80
KEPT_ON_DISK = 300
WORKERS = min(os.cpu_count() or 1, 5)
_WORKER_IDLE_SECONDS = 20
SHARE_OF_POOL = 0.8

# Least recently used first. A model is here from the moment its fit starts, so none is fitted twice at once.
_known: OrderedDict[str, Future[Any]] = OrderedDict()
_looking_up = threading.Lock()


class Fit[Fitted](ABC):
    """A model to be fitted. `kind` names its folder in the cache."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def key(self) -> str:
        """A hash of everything that changes the model."""

    @abstractmethod
    def job(self) -> Callable[[], bytes]:
        """What a worker runs to make the model."""

    @abstractmethod
    def load(self, model: bytes) -> Fitted: ...


def resampled(examples: Sequence[Example], seed: int, number: int) -> tuple[list[Example], int]:
    """What the committee's member of that number learns from, and a seed for its learners."""
    chance = random.Random(f"member {seed} {number}")
    size = min(len(examples), max(1, int(len(examples) * SHARE_OF_POOL)))
    return chance.sample(examples, size), chance.getrandbits(32)


def fitted[Fitted](fits: Iterable[Fit[Fitted]], cancel: threading.Event) -> Iterator[tuple[int, Fitted]]:
    """Yields each index and model, once ready. After `cancel` no further fit starts."""
    waiting = deque(enumerate(fits))
    started: dict[Future[Fitted], int] = {}
    while (waiting or started) and not cancel.is_set():
        try:
            # A fit that has been handed to the workers cannot be taken back, so they get no backlog.
            while waiting and len(started) < WORKERS:
                index, fit = waiting.popleft()
                started[_find_or_start(fit)] = index
            wait(started, CANCEL_CHECK_SECONDS, FIRST_COMPLETED)
            if ready := next(filter(Future.done, started), None):
                yield started.pop(ready), ready.result()
        except (BrokenExecutor, MemoryError, OSError) as error:
            raise AtcError(
                "Fitting the built-in model was cut short. Free some memory or disk space and try again."
            ) from error


def _find_or_start[Fitted](fit: Fit[Fitted]) -> Future[Fitted]:
    with _looking_up:
        future = _known.get(fit.key)
        if future is None or (future.done() and future.exception()):
            future = _known[fit.key] = _load_or_fit(fit)
        _known.move_to_end(fit.key)
        for key in list(_known)[:-KEPT_IN_MEMORY]:
            if _known[key].done():
                del _known[key]
        return future


def _load_or_fit[Fitted](fit: Fit[Fitted]) -> Future[Fitted]:
    ready: Future[Fitted] = Future()
    stored = DiskCache(fit.kind)
    if model := stored.get(fit.key):
        ready.set_result(fit.load(model))
    else:
        _fit_in_worker(fit).add_done_callback(partial(_keep, fit, stored, ready))
    return ready


def _keep[Fitted](fit: Fit[Fitted], stored: DiskCache, ready: Future[Fitted], fitting: Future[bytes]) -> None:
    try:
        model = fitting.result()
        loaded = fit.load(model)
    except Exception as error:  # Raised again in each thread that waits for this model.
        ready.set_exception(error)
    else:
        stored.put(fit.key, model)
        stored.keep_newest(KEPT_ON_DISK)
        ready.set_result(loaded)


def _fit_in_worker[Fitted](fit: Fit[Fitted]) -> Future[bytes]:
    """Fits in a loky process: crfsuite holds the GIL, and loky never reruns the main script."""
    from loky import get_reusable_executor

    workers = get_reusable_executor(
        WORKERS, timeout=_WORKER_IDLE_SECONDS, initializer=serve_only, initargs=(os.getpid(),)
    )
    job = fit.job()
    try:
        fitting: Future[bytes] = workers.submit(job)
    except RuntimeError as error:  # The app is being closed.
        raise BrokenExecutor from error
    return fitting

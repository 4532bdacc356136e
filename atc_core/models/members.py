"""Getting a committee's members: from memory, from disk, or by fitting them in worker processes."""

import os
import random
import signal
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from atc_core.clients.cache import DiskCache
from atc_core.documents.document import Example, digest
from atc_core.documents.scheme import LabelScheme
from atc_core.errors import AtcError
from atc_core.models.crf import Crf, Recipe, fit
from atc_core.models.features import Emphasis
from atc_core.selection.pool import Pool

# Raise this with any change to the features, states or resampling, or stored members will be misread.
VERSION = 3
RECIPE = Recipe(
    Emphasis(place=1, size=1, overlap=1, context=0.8, content=0.5), l2=2, iterations=50, detailed=True
)
SHARE_OF_POOL = 0.8

# A pool and its five folds need 30 members at the default n.
KEPT_IN_MEMORY = 40
KEPT_ON_DISK = 200
WORKERS = min(os.cpu_count() or 1, 5)
_WORKER_IDLE_SECONDS = 20
_CANCEL_CHECK_SECONDS = 0.05

# Least recently used first. A member is here from the moment its fit starts, so none is fitted twice at once.
_known: OrderedDict[str, Future[Crf]] = OrderedDict()
_looking_up = threading.Lock()


@dataclass(frozen=True)
class Member:
    scheme: LabelScheme
    pool: Pool
    seed: int
    number: int

    @cached_property
    def key(self) -> str:
        # Not the whole scheme: a new colour or definition is no reason to fit again.
        scheme = self.scheme.names, self.scheme.first_line_is_title
        return digest(VERSION, repr(RECIPE), scheme, self.pool.key, self.seed, self.number)

    def resample(self) -> list[Example]:
        chance = random.Random(f"member {self.seed} {self.number}")
        return chance.sample(self.pool.examples, max(1, int(len(self.pool) * SHARE_OF_POOL)))


def fitted(members: Iterable[Member], cancel: threading.Event) -> Iterator[tuple[Member, Crf]]:
    """Each member as it becomes ready. After `cancel` no fit starts; those under way are kept for later."""
    waiting = deque(members)
    started: dict[Future[Crf], Member] = {}
    while (waiting or started) and not cancel.is_set():
        try:
            # A fit that has been handed to the workers cannot be taken back, so they get no backlog.
            while waiting and len(started) < WORKERS:
                member = waiting.popleft()
                started[_find_or_start(member)] = member
            wait(started, _CANCEL_CHECK_SECONDS, FIRST_COMPLETED)
            if ready := next(filter(Future.done, started), None):
                yield started.pop(ready), ready.result()
        except (BrokenExecutor, MemoryError, OSError) as error:
            raise AtcError(
                "Fitting the built-in model was cut short. Free some memory or disk space and try again."
            ) from error


def _find_or_start(member: Member) -> Future[Crf]:
    with _looking_up:
        future = _known.get(member.key)
        if future is None or (future.done() and future.exception()):
            future = _known[member.key] = _load_or_fit(member)
        _known.move_to_end(member.key)
        for key in list(_known)[:-KEPT_IN_MEMORY]:
            if _known[key].done():
                del _known[key]
        return future


def _load_or_fit(member: Member) -> Future[Crf]:
    ready: Future[Crf] = Future()
    stored = DiskCache("committee")
    if model := stored.get(member.key):
        ready.set_result(Crf(model, member.scheme, RECIPE))
    else:
        _fit_in_worker(member).add_done_callback(partial(_keep, member, stored, ready))
    return ready


def _keep(member: Member, stored: DiskCache, ready: Future[Crf], fitting: Future[bytes]) -> None:
    try:
        model = fitting.result()
        crf = Crf(model, member.scheme, RECIPE)
    except Exception as error:  # Raised again in each thread that waits for this member.
        ready.set_exception(error)
    else:
        stored.put(member.key, model)
        stored.keep_newest(KEPT_ON_DISK)
        ready.set_result(crf)


def _fit_in_worker(member: Member) -> Future[bytes]:
    """crfsuite holds the GIL while it fits. Unlike multiprocessing, loky never reruns the main script."""
    from loky import get_reusable_executor

    workers = get_reusable_executor(WORKERS, timeout=_WORKER_IDLE_SECONDS, initializer=_stay_in_background)
    fitting: Future[bytes] = workers.submit(fit, member.resample(), member.scheme, RECIPE)
    return fitting


def _stay_in_background() -> None:
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        with suppress(OSError):
            os.nice(10)

"""One queue for the models that take the whole machine. People take turns, a document at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from atc_core.support import Cancelled
from atc_core.support.processes import CANCEL_CHECK_SECONDS


class FairQueue:
    """A queue in which whoever was served longest ago goes next, however much others have waiting."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._clock = count(1)
        self._waiting: list[tuple[int, str]] = []
        self._served: dict[str, int] = {}
        self._busy = False

    @contextmanager
    def turn(self, owner: str, cancel: threading.Event) -> Iterator[None]:
        with self._changed:
            self._waiting.append(ticket := (next(self._clock), owner))
            try:
                while self._busy or ticket != min(
                    self._waiting, key=lambda other: self._served.get(other[1], 0)
                ):
                    if cancel.is_set():
                        raise Cancelled
                    self._changed.wait(CANCEL_CHECK_SECONDS)
            finally:
                self._waiting.remove(ticket)
            self._busy, self._served[owner] = True, next(self._clock)
        try:
            yield
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()


LOCAL_MODELS = FairQueue()

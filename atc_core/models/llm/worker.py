"""The process that holds the one local LLM in memory. It may crash or hog the cores; the app does neither."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from atc_core.models.llm.decoder import Decoder, Engine
from atc_core.support.errors import AtcError, Cancelled
from atc_core.support.processes import library_said, work_in_silence

_CANCEL_CHECK_SECONDS = 0.05
# A worker that takes longer to heed a cancel is killed, and the next run loads the model again.
_GRACE_SECONDS = 1.5
_STOP = "stop"

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """`version` changes with the model's files."""

    engine: Callable[[Path], Engine]
    path: Path
    version: str


class Worker:
    def __init__(self, source: Source) -> None:
        # Unlike multiprocessing, loky does not run the main script again.
        from loky.backend.process import LokyProcess

        self.source = source
        self._line, theirs = Pipe()
        self.process = LokyProcess(target=_serve, args=(theirs, source), daemon=True)
        self.process.start()
        theirs.close()

    def call(self, cancel: threading.Event, function: Callable[..., T], *arguments: object) -> T:
        """Runs `function(decoder, *arguments)` in the worker."""
        try:
            self._line.send((function, arguments))
            outcome = self._outcome(cancel)
        except (EOFError, OSError) as error:
            self.close()
            raise AtcError(
                f"The model {self.source.path} stopped unexpectedly. It may need more memory than is free, "
                "or be damaged. Close other programs, lower k, or choose a smaller model."
            ) from error
        except BaseException:
            # A reply still on its way would be taken for the next call's.
            self.close()
            raise
        if isinstance(outcome, AtcError):
            self.close()
        if isinstance(outcome, AtcError | Cancelled):
            raise outcome
        return cast(T, outcome)

    def close(self) -> None:
        self._line.close()
        # loky's processes have no kill(), and the worker leaves SIGTERM its default effect.
        self.process.terminate()
        self.process.join()

    def _outcome(self, cancel: threading.Event) -> object:
        while not self._line.poll(_CANCEL_CHECK_SECONDS):
            if cancel.is_set():
                self._line.send(_STOP)
                if not self._line.poll(_GRACE_SECONDS):
                    raise Cancelled
        return self._line.recv()


_turn = threading.Lock()
_current: Worker | None = None


@contextmanager
def turn_with(source: Source, cancel: threading.Event) -> Iterator[Worker]:
    """The worker, for this thread alone. One that holds another model ends first."""
    global _current
    while not _turn.acquire(timeout=_CANCEL_CHECK_SECONDS):
        if cancel.is_set():
            raise Cancelled
    try:
        if _current is None or _current.source != source or not _current.process.is_alive():
            _close_current()
            _current = Worker(source)
        yield _current
    finally:
        _turn.release()


def unload() -> None:
    """Frees the model's memory, once the document under way is done."""
    with _turn:
        _close_current()


def _close_current() -> None:
    global _current
    if _current:
        _current.close()
    _current = None


def _serve(line: Connection, source: Source) -> None:
    work_in_silence()
    calls: SimpleQueue[tuple[Callable[..., object], Any]] = SimpleQueue()
    stop = threading.Event()

    def listen() -> None:
        # The line closes when the parent dies, however it dies.
        try:
            while True:
                if (message := line.recv()) == _STOP:
                    stop.set()
                else:
                    stop.clear()
                    calls.put(message)
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    decoder = None
    while True:
        function, arguments = calls.get()
        try:
            decoder = decoder or Decoder(source.engine(source.path), stop.is_set)
            line.send(function(decoder, *arguments))
        except (AtcError, Cancelled) as error:
            line.send(error)
        except Exception as error:  # Whatever a library raises over a model that it cannot run.
            line.send(_explained(error, source.path))


def _explained(error: Exception, path: Path) -> AtcError:
    return AtcError(
        f"Cannot run the model {path}. It may be damaged, too large for the free memory, or of a kind that "
        f"is not supported. Download it again, or choose another. {library_said(error)}"
    )

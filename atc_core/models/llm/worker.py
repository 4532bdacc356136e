"""The process that holds the one local LLM in memory. It may crash or hog the cores; the app does neither."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, cast

from atc_core.models.llm.decoder import Decoder, Engine
from atc_core.support import AtcError, Cancelled
from atc_core.support.processes import CANCEL_CHECK_SECONDS, library_said, start_worker, work_in_silence

# A worker that takes longer to heed a cancel is killed, and the next run loads the model again.
_GRACE_SECONDS = 1.5
_STOP = "stop"


@dataclass(frozen=True)
class Source:
    """A model's files and the engine that opens them. `version` changes with the files."""

    engine: Callable[[Path], Engine]
    path: Path
    version: str


class Worker:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.process, self._line = start_worker(_serve, source)

    def call[T](self, cancel: threading.Event, function: Callable[..., T], *arguments: object) -> T:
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
        while not self._line.poll(CANCEL_CHECK_SECONDS):
            if cancel.is_set():
                self._line.send(_STOP)
                if not self._line.poll(_GRACE_SECONDS):
                    raise Cancelled
        return self._line.recv()


_current: Worker | None = None


def worker_for(source: Source) -> Worker:
    """The worker that holds this model, replacing any other. It needs a turn at `LOCAL_MODELS`."""
    global _current
    if _current is None or _current.source != source or not _current.process.is_alive():
        unload()
        _current = Worker(source)
    return _current


def unload() -> None:
    """Frees the model's memory."""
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

"""The process that trains. It may crash or hog the cores; the app does neither."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from atc_core.support import AtcError, Cancelled
from atc_core.support.processes import CANCEL_CHECK_SECONDS, library_said, start_worker, work_in_silence
from atc_core.training.base import TrainingInput

# The steps done, the steps in all, and the last step's loss.
OnProgress = Callable[[int, int, float], None]
Training = Callable[[TrainingInput, Path, OnProgress], None]


def run_apart(
    work: Training, inputs: TrainingInput, draft: Path, cancel: threading.Event, on_progress: OnProgress
) -> None:
    """Runs `work` in a process of its own, which has ended by the time this returns or raises."""
    process, line = start_worker(_serve, work, inputs, draft)
    try:
        while (news := _next_news(line, cancel)) is not None:
            if isinstance(news, AtcError):
                raise news
            on_progress(*news)
    finally:
        process.terminate()
        process.join()
        line.close()


def _next_news(line: Connection, cancel: threading.Event) -> tuple[int, int, float] | AtcError | None:
    try:
        while not cancel.is_set():
            if line.poll(CANCEL_CHECK_SECONDS):
                news: tuple[int, int, float] | AtcError | None = line.recv()
                return news
    except EOFError, OSError:
        return AtcError(
            "The training stopped unexpectedly, and no model was written. It may need more memory than is "
            "free. Close other programs, or choose a smaller model to start from."
        )
    raise Cancelled


def _serve(line: Connection, work: Training, inputs: TrainingInput, draft: Path) -> None:
    work_in_silence()

    def end_with_parent() -> None:
        # The line closes when the parent dies, however it dies.
        with suppress(EOFError, OSError):
            line.recv()
        shutil.rmtree(draft, ignore_errors=True)
        os._exit(1)

    def tell(news: object) -> None:
        with suppress(OSError):
            line.send(news)

    watcher = threading.Thread(target=end_with_parent)
    watcher.start()
    try:
        work(inputs, draft, lambda *progress: tell(progress))
        tell(None)
    except AtcError as error:
        tell(error)
    except Exception as error:  # Whatever a library raises over a model that it cannot train.
        tell(_explained(error, inputs))
    watcher.join()


def _explained(error: Exception, inputs: TrainingInput) -> AtcError:
    return AtcError(
        f"Cannot train {inputs.options.base} by the method {inputs.options.method}. It may be of a kind that "
        f"does not suit the method, or too large for the free memory or disk. {library_said(error)}"
    )

"""Starting worker processes, and keeping them out of the way."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from atc_core.support.wording import one_line

# How often a wait looks whether it has been cancelled.
CANCEL_CHECK_SECONDS = 0.05


def start_worker(serve: Callable[..., None], *arguments: object) -> tuple[Any, Connection]:
    """Starts `serve(line, *arguments)` in a process. Returns the process and the other end of the line."""
    # Unlike multiprocessing, loky does not run the main script again.
    from loky.backend.process import LokyProcess

    line, theirs = Pipe()
    process = LokyProcess(target=serve, args=(theirs, *arguments), daemon=True)
    process.start()
    theirs.close()
    return process, line


def stay_in_background() -> None:
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        with suppress(OSError):
            os.nice(10)
    # GNU OpenMP's threads wait for each other by spinning. On a busy machine, its long default takes
    # the core from the very thread that they wait for.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def serve_only(parent: int) -> None:
    """Makes a pool's worker end with its parent, where it would otherwise wait for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    stay_in_background()
    # Windows does not tell a process that its parent has gone.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def work_in_silence() -> None:
    """Lowers a process's priority and discards its output, also what torch or llama.cpp print."""
    stay_in_background()
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def library_said(error: Exception) -> str:
    return f"The library said: “{one_line(str(error))[:200] or type(error).__name__}”"

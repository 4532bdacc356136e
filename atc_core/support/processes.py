"""How a worker process keeps out of the way."""

import os
import signal
import threading
import time
from contextlib import suppress

from atc_core.support.wording import one_line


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
    """For a pool's worker, which would otherwise wait for ever once the app has been killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    stay_in_background()
    # Windows does not tell a process that its parent has gone.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def work_in_silence() -> None:
    """For a process that runs torch or llama.cpp, which print past Python's streams."""
    stay_in_background()
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def library_said(error: Exception) -> str:
    return f"The library said: “{one_line(str(error))[:200] or type(error).__name__}”"

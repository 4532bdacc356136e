"""What a training's process does in the quick tests, in place of loading torch. The epochs choose the end."""

import os
import time

from atc_core.errors import AtcError

FINISHES, NEVER_ENDS, CRASHES, RAISES, REFUSES = range(1, 6)


def learn(lesson, folder, on_progress):
    (folder / "model.safetensors").write_bytes(b"weights")
    on_progress(1, 2, 0.9)
    if lesson.options.epochs == NEVER_ENDS:
        time.sleep(600)
    if lesson.options.epochs == CRASHES:
        os._exit(139)
    if lesson.options.epochs == RAISES:
        raise RuntimeError("out of\nmemory")
    if lesson.options.epochs == REFUSES:
        raise AtcError("Too long.")
    on_progress(2, 2, 0.4)

"""What a training's process does in the quick tests, in place of loading torch. The epochs choose the end."""

import os
import time

from atc_core.support.errors import AtcError

FINISHES, NEVER_ENDS, CRASHES, RAISES, REFUSES = range(1, 6)


def learn(inputs, folder, on_progress):
    (folder / "model.safetensors").write_bytes(b"weights")
    on_progress(1, 2, 0.9)
    if inputs.options.epochs == NEVER_ENDS:
        time.sleep(600)
    if inputs.options.epochs == CRASHES:
        os._exit(139)
    if inputs.options.epochs == RAISES:
        raise RuntimeError("out of\nmemory")
    if inputs.options.epochs == REFUSES:
        raise AtcError("Too long.")
    on_progress(2, 2, 0.4)

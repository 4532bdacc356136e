"""Starting the app's server."""

import threading
import time
from importlib import import_module

from streamlit.runtime import Runtime
from streamlit.web import cli

from atc_core.paths import APP_FOLDER


def serve(options: list[str]) -> None:
    # Streamlit imports the app only once a browser has loaded its own scripts. This does it meanwhile.
    threading.Thread(target=_preload, daemon=True).start()
    cli.main(["run", str(APP_FOLDER / "app.py"), *options], "atc app")


def _preload() -> None:
    # Any sooner would hold up the server's own start.
    while not Runtime.exists():
        time.sleep(0.02)
    time.sleep(0.1)
    for name in ("actions.batches", "actions.signing_in", "actions.inspecting", "models.builtin"):
        import_module(f"atc_core.{name}")

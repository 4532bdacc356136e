"""Where the app's own files and the user's workspace are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_BESIDE_PACKAGE = Path(__file__).resolve().parents[2]
# A checkout has app.py at its top; a wheel keeps it in a folder of its own.
APP_FOLDER = _BESIDE_PACKAGE / "atc_core_app"
if not APP_FOLDER.is_dir():
    APP_FOLDER = _BESIDE_PACKAGE
ASSETS = APP_FOLDER / "assets"


def home() -> Path:
    """The workspace folder."""
    return Path(os.environ.get("ATC_HOME") or user_data_path("atc-assist", appauthor=False)).expanduser()

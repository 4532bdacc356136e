"""Starting the app's server."""

from streamlit.web import cli

from atc_core.support.paths import APP_FOLDER


def serve(options: list[str]) -> None:
    cli.main(["run", str(APP_FOLDER / "app.py"), *options], "atc app")

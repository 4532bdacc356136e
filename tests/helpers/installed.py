"""Checks a clean environment that has the package: `python -m tests.installed PATH/TO/VENV/bin`.

It then removes the package, and checks the checkout on the requirements alone.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driving import (
    ROOT,
    free_port,
    go_to,
    launch_chromium,
    press,
    wait_for_port,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import write_pair


def check(atc, app, working_folder, scratch):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "ATC_"))}
    options = {"cwd": working_folder, "env": kept | {"ATC_HOME": str(scratch / "home"), "LC_ALL": "C"}}
    text, out = write_pair(scratch)[0], scratch / "out.jsonl"
    subprocess.run([*atc, "predict", text, "--format", "jsonl", "--out", out], check=True, **options)
    assert [sum(c["votes"].values()) for c in json.loads(out.read_text())["components"]] == [5] * 4
    port = free_port()
    server = subprocess.Popen([*app, "--server.port", str(port), "--server.headless", "true"], **options)
    try:
        wait_for_port(port, server)
        with sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page()
            # With the packaged settings missing, this would be the sign-in page.
            page.goto(f"http://127.0.0.1:{port}")
            wait_for_votes(page)
            press(page, "3")
            wait_until_saved(page)
            go_to(page, "Evaluate")
            page.get_by_role("button", name="Run 1 evaluation").click()
            page.get_by_text("The run in full").wait_for(timeout=60_000)
    finally:
        server.kill()
    print(f"`{app[0].name} {app[1]}` serves the editor, and the command line labels an essay.")


if __name__ == "__main__":
    programs = Path(sys.argv[1]).absolute()
    atc, python, streamlit = (programs / name for name in ("atc", "python", "streamlit"))
    with tempfile.TemporaryDirectory() as folder:
        check([atc], [atc, "app"], folder, Path(folder))
    subprocess.run([python, "-m", "pip", "uninstall", "--quiet", "--yes", "atc-assist"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        check([python, "-m", "atc_core"], [streamlit, "run", "app.py"], ROOT, Path(folder))

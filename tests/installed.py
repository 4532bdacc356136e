"""Checks an installed copy from outside the checkout: `python -m tests.installed PATH/TO/atc`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driving import (
    free_port,
    launch_chromium,
    press,
    wait_for_port,
    wait_for_votes,
    wait_until_saved,
)
from tests.making import write_pair


def check(atc, folder):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "ATC_"))
    }
    options = {"cwd": folder, "env": environment | {"ATC_HOME": str(folder / "home"), "LC_ALL": "C"}}
    text, _ = write_pair(folder)
    subprocess.run([atc, "predict", text, "--format", "jsonl", "--out", "out.jsonl"], check=True, **options)
    assert [
        sum(c["votes"].values()) for c in json.loads((folder / "out.jsonl").read_text())["components"]
    ] == [5] * 4
    port = free_port()
    server = subprocess.Popen(
        [atc, "app", "--server.port", str(port), "--server.headless", "true"], **options
    )
    try:
        wait_for_port(port, server)
        with sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page()
            # With the packaged settings missing, this would be the sign-in page.
            page.goto(f"http://127.0.0.1:{port}")
            wait_for_votes(page)
            press(page, "3")
            wait_until_saved(page)
    finally:
        server.kill()
    print("The installed copy labels an essay and serves the editor.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(sys.argv[1]).absolute(), Path(scratch))

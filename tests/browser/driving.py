"""Starting the app and a browser. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import expect

from tests.helpers.making import PASSWORD

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process, seconds=120):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"Nothing started on port {port}.")


class App:
    def __init__(self, home, **environment):
        self.home = Path(home)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment
        self.log = self.home.with_suffix(".log")

    def start(self):
        options = ["--server.port", str(self.port), "--server.headless", "true"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "atc_core", "app", *options],
                cwd=ROOT,
                env=os.environ | self.environment | {"ATC_HOME": str(self.home)},
                stdout=log,
                stderr=log,
            )
        wait_for_port(self.port, self.process)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


def launch_chromium(playwright):
    """The system's Chromium or Chrome, or else Playwright's own."""
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    return playwright.chromium.launch(executable_path=found, args=quiet)


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def picker(page):
    return page.get_by_label("Document", exact=True).locator("option:checked")


def sign_in(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Account")).to_be_visible()


def button(page, name, **options):
    return page.get_by_role("button", name=name, **options)


def components(page):
    return page.locator("[data-component]")


def shown(page, field="label"):
    return components(page).evaluate_all(f"marks => marks.map(mark => mark.dataset.{field})")


def wait_for_votes(page):
    expect(components(page).first.locator(".dots i:not(.abstained)").first).to_be_visible(timeout=60_000)


def wait_for_the_next_document(page):
    """It is sent ahead once the whole committee has voted on this one."""
    expect(button(page, "Stop")).to_have_count(0, timeout=120_000)
    page.wait_for_timeout(2500)


def wait_until_saved(page):
    expect(page.get_by_text("✓ Saved")).to_be_visible(timeout=20_000)


def upload(page, files, purpose=None):
    go_to(page, "Documents")
    page.locator("input[type=file]").first.set_input_files(files)
    expect(page.get_by_text("What for?")).to_be_visible(timeout=60_000)
    if purpose:
        page.get_by_text(purpose, exact=True).click()
    page.get_by_test_id("stBaseButton-primary").click()
    expect(page.get_by_text("Added ")).to_be_visible(timeout=60_000)


def download(page, format_title):
    go_to(page, "Export")
    page.get_by_text(format_title, exact=True).click()
    page.wait_for_timeout(400)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return Path(started.value.path()).read_bytes()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    page.wait_for_timeout(300)


def press(page, keys):
    for key in keys:
        page.keyboard.press("Enter" if key == "\n" else key)
        page.wait_for_timeout(20)


def paste(page, text, name):
    go_to(page, "Documents")
    page.get_by_role("tab", name="Paste").click()
    page.get_by_label("The text (.txt)").fill(text)
    page.get_by_label("Name (optional)").fill(name)
    page.get_by_role("button", name="Read the pasted text").click()
    page.get_by_role("button", name="Add 1 document").click()
    page.get_by_role("link", name="Start annotating").click()

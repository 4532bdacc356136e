"""The editor in Chromium: key to paint, the next essay, and starting up.

    python -m benchmarks.editor BRAT_FOLDER [--peer SCRIPT VENV] [--model gguf:PATH]

With --peer, SCRIPT times Label Studio from VENV on the same essays in the same run. It is called as
`SCRIPT VENV BRAT_FOLDER --out DIR`, and leaves DIR/label_studio_timing.json.
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, expect, sync_playwright

from atc_core.actions.projects import open_project
from atc_core.documents.settings import RunSettings
from benchmarks.workspaces import ESSAYS, essays_in, fill, long_document
from tests.browser.driving import ROOT, App, components, launch_chromium

# Resolves in the first task after the frame that shows the change.
_STOPWATCH = """(editor, part) => {
  const read = () => part === "label"
    ? editor.querySelector("[aria-current]").dataset.label
    : editor.querySelector("article h2").textContent;
  const before = read();
  window.elapsed = new Promise((resolve) => {
    window.onTimedKey = ({ timeStamp }) => {
      const stop = () => resolve(performance.now() - timeStamp);
      const look = () => read() === before ? requestAnimationFrame(look) : setTimeout(stop);
      requestAnimationFrame(look);
    };
  });
}"""


def timed(page: Page, key: str, part: str) -> float:
    page.locator(".editor").evaluate(_STOPWATCH, part)
    page.keyboard.press(key)
    return page.evaluate("window.elapsed")


def relabel(page: Page, index: int) -> float:
    component = components(page).nth(index)
    component.locator(".chip").click()
    page.wait_for_timeout(400)
    next_label = (ESSAYS.names.index(component.get_attribute("data-label")) + 1) % len(ESSAYS.names)
    elapsed = timed(page, str(next_label + 1), "label")
    page.wait_for_timeout(400)
    return elapsed


def arrive(browser: Browser, app: App, votes: bool = True) -> tuple[Page, float]:
    """The page, and the seconds from starting the server to an essay with its votes."""
    page = browser.new_page(viewport={"width": 1440, "height": 1000})
    # Before the editor's own listener, which keeps its keys to itself.
    page.add_init_script("addEventListener('keydown', (event) => window.onTimedKey?.(event), true)")
    started = time.perf_counter()
    page.goto(app.start().url)
    # As the peer's script waits. An assertion would look only once a second.
    page.locator(".dots i:not(.abstained)" if votes else "[data-component]").first.wait_for(timeout=60_000)
    return page, time.perf_counter() - started


def work_through(browser: Browser, home: Path, essays: int = 12) -> tuple[float, float]:
    app = App(home)
    try:
        page, _ = arrive(browser, app)
        relabels, transitions = [], []
        for _ in range(essays):
            page.wait_for_timeout(1000)
            relabels.append(relabel(page, 1))
            transitions.append(timed(page, "Enter", "title"))
        return median(relabels), median(transitions)
    finally:
        app.kill()


def relabel_in(browser: Browser, home: Path, busy: bool = False) -> float:
    app = App(home)
    try:
        page, _ = arrive(browser, app, votes=not busy)
        page.wait_for_timeout(5000)
        count = components(page).count()
        elapsed = median(relabel(page, count * step // 12) for step in range(12))
        if busy:
            expect(page.get_by_text("The model is voting")).to_be_visible()
        return elapsed
    finally:
        app.kill()


def start_twice(browser: Browser, home: Path) -> list[float]:
    seconds = []
    for _ in range(2):
        app = App(home)
        page, elapsed = arrive(browser, app)
        seconds.append(elapsed)
        page.close()
        app.kill()
    return seconds


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", nargs=2, metavar=("SCRIPT", "VENV"))
    parser.add_argument("--model", help="Also time key to paint while this local model votes.")
    given = parser.parse_args()
    # As pip does for an installed package, such as the peer.
    compileall.compile_dir(ROOT / "atc_core", quiet=1)
    ours = {}
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        ours["first start, s"], ours["restart, s"] = start_twice(browser, scratch / "new")
        for size in (40, 4000):
            home = fill(scratch / str(size), essays_in(given.folder, size))
            ours[f"key to paint, {size} documents, ms"], ours[f"next essay, {size} documents, ms"] = (
                work_through(browser, home)
            )
        ours["key to paint, 10,000 words, ms"] = relabel_in(
            browser, fill(scratch / "long", [long_document(given.folder)])
        )
        if given.model:
            home = fill(scratch / "busy", essays_in(given.folder, 5))
            open_project(home).save_settings(RunSettings(model=given.model, selector="length"))
            ours["key to paint, local model voting, ms"] = relabel_in(browser, home, busy=True)
    peer = {}
    if given.peer:
        subprocess.run(
            [sys.executable, *given.peer, given.folder, "--out", scratch], check=True, capture_output=True
        )
        peer = json.loads((scratch / "label_studio_timing.json").read_text())
    fields = {
        "first": "first_start_to_page_s",
        "restart,": "restart_to_page_s",
        "key": "relabel_ms_median",
        "next": "submit_to_next_ms_median",
    }
    for name, value in ours.items():
        theirs = peer.get(fields[name.split()[0]])
        print(
            f"{name:40}{value:8.1f}"
            + (f"   Label Studio {theirs:7.1f}   {theirs / value:5.1f}×" if theirs else "")
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))

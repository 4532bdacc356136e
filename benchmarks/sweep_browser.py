"""The parts of `benchmarks.sweep` that need the app."""

import asyncio
import random
import re
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from atc_core import api
from atc_core.ui.shell import PAGES
from benchmarks.socket_annotator import SocketAnnotator
from benchmarks.sweep_table import at_each_size, report, timed
from benchmarks.workspaces import ESSAYS, essays_in, fill
from tests.browser.driving import App, go_to, launch_chromium, wait_for_votes

_STOPWATCH = """() => {
  const app = document.querySelector("[data-testid=stApp]");
  let from, last;
  addEventListener("pointerup", (event) => from = event.timeStamp, { capture: true, once: true });
  const observer = new MutationObserver(() => last = performance.now());
  observer.observe(app, { childList: true, characterData: true, subtree: true });
  window.drawn = () => {
    if (app.dataset.testScriptState !== "notRunning" || !(performance.now() - last > 600)) return false;
    observer.disconnect();
    return last - from;
  };
}"""


def until_drawn(page, act):
    """Seconds from a click to the last change that it makes to the page."""
    page.evaluate(_STOPWATCH)
    act()
    return page.wait_for_function("window.drawn()", polling=100).json_value() / 1000


@contextmanager
def opened(home):
    with sync_playwright() as playwright, App(home) as app:
        page = launch_chromium(playwright).new_page()
        page.set_default_timeout(1_200_000)
        page.goto(app.url)
        wait_for_votes(page)
        page.wait_for_timeout(2000)
        yield page


def until_shown(page, title, button, text):
    """Seconds from a button on that page to a text."""
    if title:
        until_drawn(page, partial(go_to, page, title))
    page.get_by_role("button", name=button).click()
    return timed(page.wait_for_function, f"document.body.textContent.includes({text!r})")


def browser(folder, scratch):
    def work_on(size):
        place = Path(tempfile.mkdtemp(dir=scratch))
        upload = api.write(essays_in(folder, size), place / "essays.zip", "brat")
        with opened(place / "home") as page:

            def read():
                page.locator("input[type=file]").first.set_input_files(upload)
                page.wait_for_function("document.body.textContent.includes('What for?')")

            def download():
                with page.expect_download() as started:
                    page.get_by_role("button", name="Download").click()
                started.value.path()

            until_drawn(page, partial(go_to, page, "Documents"))
            seconds = {
                "upload a zip and add it": timed(read)
                + until_shown(page, None, f"Add {size:,} document", "Added ")
            }
            until_drawn(page, partial(go_to, page, "Export"))
            seconds["export as brat"] = timed(download)
            seconds["evaluate"] = until_shown(page, "Evaluate", "Run 1 evaluation", "The run in full")
            if size > 1:
                page.get_by_role("button", name="Suggest for all").click()
                seconds["suggest for all"] = until_shown(page, None, "Start", "got votes")
                seconds["audit"] = until_shown(page, "Audit", "Audit the imported labels", "Audit again")
            return seconds

    for name, seconds in at_each_size(work_on).items():
        report(f"In the browser: {name}", seconds)


def pages(folder, scratch):
    """Evaluate shows a run over all the documents."""
    titles = [title for title in reversed(PAGES) if title != "Adjudicate"]
    found = {title: [] for title in titles}
    for size in (40, 4000):
        with opened(fill(scratch / f"pages {size}", essays_in(folder, size))) as page:
            until_shown(page, "Evaluate", "Run 1 evaluation", "The run in full")
            for title in titles:
                found[title].append([])
            for title in titles * 5:
                found[title][-1].append(until_drawn(page, partial(go_to, page, title)))
    for title, visits in found.items():
        report(f"Open {title}, with 40 and 4,000", [median(seconds) for seconds in visits])


def learn(_, scratch):
    with sync_playwright() as playwright, App(scratch / "learn") as app:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{app.url}/learn?step=3")
        page.locator(".js-plotly-plot").wait_for(timeout=120_000)

        def click(name):
            return until_drawn(page, page.get_by_text(name, exact=True).first.click)

        def next_seed():
            return until_drawn(
                page, page.get_by_test_id("stSidebar").get_by_test_id("stNumberInputStepUp").click
            )

        controls = {
            "3 Neighbours": ["Random", "Similar length"],
            "4 Draw": [],
            "5 Prompt": ["Features (fts)", "Definitions (info)"],
            "6 Vote": ["After round 2"],
            "7 Score": [],
            "What if": ["Other examples", "The farthest", "Leave each out", "The nearest"],
        }
        click("2 Zero-shot")
        for step, names in controls.items():
            report(f"Learn: first visit of {step}", [click(step)])
            report("  its slowest control", [max([*map(click, names), next_seed(), next_seed()])])
        started = time.perf_counter()
        page.get_by_text("Curves", exact=True).click()
        page.locator(".scatterlayer .point").first.wait_for()
        report("Learn: first points of the curves", [time.perf_counter() - started])
        page.get_by_text(re.compile("No clear effect| beats ")).first.wait_for(timeout=120_000)
        report("Learn: all of the curves", [time.perf_counter() - started])


def memory(folder, scratch):
    async def work(app):
        chance, sizes = random.Random(0), []
        async with SocketAnnotator.opened(app) as annotator:
            for number in range(1, 501):
                for _ in range(10):
                    key = chance.choice(annotator.document["components"])["key"]
                    annotator.edit(kind="label", component=key, label=chance.choice(ESSAYS.names))
                    await annotator.saved()
                annotator.add(command={"name": "open", "document_id": annotator.document["id"]})
                await annotator.saved()
                if number % 100 == 0:
                    status = Path(f"/proc/{app.process.pid}/status").read_text()
                    sizes.append(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024)
        return sizes

    with App(fill(scratch / "memory", essays_in(folder, 501))) as app:
        report("server memory, each 1,000 edits", asyncio.run(work(app)), "MB")

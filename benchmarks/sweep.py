"""Times the features through the command line, Python and the browser, on small and large inputs.

    python -m benchmarks.sweep BRAT_FOLDER [PART...]

The parts are command-line, python, pages, learn and memory; all run by default. It needs Linux for memory.
"""

import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from atc_core import api
from atc_core.actions.exporting import export
from atc_core.actions.projects import open_desk
from atc_core.actions.suggesting import Suggester
from atc_core.formats import FORMATS
from atc_core.workspace import listing
from benchmarks.socket_annotator import SocketAnnotator
from benchmarks.workspaces import ESSAYS, essays_in, fill
from tests.browser.driving import App, go_to, launch_chromium, wait_for_votes

SIZES = (1, 400, 4000)
ATC = Path(sys.executable).with_name("atc")


def report(name, values, unit="s"):
    """The last column is how much the largest input costs over the one before."""
    growth = f"{values[-1] / values[-2]:7.1f}×" if len(values) > 1 else ""
    print(f"{name:34}{''.join(f'{value:9.2f}' for value in values)} {unit:3}{growth}", flush=True)


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def run_atc(*arguments):
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [ATC, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def command_line(folder, scratch):
    inputs = [api.write(essays_in(folder, size), scratch / f"in {size}", "brat") for size in SIZES]
    out = ["--format", "jsonl", "--out", scratch / "out.jsonl", "--overwrite"]
    run_atc("predict", inputs[0], *out)
    report("atc --help", [median(run_atc("--help")[0] for _ in range(3))])
    for command, options in (("convert", out), ("predict", out), ("evaluate", [])):
        seconds, memory = zip(*(run_atc(command, each, *options) for each in inputs), strict=True)
        report(f"atc {command}", seconds)
        report("  its peak memory", memory, "MB")


def python(folder, scratch):
    documents = [essays_in(folder, size) for size in SIZES]
    api.evaluate(api.samples("practice"))
    api.to_table([])
    homes = [open_desk(scratch / f"python {size}").workspace.folder for size in SIZES]
    report(
        "import into a workspace",
        [timed(fill, home, each) for home, each in zip(homes, documents, strict=True)],
    )

    def export_all(home, name):
        desk = open_desk(home)
        with desk.workspace.reading() as db:
            ids = [entry.id for entry in listing.entries(db, desk.seat, "work")]
        export(Suggester(desk, desk.settings()), ids, FORMATS[name])

    for name in ("brat", "jsonl"):
        report(f"export {name} from a workspace", [timed(export_all, home, name) for home in homes])
    for feature in (api.predict, api.to_table):
        report(f"api.{feature.__name__}", [timed(feature, each) for each in documents])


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


def pages(folder, scratch):
    titles = (
        "Documents",
        "Export",
        "Audit",
        "Evaluate",
        "Train",
        "Models",
        "Projects",
        "Team",
        "Learn",
        "Annotate",
    )
    found = {title: [] for title in titles}
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for size in (40, 4000):
            with App(fill(scratch / f"pages {size}", essays_in(folder, size))) as app:
                page = browser.new_page()
                page.goto(app.url)
                wait_for_votes(page)
                page.wait_for_timeout(3000)
                visits = [
                    [until_drawn(page, lambda p=page, t=title: go_to(p, t)) for title in titles]
                    for _ in range(4)
                ]
                for title, *seconds in zip(titles, *visits[1:], strict=True):
                    found[title].append(median(seconds))
                page.close()
    for title, seconds in found.items():
        report(f"open {title}, 40 and 4,000", seconds)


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


if __name__ == "__main__":
    parts = {part.__name__.replace("_", "-"): part for part in (command_line, python, pages, learn, memory)}
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["ATC_HOME"] = str(Path(temporary) / "home")
        print(f"Columns are for {', '.join(map(str, SIZES))} essays, unless the line says otherwise.")
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]), Path(temporary))

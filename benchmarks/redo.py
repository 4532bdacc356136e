"""How long the whole argument of a plain text takes, and redoing it after a correction.

python -m benchmarks.redo TEST TRAIN
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import expect, sync_playwright

from atc_core.actions.importing import import_documents
from atc_core.actions.projects import open_project
from atc_core.documents import AnnotatedText
from atc_core.formats.reading import read_paths
from atc_core.pipeline import Predictor
from atc_core.pipeline.predicting import Prediction, pool_of, with_spans
from benchmarks.editor import arrive
from benchmarks.workspaces import ESSAYS
from tests.browser.driving import App, button, components, launch_chromium

_CORRECTIONS = {
    "a premise made a claim": "2",
    "a link's type": "t",
    "an edge moved": ",",
    "a span deleted": "d",
}
_ESSAYS = 12
# Until the frame that shows the text's last change.
_STOPWATCH = """(essay) => {
  window.onTimedKey = ({ timeStamp }) => {
    window.observer?.disconnect();
    const stop = () => (window.elapsed = performance.now() - timeStamp);
    window.observer = new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)));
    window.observer.observe(essay, { subtree: true, childList: true });
  };
}"""


def report(name, milliseconds):
    print(f"{name:40}{median(milliseconds):6.0f} ms, and {quantiles(milliseconds, n=10)[-1]:.0f} for 90%")


def predict(texts, pool):
    predictor, milliseconds = Predictor(pool_of(pool), ESSAYS, links=True), []
    for text in texts:
        started = time.perf_counter()
        assert Prediction.of(with_spans(text, predictor), predictor).labelled.links
        milliseconds.append(1000 * (time.perf_counter() - started))
    print(f"{'Fitting, or loading from the cache':40}{milliseconds[0] / 1000:6.1f} s")
    report("One essay from plain text", milliseconds[1:])


def correct(texts, pool, home):
    context, milliseconds, app = open_project(home), defaultdict(list), App(home)
    import_documents(context, pool, "pool")
    import_documents(context, texts, "afresh")
    with sync_playwright() as playwright:
        try:
            page, _ = arrive(launch_chromium(playwright), app)
            expect(button(page, "Stop")).to_have_count(0, timeout=120_000)
            for _ in range(_ESSAYS):
                for name, key in _CORRECTIONS.items():
                    page.wait_for_timeout(500)
                    components(page).and_(page.locator("[data-label=Premise]")).last.locator(".chip").click()
                    page.locator("article").evaluate(_STOPWATCH)
                    page.keyboard.press(key)
                    page.wait_for_timeout(1500)
                    milliseconds[name].append(page.evaluate("window.elapsed"))
                # Finishing it would start a refit.
                page.keyboard.press("l")
        finally:
            app.kill()
    for name, those in milliseconds.items():
        report(f"Redo after {name}", those)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path)
    parser.add_argument("pool", type=Path)
    given = parser.parse_args()
    tests, pool = (read_paths([path], ESSAYS).documents for path in (given.tests, given.pool))
    texts = [AnnotatedText(essay.name, essay.text) for essay in tests]
    predict(texts, pool)
    with tempfile.TemporaryDirectory() as home:
        correct(texts, pool, Path(home))


if __name__ == "__main__":
    main()

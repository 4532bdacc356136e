"""Times the features through the command line, Python and the browser, on small and large inputs.

    python -m benchmarks.sweep BRAT_FOLDER [PART...]

The parts are command-line, python, browser, pages, learn and memory; all run by default, in about
40 minutes. It needs Linux for memory.
"""

import compileall
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from atc_core import api
from atc_core.actions.exporting import export
from atc_core.actions.projects import open_project
from atc_core.actions.suggest.suggester import Suggester
from atc_core.formats import FORMATS
from atc_core.workspace import listing
from benchmarks.sweep_browser import browser, learn, memory, pages
from benchmarks.sweep_table import SIZES, at_each_size, report, timed
from benchmarks.workspaces import essays_in, fill
from tests.browser.driving import ROOT

ATC = Path(sys.executable).with_name("atc")
# A process inherits its parent's peak memory, so a small parent stands between.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run_atc(*arguments):
    measured = subprocess.check_output([sys.executable, "-c", _METER, ATC, *map(str, arguments)])
    return dict(zip(("s", "MB"), map(float, measured.split()), strict=True))


def command_line(folder, scratch):
    brat, plain = {}, {}
    for size in SIZES:
        essays = essays_in(folder, size)
        brat[size] = api.write(essays, scratch / f"brat {size}", "brat")
        plain[size] = api.write(
            [api.AnnotatedText(e.name, e.text) for e in essays], scratch / f"plain {size}", "tagged"
        )
    out = ["--out", scratch / "out.jsonl", "--overwrite"]
    predict = partial(run_atc, "predict", "--format", "jsonl", *out)
    commands = {
        "convert": lambda size: run_atc("convert", brat[size], "--format", "jsonl", *out),
        "predict": lambda size: predict(brat[size]),
        "predict, from plain text": lambda size: predict(plain[size]),
        "predict, few-shot": lambda size: predict(brat[size], "--model", "few-shot", "--selector", "length"),
        "evaluate": lambda size: run_atc("evaluate", brat[size]),
        "agreement": lambda size: run_atc("agreement", brat[size], brat[size]),
        "training-set": lambda size: run_atc(
            "training-set", "--pool", brat[size], "--method", "featxt", *out
        ),
    }
    # Fits the models on the samples, which happens once.
    predict(plain[1])
    report("atc --help", [median(run_atc("--help")["s"] for _ in range(5))])
    for name, command in commands.items():
        figures = at_each_size(command)
        report(f"atc {name}", figures["s"])
        report("  its peak memory", figures["MB"], "MB")


def python(folder, scratch):
    def export_all(context, name):
        with context.workspace.reading() as db:
            ids = [entry.id for entry in listing.entries(db, context.scope, "queue")]
        export(Suggester(context, context.settings()), ids, FORMATS[name])

    def on_files(size):
        essays, place = essays_in(folder, size), Path(tempfile.mkdtemp(dir=scratch))
        context = open_project(place / "home")
        return {
            "api.write": timed(api.write, essays, place / "brat", "brat"),
            "api.read": timed(api.read, place / "brat"),
            "api.to_table": timed(api.to_table, essays),
            "import into a workspace": timed(fill, context.workspace.folder, essays),
            "export brat from it": timed(export_all, context, "brat"),
            "export JSONL from it": timed(export_all, context, "jsonl"),
        }

    def with_a_model(feature, size):
        return {f"api.{feature.__name__}": timed(feature, essays_in(folder, size))}

    # Loads the libraries and the model.
    api.evaluate(api.samples("practice"))
    api.to_table([])
    for measure in (on_files, partial(with_a_model, api.predict), partial(with_a_model, api.evaluate)):
        for name, seconds in at_each_size(measure).items():
            report(name, seconds)


if __name__ == "__main__":
    parts = {
        part.__name__.replace("_", "-"): part
        for part in (command_line, python, browser, pages, learn, memory)
    }
    # As pip does for an installed package.
    compileall.compile_dir(ROOT / "atc_core", quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["ATC_HOME"] = str(Path(temporary) / "home")
        print(f"Columns are for {', '.join(map(str, SIZES))} essays, unless the line says otherwise.")
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]), Path(temporary))

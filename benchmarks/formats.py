"""Time and memory of reading and importing a corpus, and ten times as much of it.

python -m benchmarks.formats BRAT_ESSAYS [FORMAT...]
"""

import gc
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from atc_core.actions.importing import import_documents
from atc_core.actions.projects import open_project
from atc_core.formats import EXPORTS
from atc_core.formats.reading import read_paths
from atc_core.formats.writing import write_to
from benchmarks.workspaces import ESSAYS, essays_in

RUNS = 3


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def importing(path: Path) -> Callable[[], object]:
    context = open_project(Path(tempfile.mkdtemp(dir=path.parent)))
    return lambda: import_documents(context, read_paths([path], ESSAYS).documents, "check")


def parsing(path: Path) -> Callable[[], object]:
    return lambda: read_paths([path], ESSAYS)


def in_turns(prepare: Callable[[Path], Callable[[], object]], small: Path, large: Path) -> list[float]:
    """Each turn repeats the small input, since one short run escapes the noise that a long one meets."""
    turns = [
        (statistics.fmean(seconds(prepare(small)) for _ in range(5)), seconds(prepare(large)))
        for _ in range(RUNS)
    ]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def peak_megabytes(work: Callable[[], object]) -> float:
    """Of what Python allocates."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main(folder: Path, formats: list[str]) -> None:
    count = len(read_paths([folder], ESSAYS).documents)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-c", "from atc_core.cli import main; main()", "convert"]
        command += [str(min(folder.glob("*.ann"))), "--format", "jsonl", "--out", scratch]
        runs = [seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(5)]
        print(f"atc convert of one essay: {statistics.median(runs):.2f} s")
        for name in formats:
            format_ = EXPORTS[name]
            small, large = (
                write_to(
                    Path(scratch) / f"{name}-{size}{format_.suffix}", essays_in(folder, size), format_, ESSAYS
                )
                for size in (count, 10 * count)
            )
            print(f"{name:18}{count:8}{10 * count:8}   ratio")
            for title, (one, ten) in {
                "parse, s": in_turns(parsing, small, large),
                "parse and store, s": in_turns(importing, small, large),
                "peak memory, MB": [peak_megabytes(importing(path)) for path in (small, large)],
            }.items():
                print(f"{title:18}{one:8.2f}{ten:8.2f}{ten / one:8.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["brat"])

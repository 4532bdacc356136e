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
from atc_core.actions.projects import open_desk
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


def measure(path: Path) -> tuple[float, float, float]:
    """Median seconds to parse and to parse and store, and the peak of Python's memory for both in MB."""

    def importing() -> Callable[[], object]:
        desk = open_desk(Path(tempfile.mkdtemp(dir=path.parent)))
        return lambda: import_documents(desk, read_paths([path], ESSAYS).documents, "check")

    parse = statistics.median(seconds(lambda: read_paths([path], ESSAYS)) for _ in range(RUNS))
    store = statistics.median(seconds(importing()) for _ in range(RUNS))
    work = importing()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return parse, store, peak / 2**20


def main(folder: Path, formats: list[str]) -> None:
    count = len(read_paths([folder], ESSAYS).documents)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-c", "from atc_core.cli import main; main()", "convert"]
        command += [str(min(folder.glob("*.ann"))), "--format", "jsonl", "--out", scratch]
        runs = [seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(5)]
        print(f"atc convert of one essay: {statistics.median(runs):.2f} s")
        print("format        essays  parse s  import s  peak MB")
        for name in formats:
            for size in (count, 10 * count):
                out = Path(scratch) / f"{name}-{size}{EXPORTS[name].suffix}"
                parse, store, peak = measure(write_to(out, essays_in(folder, size), EXPORTS[name], ESSAYS))
                print(f"{name:12}  {size:6}  {parse:7.2f}  {store:8.2f}  {peak:7.1f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["brat"])

"""The sweep's input sizes, and its lines of output."""

import time
from statistics import fmean

SIZES = (1, 400, 4000)


def report(name, values, unit="s"):
    """The last column is how much the largest input costs over the one before."""
    growth = f"{values[-1] / values[-2]:7.1f}×" if len(values) > 1 else ""
    print(f"{name:44}{''.join(f'{value:9.2f}' for value in values)} {unit:3}{growth}", flush=True)


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def at_each_size(measure):
    """`measure` takes a size and gives figures by name. Each comes back as a list over the sizes.

    The machine's speed drifts, so the middle size is the mean of a run before the largest and one after.
    """
    small, middle, large = SIZES
    runs = [measure(size) for size in (small, middle, large, middle)]
    rows = {name: [run.get(name, float("nan")) for run in runs] for name in runs[2]}
    return {name: [one, fmean([before, after]), many] for name, (one, before, many, after) in rows.items()}

"""The sweep's input sizes, and its lines of output."""

import time
from math import nan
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

    The machine's speed drifts, so the middle size is the mean of runs before the largest and after it.
    """
    small, middle, large = SIZES

    def several():
        started, runs = time.monotonic(), []
        while len(runs) < 5 and time.monotonic() - started < 10:
            runs.append(measure(middle))
        return runs

    one, before, many, after = measure(small), several(), measure(large), several()
    return {
        name: [one.get(name, nan), fmean(run[name] for run in before + after), many[name]] for name in many
    }

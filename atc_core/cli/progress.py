"""Progress bars on standard error. Anything but a terminal gets none."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from statistics import fmean

import rich.console
import rich.progress

_LOSSES_AVERAGED = 50


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Gives a function to call with how much is done, the total and, if it has changed, the description."""
    terminal = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=terminal, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total, news=None: bar.update(task, completed=done, total=total, description=news)


def track[Item](items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    with progress_bar(description) as advance:
        for done, item in enumerate(items, 1):
            yield item
            advance(done, total)


@contextmanager
def training_progress() -> Iterator[Callable[[int, int, float], None]]:
    """Gives a function that reports each step. A log gets one line for each tenth of the steps."""
    losses: deque[float] = deque(maxlen=_LOSSES_AVERAGED)

    def show(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        news = f"Step {step:,} of {steps:,}, loss {fmean(losses):.3f}"
        advance(step, steps, news if step < steps else "Finishing")
        if not sys.stderr.isatty() and 10 * step // steps > 10 * (step - 1) // steps:
            print(news, file=sys.stderr)

    with progress_bar("Getting the model") as advance:
        yield show

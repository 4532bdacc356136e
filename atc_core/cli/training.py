"""The commands that fine-tune, here or elsewhere."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from atc_core.cli import options
from atc_core.errors import AtcError

if TYPE_CHECKING:
    from atc_core.cli.console import Console
    from atc_core.selection.pool import Pool

PoolPaths = Annotated[list[Path], Option(help="Labelled documents to learn from: a file, folder or zip.")]
Features = Annotated[
    bool, Option("--features/--no-features", help="For featxt: title, sentence and place (default on).")
]

_LOSSES_AVERAGED = 50


def train(
    pool: PoolPaths,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the model.")],
    method: Annotated[str, Option(metavar="M", help="best (default), featxt or lora.")] = "best",
    scheme: options.Scheme = "essays",
    base: Annotated[
        str | None, Option(help="The model to start from: a Hugging Face name or a folder.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the pool (default: the method's).")] = None,
    learning_rate: Annotated[float | None, Option(help="Its peak (default: the method's).")] = None,
    seed: options.Seed = 0,
    features: Features = True,
) -> None:
    """Fine-tune a model, for use as --model DIR."""
    from pydantic import ValidationError

    from atc_core.cli.console import Console
    from atc_core.documents.scheme import describe_invalid
    from atc_core.documents.wording import counted
    from atc_core.models.record import TrainingOptions
    from atc_core.training import run, with_defaults

    try:
        chosen = with_defaults(
            TrainingOptions(
                method=method,
                base=base,
                epochs=epochs,
                learning_rate=learning_rate,
                seed=seed or 0,
                features=features,
            )
        )
    except ValidationError as error:
        raise AtcError(f"{describe_invalid(error)}.") from error
    console = Console(scheme)
    examples = _read_pool(console, pool)
    console.notice(f"Training {chosen.base} by the method {method} on {counted(len(examples), 'document')}.")
    with _progress(console) as show:
        folder = run.train(examples, console.scheme, chosen, out, on_progress=show)
    console.notice(f"Wrote the model to {folder}. Give that folder as --model.")
    console.finish()


def training_set(
    pool: PoolPaths,
    out: Annotated[Path, Option(help="The JSONL file to write.")],
    method: Annotated[
        str, Option(metavar="M", help="featxt (a chat a component) or lora (a chat a document).")
    ],
    scheme: options.Scheme = "essays",
    features: Features = True,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a paper's training set as chat JSONL, for a trainer elsewhere."""
    from atc_core.cli.console import Console
    from atc_core.documents.wording import counted
    from atc_core.models.record import TrainingOptions
    from atc_core.training.chats import chat_jsonl

    console = Console(scheme)
    chosen = TrainingOptions(method=method, features=features)
    content = chat_jsonl(_read_pool(console, pool), console.scheme, chosen)
    out = out / f"{method}.jsonl" if out.is_dir() else out
    if not overwrite and out.is_file() and out.read_bytes() not in (b"", content):
        raise AtcError(f"This would replace {out}. Choose another --out, or add --overwrite.")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
    console.notice(f"Wrote {counted(len(content.splitlines()), 'chat')} to {out}.")
    console.finish()


def _read_pool(console: "Console", paths: Sequence[Path]) -> "Pool":
    from atc_core.actions.predicting import pool_of

    documents = console.read_pool(paths)
    pool = pool_of(documents)
    if left_out := len(documents) - len(pool):
        console.notice(f"Left {left_out} documents out of the pool: they are not fully labelled.")
    return pool


@contextmanager
def _progress(console: "Console") -> Iterator[Callable[[int, int, float], None]]:
    """A bar in a terminal; elsewhere a line for each tenth."""
    import sys
    from statistics import fmean

    import rich.console
    import rich.progress

    losses: deque[float] = deque(maxlen=_LOSSES_AVERAGED)
    bar = rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
    task = bar.add_task("Getting the model", total=None)

    def show(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        news = f"Step {step:,} of {steps:,}, loss {fmean(losses):.3f}"
        bar.update(task, completed=step, total=steps, description=news if step < steps else "Finishing")
        if bar.disable and 10 * step // steps > 10 * (step - 1) // steps:
            console.notice(news)

    with bar:
        yield show

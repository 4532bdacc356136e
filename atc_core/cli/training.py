"""The commands that fine-tune, here or elsewhere."""

from pathlib import Path
from typing import Annotated

from typer import Option

from atc_core.cli import options

PoolPaths = Annotated[list[Path], Option(help="Labelled documents to learn from: a file, folder or zip.")]
Features = Annotated[
    bool, Option("--features/--no-features", help="For featxt: title, sentence and place (default on).")
]


def train(
    pool: PoolPaths,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the model.")],
    method: Annotated[str, Option(metavar="M", help="best (default), featxt or lora.")] = "best",
    scheme: options.Scheme = "essays",
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    name_column: options.NameColumn = None,
    base: Annotated[
        str | None, Option(help="The model to start from: a Hugging Face name or a folder.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the pool (default: the method's).")] = None,
    learning_rate: Annotated[float | None, Option(help="Its peak (default: the method's).")] = None,
    seed: options.Seed = 0,
    features: Features = True,
) -> None:
    """Fine-tune a model, for use as --model DIR."""
    from atc_core.cli.console import Console
    from atc_core.cli.progress import training_progress
    from atc_core.cli.running import read_pool
    from atc_core.models.finetuned.manifest import TrainingOptions
    from atc_core.support import counted
    from atc_core.support.validation import validated
    from atc_core.training import run, with_defaults

    given = {"method": method, "base": base, "epochs": epochs, "learning_rate": learning_rate}
    chosen = with_defaults(validated(TrainingOptions, given | {"seed": seed or 0, "features": features}))
    console = Console(scheme, encoding, text_column, name_column)
    examples = read_pool(console, pool)
    console.notice(f"Training {chosen.base} by the method {method} on {counted(len(examples), 'document')}.")
    with training_progress() as show:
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
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    name_column: options.NameColumn = None,
    features: Features = True,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a paper's training set as chat JSONL, for a trainer elsewhere."""
    from atc_core.cli.console import Console
    from atc_core.cli.running import read_pool
    from atc_core.formats.writing import write_files
    from atc_core.models.finetuned.manifest import TrainingOptions
    from atc_core.support import counted
    from atc_core.training.chats import chat_jsonl

    console = Console(scheme, encoding, text_column, name_column)
    chosen = TrainingOptions(method=method, features=features)
    content = chat_jsonl(read_pool(console, pool), console.scheme, chosen)
    out = out / f"{method}.jsonl" if out.is_dir() else out
    write_files({out: content}, overwrite)
    console.notice(f"Wrote {counted(len(content.splitlines()), 'chat')} to {out}.")
    console.finish()

"""The options that the commands share. A model option that is left out keeps RunSettings' default."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Files, folders or zips.")]
Out = Annotated[Path, Option(help="The file to write or, for brat and tagged, the folder.")]
FormatName = Annotated[
    str, Option("--format", metavar="F", help="brat, jsonl, csv, tagged, label-studio, conll or html.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing files.")]
Scheme = Annotated[str, Option(help="essays, abstracts, a TOML file or an annotation.conf.")]
PoolPaths = Annotated[
    list[Path] | None, Option(help="Labelled documents to learn from, in place of the samples.")
]
Seed = Annotated[int | None, Option(help="Decides every random choice (default 0).")]
Price = Annotated[
    tuple[float, float] | None,
    Option(metavar="IN OUT", help="What a million tokens cost, to show a remote run's cost."),
]
Encoding = Annotated[str | None, Option(help="Of files that are not Unicode, such as windows-1250.")]
TextColumn = Annotated[str | None, Option(help="A table's column of texts: its heading, number or letter.")]
NameColumn = Annotated[str | None, Option(help="A table's column of names.")]
NoLinks = Annotated[bool, Option("--no-links", help="Suggest no relations or attributes.")]
Json = Annotated[bool, Option("--json", help="Print the figures as JSON.")]

_MODEL_OPTIONS = {
    "model": Annotated[
        str | None,
        Option(help="builtin (default), few-shot, openai:ID, gguf:PATH, hf:ID or a trained folder."),
    ],
    "selector": Annotated[str | None, Option(help="title (default), text, length or random.")],
    "embedder": Annotated[
        str | None, Option(help="For the title and text selectors: a name, a folder or openai:ID.")
    ],
    "k": Annotated[int | None, Option("-k", help="Demonstrations a round (default 5); 0 is zero-shot.")],
    "n": Annotated[int | None, Option("-n", help="Rounds that vote (default 5).")],
    "seed": Seed,
    "prompt": Annotated[str | None, Option(help="compact (default) or paper.")],
    "info": Annotated[
        bool | None, Option("--info/--no-info", help="Definitions and statistics (default on).")
    ],
    "essay": Annotated[bool | None, Option("--essay/--no-essay", help="The full text (default on).")],
    "fts": Annotated[bool | None, Option("--fts/--no-fts", help="Structural features (default off).")],
    "one_by_one": Annotated[
        bool | None, Option("--one-by-one/--all-at-once", help="One prompt for each component.")
    ],
    "preset": Annotated[str | None, Option(help="A row of a paper's table, such as essays-5nn-5ens.")],
}


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the model options in place of a command's `**` parameter, in the signature that Typer reads."""
    *own, _ = signature(command).parameters.values()
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in _MODEL_OPTIONS.items()
    ]
    command.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
    return command

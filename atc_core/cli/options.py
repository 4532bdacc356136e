"""The options that the commands share. A model option that is left out keeps RunSettings' default."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Files, folders or zips.")]
Out = Annotated[Path, Option(help="The file to write or, for brat, the folder.")]
FormatName = Annotated[str, Option("--format", metavar="F", help="brat, jsonl or csv.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing files.")]
Scheme = Annotated[str, Option(help="essays, or a TOML file.")]
PoolPaths = Annotated[
    list[Path] | None, Option(help="Labelled documents to learn from, in place of the samples.")
]
Model = Annotated[str | None, Option(help="builtin (default), few-shot or openai:ID.")]
Selector = Annotated[str | None, Option(help="title (default), text, length or random.")]
Embedder = Annotated[str | None, Option(help="The embedding model of the title and text selectors.")]
Demonstrations = Annotated[
    int | None, Option("-k", help="Demonstrations a round (default 5); 0 is zero-shot.")
]
Rounds = Annotated[int | None, Option("-n", help="Rounds that vote (default 5).")]
Seed = Annotated[int | None, Option(help="Decides every random choice (default 0).")]
PromptLayout = Annotated[str | None, Option(help="compact (default) or paper.")]
Info = Annotated[bool | None, Option("--info/--no-info", help="Definitions and statistics (default on).")]
Essay = Annotated[bool | None, Option("--essay/--no-essay", help="The full text (default on).")]
Features = Annotated[bool | None, Option("--fts/--no-fts", help="Structural features (default off).")]
OneByOne = Annotated[bool | None, Option("--one-by-one/--all-at-once", help="One prompt for each component.")]

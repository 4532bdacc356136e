"""The commands that score models."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from atc_core.cli import options
from atc_core.support import AtcError


@options.with_model_options
def evaluate(
    inputs: options.Inputs,
    pool: options.PoolPaths = None,
    as_json: options.Json = False,
    find_spans: Annotated[
        bool, Option("--find-spans", help="Start from plain text, and score spans.")
    ] = False,
    cross_validate: Annotated[
        bool, Option("--cross-validate", help="Five folds of INPUT, and any --pool.")
    ] = False,
    grid: Annotated[
        list[str] | None, Option(metavar="NAME=A,B", help="Run each value of a setting. Repeatable.")
    ] = None,
    presets: Annotated[
        str | None, Option(metavar="PAPER", help="Run the rows of essays or abstracts.")
    ] = None,
    runs: Annotated[
        Path | None, Option(metavar="DIR", help="Store each run here, and resume from it.")
    ] = None,
    table: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as .csv or .md.")] = None,
    no_links: options.NoLinks = False,
    overwrite: options.Overwrite = False,
    scheme: options.Scheme = "essays",
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    name_column: options.NameColumn = None,
    price: options.Price = None,
    **model_options: object,
) -> None:
    """Score a model, or a grid of settings, against the documents' own labels and links."""
    from atc_core.cli import scoring
    from atc_core.cli.console import Console
    from atc_core.cli.running import read_pool, read_settings
    from atc_core.evaluation.experiments import Experiment
    from atc_core.evaluation.tables import summary
    from atc_core.pipeline.predicting import pool_of

    console = Console(scheme, encoding, text_column, name_column)
    settings = scoring.read_grid(console.scheme, read_settings(model_options), grid or [], presets)
    if table and table.exists() and not overwrite:
        raise AtcError(f"This would replace {table}. Choose another --table, or add --overwrite.")
    documents, training = console.read_split(inputs)
    if cross_validate:
        # Of a corpus with a split, the test documents stay out.
        documents, training = training or documents, []
    examples = pool_of(training) if not pool and (training or cross_validate) else read_pool(console, pool)
    experiment = Experiment(
        documents, examples, console.scheme, cross_validate, find_spans, links=not no_links
    )
    evaluations = scoring.run(console, experiment, settings, runs, price)
    many = bool(grid or presets)
    if as_json:
        print(json.dumps([*map(summary, evaluations)] if many else summary(evaluations[0]), indent=2))
    else:
        print(
            scoring.as_table(evaluations, beside_published=bool(presets))
            if many
            else scoring.in_full(evaluations[0])
        )
    if table:
        scoring.write_table(table, evaluations)
    console.finish()


def compare(
    first: Annotated[Path, Argument(help="A run's file, from --runs or the Evaluate page.")],
    second: Annotated[Path, Argument(help="Another run on the same documents.")],
    as_json: options.Json = False,
) -> None:
    """Test whether the second run's macro-F1 differs from the first's."""
    from atc_core.cli.scoring import read_run
    from atc_core.evaluation import intervals

    found = intervals.compare(read_run(first), read_run(second))
    print(json.dumps(asdict(found), indent=2) if as_json else found)

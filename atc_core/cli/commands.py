"""Each command's arguments and output."""

from typing import Annotated

import typer

from atc_core.cli import options


def start_app(context: typer.Context) -> None:
    """Start the app. Further options go to Streamlit, such as --server.port 8600."""
    from atc_core.ui.server import serve

    serve(context.args)


def convert(
    inputs: options.Inputs,
    out: options.Out,
    format_name: options.FormatName,
    scheme: options.Scheme = "essays",
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    name_column: options.NameColumn = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Read documents and write them in another format, with no model."""
    from atc_core.cli.console import Console

    console = Console(scheme, encoding, text_column, name_column)
    write = console.writer(format_name, out, overwrite)
    write(console.read(inputs))
    console.finish()


@options.with_model_options
def predict(
    inputs: options.Inputs,
    out: options.Out,
    format_name: options.FormatName,
    pool: options.PoolPaths = None,
    scheme: options.Scheme = "essays",
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    name_column: options.NameColumn = None,
    overwrite: options.Overwrite = False,
    price: options.Price = None,
    keep_labels: Annotated[
        bool, typer.Option("--keep-labels", help="Suggest only what the input lacks.")
    ] = False,
    no_links: options.NoLinks = False,
    **model_options: object,
) -> None:
    """Suggest labels and links, in place of any that the documents have. A plain text gets spans too."""
    from atc_core.cli.console import Console
    from atc_core.cli.running import fetch_model, read_pool, read_settings, run_model
    from atc_core.pipeline import Predictor

    console = Console(scheme, encoding, text_column, name_column)
    write, settings = console.writer(format_name, out, overwrite), read_settings(model_options)
    predictor = Predictor(read_pool(console, pool), console.scheme, settings, links=not no_links)
    fetch_model(console, settings)
    predictions = run_model(console, console.read(inputs), predictor, price, keep_labels)
    write([prediction.labelled for prediction in predictions if not prediction.failure])
    console.finish()

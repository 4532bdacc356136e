"""The `atc` command. Commands import their work when they run, so that `--help` is instant."""

import sys
from io import TextIOWrapper

import typer

from atc_core.cli import commands, evaluation, teams, training
from atc_core.support import AtcError
from atc_core.support.memory import collect_seldom

app = typer.Typer(
    help="Annotate argument components with a model's votes beside the text.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    commands.start_app
)
app.command()(commands.convert)
app.command()(commands.predict)
app.command()(evaluation.evaluate)
app.command()(evaluation.compare)
app.command()(training.train)
app.command()(training.training_set)
app.command()(teams.agreement)
app.command()(teams.backup)
app.add_typer(teams.account, name="account")


def main() -> None:
    collect_seldom()
    # Sent to a file on Windows, output would be in a code page that has no κ, or none of the user's labels.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except (AtcError, OSError) as error:
        sys.exit(f"atc: {error}")

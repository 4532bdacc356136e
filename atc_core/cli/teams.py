"""The commands for a shared workspace."""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from atc_core.cli import options
from atc_core.support import AtcError, counted
from atc_core.support.paths import home
from atc_core.support.wording import numbered

if TYPE_CHECKING:
    from atc_core.workspace import Workspace

account = typer.Typer(
    help="Manage the accounts. Once there is one, everybody signs in.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

FromInput = Annotated[bool, Option("--password-stdin", help="Read the password from standard input.")]


def _workspace() -> Workspace:
    from atc_core.workspace.database import open_workspace

    return open_workspace(home())


def _password(from_input: bool) -> str:
    from atc_core.actions.team.signing_in import new_password

    return sys.stdin.readline().rstrip("\r\n") if from_input else new_password()


@account.command()
def add(
    name: str,
    manager: Annotated[bool, Option("--manager", help="The first account is always one.")] = False,
    from_input: FromInput = False,
) -> None:
    """Make an account, and print its password."""
    from atc_core.actions.team.signing_in import create_account

    password = _password(from_input)
    person = create_account(_workspace(), name, "manager" if manager else "annotator", password)
    print(f"Made the {person.role} {person.name}.{'' if from_input else ' Their password:'}", file=sys.stderr)
    if not from_input:
        print(password)


@account.command()
def reset(name: str, from_input: FromInput = False) -> None:
    """Give an account a new password, and print it. This also reopens a closed one."""
    from atc_core.actions.team.signing_in import reset_password

    reset_password(_workspace(), name, password := _password(from_input))
    if not from_input:
        print(password)


@account.command()
def close(name: str) -> None:
    """Sign an account out for good. Its work stays."""
    from atc_core.actions.team.signing_in import reset_password

    reset_password(_workspace(), name, None)


@account.command("list")
def list_all() -> None:
    """Print each account with its role."""
    from atc_core.workspace.accounts import list_accounts

    with _workspace().reading() as db:
        for each in list_accounts(db):
            print(each.person.name, each.person.role if each.password_hash else "closed", sep="\t")


def backup(out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy the workspace while people annotate. To restore, point ATC_HOME at the copy."""
    from atc_core.workspace.database import MODELS_FOLDER

    if not home().is_dir():
        raise AtcError(f"There is no workspace in {home()}. Set ATC_HOME to its folder.")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise AtcError(f"{out} is in use, and a backup replaces nothing. Choose a new or empty folder.")
    workspace = _workspace()
    if not workspace.file:
        raise AtcError("This workspace is in PostgreSQL. Back it up with pg_dump.")
    out.mkdir(parents=True, exist_ok=True)
    for name in ("prompts", MODELS_FOLDER):
        if (home() / name).is_dir():
            shutil.copytree(home() / name, out / name, ignore=shutil.ignore_patterns(".*"))
    # Last, so that an interrupted backup cannot be taken for a whole one.
    workspace.copy_to(out)
    print(f"Copied the workspace to {out}.", file=sys.stderr)


def agreement(
    exports: Annotated[list[Path], Argument(metavar="A B...", help="Each annotator's file, folder or zip.")],
    as_json: options.Json = False,
    scheme: options.Scheme = "essays",
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    name_column: options.NameColumn = None,
) -> None:
    """Measure the agreement between annotators' exports."""
    from atc_core.cli.console import Console
    from atc_core.evaluation import agreement as measures

    if len(exports) < 2:
        raise AtcError("Give at least two exports, one for each annotator.")
    console = Console(scheme, encoding, text_column, name_column)
    names = numbered(map(str, exports))
    found = measures.agreement(
        {name: console.read([path]) for name, path in zip(names, exports, strict=True)}, console.scheme
    )
    for name, reason in found.left_out.items():
        console.notice(f"Left out {name}: {reason}.")
    if not found.documents:
        raise AtcError("No document has the same name in two of the exports.")
    if as_json:
        figures = asdict(found)
        print(
            json.dumps(
                (figures.pop("overall") or asdict(measures.Coefficients(None, None, None))) | figures,
                indent=2,
            )
        )
    else:
        print(
            f"These figures cover {counted(found.documents, 'document')}, "
            f"and leave out {len(found.left_out):,}.\n"
        )
        groups = {"All": found.overall} | (
            {"Blind": found.blind, "Not blind": found.assisted} if found.blind else {}
        )
        for title, group in groups.items():
            if group:
                print(f"{title}: {group.components:,} components with the same span")
                print(
                    *("{:20}{:>12}{:>12}{:>20}".format(*row) for row in measures.coefficient_rows(group)),
                    "",
                    sep="\n",
                )
        if found.links:
            print(
                *("{:20}{:>12}{:>12}{:>20}{:>8}".format(*row) for row in measures.link_rows(found)),
                "",
                sep="\n",
            )
        print(
            f"Span F1 {measures.shown(found.span_f1)}, and {measures.shown(found.typed_span_f1)} with the "
            "type."
        )
    console.finish()

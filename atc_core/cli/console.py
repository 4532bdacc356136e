"""Reading and writing for a command: notices go to standard error, and any failure to the exit status."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import typer

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import load_scheme
from atc_core.errors import AtcError
from atc_core.formats.reading import read_paths
from atc_core.formats.writing import format_named, write_to

Item = TypeVar("Item")


class Console:
    def __init__(self, scheme: str) -> None:
        self.scheme = load_scheme(scheme)
        self._failed = False

    def notice(self, message: str) -> None:
        # A file's name or text must not steer the terminal.
        print("".join(c if c.isprintable() else " " for c in message), file=sys.stderr)

    def fail(self, message: str) -> None:
        self._failed = True
        self.notice(message)

    def track(self, items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
        if not sys.stderr.isatty():
            return items
        import rich.console
        import rich.progress

        return rich.progress.track(items, description, total, console=rich.console.Console(stderr=True))

    def read(self, inputs: Sequence[Path]) -> list[AnnotatedText]:
        reading = read_paths(inputs, self.scheme)
        for notice in reading.notices:
            self.notice(notice)
        if reading.foreign_types:
            types = ", ".join(sorted(reading.foreign_types)[:10])
            self.notice(f"Kept as they are, since the scheme does not have these types: {types}.")
        for refusal in reading.refusals:
            self.fail(f"Refused: {refusal}")
        if not reading.documents:
            raise AtcError(f"No document could be read from {', '.join(map(str, inputs))}.")
        return reading.documents

    def writer(
        self, format_name: str, out: Path, overwrite: bool
    ) -> Callable[[Sequence[AnnotatedText]], None]:
        """Checks the format now, before any slow work."""
        format_ = format_named(format_name)

        def write(documents: Sequence[AnnotatedText]) -> None:
            if documents:
                written = write_to(out, documents, format_, self.scheme, overwrite)
                self.notice(f"Wrote {len(documents)} document{'s' * (len(documents) > 1)} to {written}.")

        return write

    def finish(self) -> None:
        raise typer.Exit(int(self._failed))

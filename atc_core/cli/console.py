"""Reading and writing for a command: notices go to standard error, and any failure to the exit status."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from atc_core.documents import AnnotatedText
from atc_core.documents.scheme import load_scheme
from atc_core.formats import READERS
from atc_core.formats.base import ReadOptions
from atc_core.formats.reading import read_paths
from atc_core.formats.split import describe_split, divide
from atc_core.formats.writing import format_named, losses, write_to
from atc_core.support import AtcError, counted, listed, one_line


class Console:
    def __init__(
        self,
        scheme: str,
        encoding: str | None = None,
        text_column: str | None = None,
        name_column: str | None = None,
    ) -> None:
        self._options = ReadOptions(encoding, text_column, name_column)
        self.scheme = load_scheme(scheme)
        self._failed = False

    def notice(self, message: str) -> None:
        # A file's name or text must not steer the terminal.
        print("".join(c if c.isprintable() else " " for c in message), file=sys.stderr)

    def fail(self, message: str) -> None:
        self._failed = True
        self.notice(message)

    def read_split(self, inputs: Sequence[Path]) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
        """The documents to score and the pool, by the input's train-test-split.csv. Without one, no pool."""
        test, training = divide(self.read(inputs))
        if training:
            self.notice(describe_split(test, training))
        return test, training

    def read_pool(self, inputs: Sequence[Path]) -> list[AnnotatedText]:
        """The documents to learn from: of a corpus with a split, only the training ones."""
        others, pool = self.read_split(inputs)
        return pool or others

    def read(self, inputs: Sequence[Path]) -> list[AnnotatedText]:
        reading = read_paths(inputs, self.scheme, self._options)
        for notice in reading.notices:
            self.notice(notice)
        if reading.skipped:
            self.notice(f"Skipped, as side files or other formats: {listed(reading.skipped)}.")
        if reading.foreign_types:
            self.notice(f"The scheme does not have these types: {listed(sorted(reading.foreign_types))}.")
        if reading.needs_another_scheme:
            self.notice(
                "No label fits the scheme. Give --scheme a TOML file or the corpus's annotation.conf."
            )
        for refusal in reading.refusals:
            self.fail(f"Refused: {refusal}")
        if not reading.documents:
            hint = f" These can be read: {', '.join(READERS)} and .zip." if reading.skipped else ""
            raise AtcError(f"No document could be read from {', '.join(map(str, inputs))}.{hint}")
        return reading.documents

    def writer(
        self, format_name: str, out: Path, overwrite: bool
    ) -> Callable[[Sequence[AnnotatedText]], None]:
        """A function that writes documents. The format is checked now, before any slow work."""
        format_ = format_named(format_name)

        def write(documents: Sequence[AnnotatedText]) -> None:
            if documents:
                written = write_to(out, documents, format_, self.scheme, overwrite)
                for loss in losses(documents, format_, self.scheme):
                    self.notice(loss)
                if format_.setup:
                    setup = one_line(format_.setup(self.scheme))
                    self.notice(f"Set up the project in {format_.title} with: {setup}")
                self.notice(f"Wrote {counted(len(documents), 'document')} to {written}.")

        return write

    def finish(self) -> None:
        raise typer.Exit(int(self._failed))

"""The essay corpus's train-test-split.csv: a name and TRAIN or TEST a row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from atc_core.documents import AnnotatedText
from atc_core.formats.base import Reading
from atc_core.formats.brat.lines import shorten
from atc_core.formats.files import InputFile
from atc_core.formats.tables.rows import csv_rows, heading_key
from atc_core.support import AtcError, counted

_SETS = ("train", "test")


def is_split(file: InputFile) -> bool:
    return file.suffix == ".csv" and heading_key(file.name).startswith("traintestsplit")


def is_for_training(split: Mapping[str, bool], name: str) -> bool | None:
    """Whether the split lists the document for training. None if it does not list it at all."""
    return split.get(_listed_as(name))


def divide(documents: Sequence[AnnotatedText]) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    """The documents to annotate or score, and those to learn from. Unless both exist, all are the first."""
    training = [document for document in documents if document.for_training]
    test = [document for document in documents if not document.for_training]
    return (test, training) if test and training else (list(documents), [])


def describe_split(test: Sequence[AnnotatedText], training: Sequence[AnnotatedText]) -> str:
    return f"By its train-test-split.csv: {len(training)} to learn from, {len(test)} to test on."


def _listed_as(name: str) -> str:
    return name.rpartition("/")[2]


def read_split(file: InputFile, reading: Reading) -> None:
    """Reads a split, and marks the documents already read that it lists for training."""
    names = [_listed_as(document.name) for document in reading.documents]
    sets: dict[str, str] = {}
    known = set(names)
    for number, cells in csv_rows(file, reading.decode(file), _SETS):
        chosen = next((key for cell in cells if (key := heading_key(cell)) in _SETS), None)
        others = [c.strip().removesuffix(".txt") for c in cells if c.strip() and heading_key(c) not in _SETS]
        name = next((other for other in others if other in known), others[0] if others else "")
        if name and chosen and sets.setdefault(name, chosen) != chosen:
            raise AtcError(f"{file.path}, row {number}: {shorten(name)} is in both TRAIN and TEST.")
    if not sets:
        raise AtcError(f"{file.path} has no row with a name and then TRAIN or TEST.")
    reading.split |= {name: chosen == "train" for name, chosen in sets.items()}
    reading.documents = [
        replace(document, for_training=True) if is_for_training(reading.split, document.name) else document
        for document in reading.documents
    ]
    if unlisted := [name for name in names if name not in sets]:
        reading.notices.append(
            f"{file.path} has no TRAIN or TEST for {counted(len(unlisted), 'document')}, which go with the "
            f"test set: {shorten(', '.join(unlisted))}."
        )
    if names and (absent := len(sets.keys() - known)):
        reading.notices.append(f"{file.path} also lists {counted(absent, 'document')} not found here.")

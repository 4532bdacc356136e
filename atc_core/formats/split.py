"""The essay corpus's train-test-split.csv: a name and TRAIN or TEST a row."""

from atc_core.documents.wording import counted
from atc_core.errors import AtcError
from atc_core.formats.base import Reading
from atc_core.formats.brat.lines import shorten
from atc_core.formats.essay_table import csv_rows, heading_key
from atc_core.formats.files import InputFile

_SETS = ("train", "test")


def is_split(file: InputFile) -> bool:
    return file.suffix == ".csv" and heading_key(file.name).startswith("traintestsplit")


def read_split(file: InputFile, reading: Reading) -> None:
    """After the documents, which it names."""
    names = [document.name.rpartition("/")[2] for document in reading.documents]
    sets: dict[str, str] = {}
    known = set(names)
    for number, cells in csv_rows(file, _SETS):
        chosen = next((key for cell in cells if (key := heading_key(cell)) in _SETS), None)
        others = [c.strip().removesuffix(".txt") for c in cells if c.strip() and heading_key(c) not in _SETS]
        name = next((other for other in others if other in known), others[0] if others else "")
        if name and chosen and sets.setdefault(name, chosen) != chosen:
            raise AtcError(f"{file.path}, row {number}: {shorten(name)} is in both TRAIN and TEST.")
    if not sets:
        raise AtcError(f"{file.path} has no row with a name and then TRAIN or TEST.")
    reading.training_names |= {name for name in names if sets.get(name) == "train"}
    if unlisted := [name for name in names if name not in sets]:
        reading.notices.append(
            f"{file.path} has no TRAIN or TEST for {counted(len(unlisted), 'document')}, which go with the "
            f"test set: {shorten(', '.join(unlisted))}."
        )
    if absent := len(sets.keys() - known):
        reading.notices.append(f"{file.path} also lists {counted(absent, 'document')} not found here.")

"""The table of export formats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import LabelScheme
from atc_core.formats import component_table, jsonl
from atc_core.formats.brat import writing as brat


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    # A format of many files has `.zip`, and its writer returns them by name.
    suffix: str
    write: Callable[[Sequence[AnnotatedText], LabelScheme], bytes | dict[str, bytes]]
    # Only a format that says where each label came from may carry suggestions from the app.
    marks_sources: bool = False


FORMATS = {
    "brat": Format("brat", "A .txt and an .ann file for each document.", ".zip", brat.write),
    "jsonl": Format("JSONL", "One document a line, with votes and sources.", ".jsonl", jsonl.write, True),
    "csv": Format("CSV", "One component a row, for a spreadsheet.", ".csv", component_table.write, True),
}

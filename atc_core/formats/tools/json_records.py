"""Files of JSON records. Each record's fields tell which tool wrote it."""

from functools import partial
from typing import Any

from atc_core.formats import jsonl
from atc_core.formats.base import Format, Reading
from atc_core.formats.files import InputFile
from atc_core.formats.label_studio import reading as label_studio
from atc_core.formats.records import read_records
from atc_core.formats.tools import doccano, prodigy
from atc_core.formats.tools.unreadable import check_unread

_TOOLS = (doccano, prodigy, label_studio)


def _add(suffix: str, reading: Reading, where: str, name: str, fields: Any) -> set[str]:
    if not isinstance(fields, dict) or fields.keys() & {"components", "ann"}:
        return jsonl.add_record(reading, where, name, fields)
    for tool in _TOOLS:
        if tool.is_its_record(fields):
            unread: set[str] = tool.add_record(reading, where, name, fields)
            return unread
    check_unread(where, fields)
    add = label_studio.add_record if suffix == ".json" else jsonl.add_record
    return add(reading, where, name, fields)


def read(file: InputFile, reading: Reading) -> None:
    read_records(file, reading, partial(_add, file.suffix))


FORMAT = Format(
    "JSON", "Our records, or those of Label Studio, doccano or Prodigy.", read, (".jsonl", ".ndjson", ".json")
)

"""doccano's JSONL: spans as `[start, end, label]`, or as `entities` with `relations`."""

from typing import Any

from pydantic import AliasChoices, Field

from atc_core.formats.base import Reading
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.records import Many, Record
from atc_core.formats.tools.spelling import relation
from atc_core.support import AtcError

_SPAN_FIELDS = ("entities", "label", "labels", "annotations")


class _Entity(Record):
    id: str = ""
    label: str
    start_offset: int
    end_offset: int


class _Relation(Record):
    from_id: str
    to_id: str
    type: str = ""


class _Example(Record):
    name: str = ""
    # Versions 1.3 to 1.6 say `data`.
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    entities: Many[_Entity]
    relations: Many[_Relation] = ()


def _is_span(item: object) -> bool:
    is_triple = isinstance(item, list) and len(item) == 3 and isinstance(item[0], int)
    return is_triple or (isinstance(item, dict) and "start_offset" in item)


def _span_field(fields: dict[str, Any]) -> str | None:
    lists = (name for name in _SPAN_FIELDS if isinstance(fields.get(name), list))
    return next((name for name in lists if any(map(_is_span, fields[name]))), None)


def is_its_record(fields: dict[str, Any]) -> bool:
    return bool(_span_field(fields)) or fields.get("entities") == []


def add_record(reading: Reading, where: str, name: str, fields: dict[str, Any]) -> set[str]:
    own = _span_field(fields) or "entities"
    names = "start_offset", "end_offset", "label"
    entities = [
        dict(zip(names, each, strict=False)) if isinstance(each, list) else each for each in fields[own]
    ]
    example = _Example.checked(fields | {"entities": entities}, where)
    if not example.text.strip():
        raise AtcError(f"{where} has no text.")
    marks = [Mark(each.id, ((each.start_offset, each.end_offset),), each.label) for each in example.entities]
    links = [relation(each.type, each.from_id, each.to_id, reading.scheme) for each in example.relations]
    add_marked(reading, where, example.name or name, example.text, marks, links)
    return {key for key, value in fields.items() if value} - {own, "id", "name", "text", "data", "relations"}

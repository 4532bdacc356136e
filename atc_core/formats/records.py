"""What the JSON formats share: parsing, checking a record's fields, and naming it."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import from_json, to_json

from atc_core.formats import limits
from atc_core.formats.base import NoDocuments, Reading
from atc_core.formats.brat.lines import shorten
from atc_core.formats.files import InputFile
from atc_core.formats.tools.unreadable import holds_spans
from atc_core.support import AtcError
from atc_core.support.validation import describe_invalid

# One error is enough, and millions would fill the memory.
type Many[Item] = Annotated[tuple[Item, ...], Field(fail_fast=True, max_length=limits.MAX_LINES)]


class Record(BaseModel):
    # Built on first use, so that a command that reads no JSON does not wait for it.
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        """Drops null fields, which pandas and Arrow write for what only other records have."""
        return {k: v for k, v in fields.items() if v is not None} if isinstance(fields, dict) else fields

    @classmethod
    def checked(cls, fields: object, where: str) -> Self:
        if not isinstance(fields, dict):
            raise AtcError(f"{where}: expected a JSON object, but found “{shorten(str(fields))}”.")
        if to_json(fields).count(b"{") > limits.MAX_LINES:
            raise limits.past_the_limit(where, f"{limits.MAX_LINES:,} annotations")
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise AtcError(f"{where}: {shorten(describe_invalid(error), 200)}.") from error


def _parse(source: str, where: str) -> Any:
    limits.check_values(where, source, ",[{")
    try:
        return from_json(source)
    except ValueError as error:
        raise AtcError(f"{where} is not valid JSON: {error}.") from error


def read_records(
    file: InputFile, reading: Reading, add: Callable[[Reading, str, str, Any], set[str]]
) -> None:
    """Reads records, one a line or all in a list, whatever the file's suffix.

    `add` takes the record's place, a name for one that has none, and its fields. It returns what it ignored.
    """
    source = reading.decode(file, limits.MAX_TABLE_BYTES).removeprefix("\ufeff")
    if not source.strip():
        raise AtcError(f"{file.path} is empty.")
    limits.check_values(file.path, source, "\r\n")
    limits.check_records(file.path, source.count("\n{"))
    # Not splitlines: U+2028 may stand unescaped in a JSON string.
    lines = re.split(r"\r\n|\r|\n", source)
    in_lines = not re.match(r"\s*(\[|\{\s*[\r\n])", source) and any(
        line.lstrip().startswith("{") and line.rstrip().endswith("}") for line in lines
    )
    if file.suffix == ".json" and not any(line.strip() for line in lines[1:]):
        in_lines = False
    if in_lines:
        has_texts = '"text"' in source or '"data"' in source
        records = ((f"line {number}", line) for number, line in enumerate(lines, 1) if line.strip())
    else:
        content = _parse(source, file.path)
        items = content if isinstance(content, list) else [content]
        limits.check_records(file.path, len(items))
        has_texts = any(
            isinstance(item, dict)
            and (item.keys() & {"data", "text"} or "annotation_id" in item or holds_spans(item))
            for item in items
        )
        records = ((f"record {number}", item) for number, item in enumerate(items, 1))
    if not has_texts:
        raise NoDocuments(f"{file.path} has no record with a “text” field, or Label Studio’s “data”.")
    unread: set[str] = set()
    for number, (place, record) in enumerate(records, 1):
        where = f"{file.path}, {place}"
        with reading.attempt():
            unread |= add(
                reading, where, f"{file.stem}-{number}", _parse(record, where) if in_lines else record
            )
    tell_unread(reading, file.path, "fields", unread)


def tell_unread(reading: Reading, where: str, what: str, names: Iterable[str]) -> None:
    if listed := ", ".join(sorted(filter(None, set(names)))):
        reading.notices.append(f"{where}: these {what} were not read: {shorten(listed, 200)}.")

"""What the JSON formats share: parsing, checking a record's fields, and naming it."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import from_json

from atc_core.documents.scheme import describe_invalid
from atc_core.errors import AtcError
from atc_core.formats import limits
from atc_core.formats.base import Reading
from atc_core.formats.brat.lines import shorten


class Record(BaseModel):
    # Built on first use, so that a command that reads no JSON does not wait for it.
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        """pandas and Arrow write null for a field that only other records have."""
        return {k: v for k, v in fields.items() if v is not None} if isinstance(fields, dict) else fields

    @classmethod
    def checked(cls, fields: object, where: str) -> Self:
        if not isinstance(fields, dict):
            raise AtcError(f"{where}: expected a JSON object, but found “{shorten(str(fields))}”.")
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise AtcError(f"{where}: {shorten(describe_invalid(error), 200)}.") from error


def parse_json(source: str, where: str) -> Any:
    limits.check_values(where, source, ",[{")
    try:
        return from_json(source.removeprefix("\ufeff"))
    except ValueError as error:
        raise AtcError(f"{where} is not valid JSON: {error}.") from error


def tell_unread(reading: Reading, where: str, what: str, names: Iterable[str]) -> None:
    if listed := ", ".join(sorted(filter(None, set(names)))):
        reading.notices.append(f"{where}: these {what} were not read: {shorten(listed, 200)}.")

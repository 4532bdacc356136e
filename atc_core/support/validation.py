"""Pydantic's complaints, in words for a user."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError

from atc_core.support.errors import AtcError


def describe_invalid(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(str(part) for part in first["loc"])
    problem = first["msg"].removeprefix("Value error, ")
    return f"{where}: {problem}" if where else problem


def validated[Valid: BaseModel](kind: type[Valid], fields: Mapping[str, object], lead_in: str = "") -> Valid:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise AtcError(f"{lead_in}{describe_invalid(error)}.") from error

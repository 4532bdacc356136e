"""Limits on input, far above real use. Each is checked before the work that it would make too large."""

from collections.abc import Iterable

from atc_core.documents import Range
from atc_core.support import AtcError

MB = 2**20

# Of one document.
MAX_CHARACTERS = 1_000_000
MAX_COMPONENTS = 10_000
MAX_LINES = 100_000
MAX_NAME_LENGTH = 500
# Spans may overlap, so together they can be much longer than their text.
MAX_SPANNED_CHARACTERS = 10 * MAX_CHARACTERS

# Of one file.
MAX_TEXT_BYTES = 20 * MB
MAX_TABLE_BYTES = 100 * MB
MAX_ZIP_BYTES = 200 * MB
MAX_VALUES = 5_000_000
MAX_ELEMENTS = 1_000_000
MAX_ROWS = 500_000
MAX_PAGES = 500

# Of one import.
MAX_FILES = 100_000
MAX_DOCUMENTS = 100_000
MAX_UNPACKED_BYTES = 500 * MB
MAX_ZIP_DEPTH = 3


def past_the_limit(where: str, limit: str) -> AtcError:
    return AtcError(f"{where} is past the limit of {limit}. Divide it into parts.")


def check_text(where: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise past_the_limit(where, f"{MAX_CHARACTERS:,} characters")


def check_spans(where: str, spans: Iterable[tuple[Range, ...]]) -> None:
    lengths = [sum(min(end - start, MAX_CHARACTERS) for start, end in span) for span in spans]
    if len(lengths) > MAX_COMPONENTS:
        raise past_the_limit(where, f"{MAX_COMPONENTS:,} components")
    if sum(lengths) > MAX_SPANNED_CHARACTERS:
        raise past_the_limit(where, f"{MAX_SPANNED_CHARACTERS:,} characters in all its spans")


def check_values(where: str, source: str, separators: str) -> None:
    """Refuses a file with too many values, since each takes far more memory once parsed."""
    if sum(map(source.count, separators)) > MAX_VALUES:
        raise past_the_limit(where, f"{MAX_VALUES:,} values")


def check_records(where: str, count: int) -> None:
    if count > MAX_DOCUMENTS:
        raise past_the_limit(where, f"{MAX_DOCUMENTS:,} documents")


def check_rows(where: str, count: int) -> None:
    if count > MAX_ROWS:
        raise past_the_limit(where, f"{MAX_ROWS:,} rows")


def check_name(where: str, name: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise AtcError(f"{where}: its name is longer than {MAX_NAME_LENGTH} characters.")

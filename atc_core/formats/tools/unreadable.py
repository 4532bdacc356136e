"""Annotations in a form that no reader knows. Their file must not pass for a plain text."""

import re
from collections.abc import Mapping

from atc_core.support import AtcError

_STARTS = re.compile(r"(?:\w*_)?(?:start|begin|offsets?)(?:_\w*|[A-Z]\w*)?")
# With the share of the first lines that must look so.
_FORMS = {
    "CoNLL’s tags": (re.compile(r"\S+[ \t](?:\S+[ \t]){0,12}(?:O|[BIES]-\S+)(?:\t\S*){0,12}"), 0.7),
    "brat’s lines, which belong in an .ann file": (re.compile(r"T\d+\t\S+ \d+ \d+\S*(?: \d+)*\t.*"), 0.3),
    "WebAnno TSV of a version before 3": (re.compile(r"\d+-\d+\t\S+\t.*"), 0.6),
    "JSON, which belongs in a .jsonl file": (
        re.compile(r'\[?\{\s*"\w+":.*"(?:text|start)":.*|\{"text":.*'),
        0.9,
    ),
}
_LINES_TRIED = 200


def check_plain(where: str, source: str) -> None:
    lines = [
        line for line in source[:20_000].removeprefix("\ufeff").splitlines()[:_LINES_TRIED] if line.strip()
    ]
    for name, (form, share) in _FORMS.items():
        fewest = 1 if name.startswith("JSON") else 3
        if sum(bool(form.fullmatch(line.strip())) for line in lines) >= max(fewest, share * len(lines)):
            raise AtcError(f"{where} holds annotations that cannot be read as they are: {name}.")


def holds_spans(value: object, depth: int = 0) -> bool:
    """Whether a JSON value has something like a span or a token's tag in it."""
    if isinstance(value, dict):
        is_span = any(_STARTS.fullmatch(key) and isinstance(each, int | list) for key, each in value.items())
        return (is_span and depth > 0) or (
            depth < 5 and any(holds_spans(v, depth + 1) for v in value.values())
        )
    if not isinstance(value, list):
        return False
    is_triple = depth > 0 and len(value) >= 3 and [type(each) for each in value[:3]].count(int) == 2
    is_tagged = any(isinstance(each, str) and re.fullmatch(r"B-[A-Za-z]{3}\S*", each) for each in value)
    return is_triple or is_tagged or (depth < 5 and any(holds_spans(each, depth + 1) for each in value[:50]))


def check_unread(where: str, fields: Mapping[str, object]) -> None:
    """Refuses a record that would be a plain text, though these fields of it have annotations."""
    if name := next((name for name, value in fields.items() if holds_spans(value)), None):
        raise AtcError(f"{where}: its field “{name[:60]}” has annotations in a form that cannot be read.")

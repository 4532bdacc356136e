"""The shape that a reply should have, and reading one into votes without ever guessing."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from atc_core.documents import LabelScheme, Vote
from atc_core.prompting.prompts import component_name
from atc_core.support import AtcError, one_line

# A component's name and what the reply calls it.
Pair = tuple[str, str]

_NAME = re.compile(r"AC[ _]?(\d{1,6})", re.IGNORECASE)
_LINE = re.compile(rf"\W*(?:\d+[.)]\W+)?{_NAME.pattern}[\s*`\"'“”]*(?:->|[:=|→–—-])(.*)", re.IGNORECASE)
_NEXT_ON_LINE = re.compile(r"[,;](?=[\s*`\"'“”]*AC)", re.IGNORECASE)
_DECORATION = " \t*_`\"'“”‘’.,;|}"
# Keeps repeated keys, which a dict would silently settle in favour of the last.
_DECODER = json.JSONDecoder(object_pairs_hook=list)


def reply_schema(asks: Sequence[int], scheme: LabelScheme) -> dict[str, Any]:
    names = [component_name(index) for index in asks]
    return {
        "type": "object",
        "properties": {name: {"type": "string", "enum": list(scheme.names)} for name in names},
        "required": names,
        "additionalProperties": False,
    }


def abstentions(asks: Sequence[int], reason: str) -> tuple[Vote, ...]:
    return (Vote(None, reason=reason),) * len(asks)


def read_reply(reply: str, asks: Sequence[int], scheme: LabelScheme) -> tuple[Vote, ...]:
    """A vote for each asked span. One flaw voids them all: the other labels may have slipped a place."""
    try:
        return tuple(map(Vote, _labels(_without_thoughts(reply), [*map(component_name, asks)], scheme)))
    except AtcError as flaw:
        return abstentions(asks, f"{flaw} Ask again, or choose another model.")


def _labels(answer: str, names: list[str], scheme: LabelScheme) -> list[str]:
    if not answer:
        raise AtcError("The reply holds no answer.")
    if len(names) == 1 and (alone := _find(answer, scheme)):
        return [alone]
    in_json, in_lines = list(_json_pairs(answer)), list(_line_pairs(answer))
    # Beside JSON, a line that gives no label is commentary; one that does must agree with it.
    pairs = in_json + [pair for pair in in_lines if not in_json or _find(pair[1], scheme)]
    if not pairs:
        raise AtcError(f"The reply has no labels in a form such as “{names[0]}: {scheme.names[0]}”.")
    labels: dict[str, str] = {}
    for name, spelling in pairs:
        label = _find(spelling, scheme)
        if label is None:
            shown = one_line(spelling)[:40].encode(errors="replace").decode()
            raise AtcError(f"The reply calls {name} “{shown}”, which is none of {', '.join(scheme.names)}.")
        if labels.setdefault(name, label) != label:
            raise AtcError(f"The reply calls {name} both {labels[name]} and {label}.")
    if missing := [name for name in names if name not in labels]:
        found = len(names) - len(missing)
        raise AtcError(f"The reply labels {found} of {len(names)} components: {missing[0]} is missing.")
    if extra := [name for name in labels if name not in names]:
        raise AtcError(f"The reply labels {extra[0]}, which the prompt did not ask about.")
    return [labels[name] for name in names]


def _find(spelling: str, scheme: LabelScheme) -> str | None:
    return scheme.find(spelling) or scheme.find(spelling.strip(_DECORATION))


def _without_thoughts(reply: str) -> str:
    """The reply without its thinking block, which may lack its opening or its closing tag."""
    after = re.split(r"</think(?:ing)?>", reply, flags=re.IGNORECASE)[-1]
    return re.split(r"<think(?:ing)?>", after, flags=re.IGNORECASE)[0].strip()


def _json_pairs(answer: str) -> Iterator[Pair]:
    for opening in re.finditer(r'\{\s*"', answer):
        try:
            members, _ = _DECODER.raw_decode(answer, opening.start())
        except ValueError, RecursionError:
            continue
        for key, value in members:
            if name := _NAME.fullmatch(key.strip()):
                yield component_name(int(name[1]) - 1), value if isinstance(value, str) else json.dumps(value)


def _line_pairs(answer: str) -> Iterator[Pair]:
    """Names and labels from lists, table rows, and JSON with curly quotes or a last comma."""
    for line in filter(_LINE.match, answer.splitlines()):
        for part in _NEXT_ON_LINE.split(line):
            if found := _LINE.match(part):
                yield component_name(int(found[1]) - 1), found[2].strip()

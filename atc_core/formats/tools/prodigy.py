"""Prodigy's tasks, with their spans and relations."""

from typing import Any

from atc_core.formats.base import Reading
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.records import Many, Record
from atc_core.formats.tools.spelling import relation
from atc_core.support import AtcError


class _Span(Record):
    start: int
    end: int
    label: str | None = None
    text: str | None = None
    token_start: int | None = None
    # Inclusive.
    token_end: int | None = None
    answer: str = "accept"


class _Relation(Record):
    """The arrow goes from the head to the child. Each is a token's index, and usually a span too."""

    head: int | None = None
    child: int | None = None
    head_span: _Span | None = None
    child_span: _Span | None = None
    label: str = ""


class _Task(Record):
    name: str = ""
    text: str
    spans: Many[_Span] = ()
    relations: Many[_Relation] = ()
    answer: str = "accept"


def is_its_record(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("spans"), list) or "_input_hash" in fields


def add_record(reading: Reading, where: str, name: str, fields: dict[str, Any]) -> set[str]:
    task = _Task.checked(fields, where)
    if not task.text.strip():
        raise AtcError(f"{where} has no text.")
    unread = {key for key in fields if not key.startswith("_")} - {*_Task.model_fields, "tokens"}
    if task.answer != "accept":
        reading.notices.append(f"{where} has the answer “{task.answer[:20]}”, so only its text was read.")
        add_marked(reading, where, task.name or name, task.text)
        return unread
    spans = [span for span in task.spans if span.answer == "accept"]
    ids = {(span.start, span.end): number for number, span in reversed(list(enumerate(spans)))}

    def end_of(span: _Span | None, token: int | None) -> str:
        if span:
            # A relation may join words that have no label.
            if (span.start, span.end) not in ids:
                ids[span.start, span.end] = len(spans)
                spans.append(span)
            return f"span {ids[span.start, span.end]}"
        for number, each in enumerate(spans):
            if (
                token is not None
                and each.token_start is not None
                and each.token_start <= token <= (each.token_end or 0)
            ):
                return f"span {number}"
        raise AtcError(f"{where}: a relation ends at token {token}, which is in no span.")

    links = [
        relation(
            each.label, end_of(each.head_span, each.head), end_of(each.child_span, each.child), reading.scheme
        )
        for each in task.relations
    ]
    marks = [Mark(f"span {n}", ((s.start, s.end),), s.label, s.text) for n, s in enumerate(spans)]
    add_marked(reading, where, task.name or name, task.text, marks, links)
    return unread

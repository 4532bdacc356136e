"""Our own format: one document a line, losing nothing."""

import json
from dataclasses import asdict
from typing import Any, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from atc_core.documents import AnnotatedText, Component, LabelScheme, Suggestion
from atc_core.documents.annotations import Attribute, ForeignLine, Link, Note, Relation, Source
from atc_core.formats import limits
from atc_core.formats.base import Documents, Format, Reading
from atc_core.formats.brat.reading import add_brat
from atc_core.formats.brat.writing import write_standoff
from atc_core.formats.files import InputFile
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.records import Many, Record, read_records
from atc_core.support import AtcError

_LINK_FIELDS = {"attributes": Attribute, "relations": Relation, "notes": Note}
_ANNOTATION_FIELDS = ("components", *_LINK_FIELDS, "other_lines")


class _Component(Record):
    id: str = ""
    label: str | None = None
    text: str | None = None
    fragments: Many[tuple[int, int]]
    source: Source | None = None
    blind: bool = False
    suggested: str | None = None
    votes: dict[str, NonNegativeInt | None] = Field(default_factory=dict)
    confidence: float | None = Field(default=None, ge=0, le=1)
    tie: bool = False

    @field_validator("source", mode="before")
    @classmethod
    def _in_any_case(cls, source: object) -> object:
        return source.strip().lower() if isinstance(source, str) else source

    @model_validator(mode="after")
    def _has_whole_suggestion(self) -> Self:
        if any(self.votes.values()) and self.confidence is None:
            raise ValueError("it has votes but no confidence")
        return self

    def mark(self) -> Mark:
        suggestion = None
        if self.confidence is not None and (label := self.suggested or self.label):
            votes = {name: count or 0 for name, count in self.votes.items()}
            suggestion = Suggestion(label, votes, self.confidence, self.tie)
        source = self.source or ("suggested" if suggestion else "imported")
        return Mark(self.id, self.fragments, self.label, self.text, source, suggestion, self.blind)


class _Attribute(Record):
    id: str = ""
    name: str = Field(pattern=r"\S")
    target: str
    value: str = ""


class _Relation(Record):
    id: str = ""
    type: str = Field(pattern=r"\S")
    source: str
    target: str


class _Note(Record):
    id: str = ""
    target: str
    text: str


class _Document(Record):
    name: str = ""
    text: str
    components: Many[_Component] = ()
    attributes: Many[_Attribute] = ()
    relations: Many[_Relation] = ()
    notes: Many[_Note] = ()
    other_lines: Many[str] = ()
    ann: str = ""


def add_record(reading: Reading, where: str, fallback_name: str, fields: Any) -> set[str]:
    """Reads one record into `reading`, and returns the names of its unknown fields."""
    record = _Document.checked(fields, where)
    if not record.text.strip() and "ann" not in fields:
        raise AtcError(f"{where} has no text.")
    name = record.name or fallback_name
    if record.ann.strip() and record.model_fields_set.isdisjoint(_ANNOTATION_FIELDS):
        limits.check_name(where, name)
        add_brat(reading, name, record.text, record.ann, f"{where}, field ann", f"{where}, field text")
        return set(fields) - set(_Document.model_fields)
    links: list[Link] = [
        kind(**link.model_dump()) for field, kind in _LINK_FIELDS.items() for link in getattr(record, field)
    ]
    links += [ForeignLine("".join(line.split(maxsplit=1)[:1]), line) for line in record.other_lines]
    marks = [component.mark() for component in record.components]
    if record.ann.strip() and not (marks or links):
        reading.notices.append(f"{where}: its ann was not read, since its components are given as none.")
    add_marked(reading, where, name, record.text, marks, links, record.ann)
    return set(fields) - set(_Document.model_fields)


def read(file: InputFile, reading: Reading) -> None:
    read_records(file, reading, add_record)


def write(documents: Documents, scheme: LabelScheme) -> bytes:
    # ASCII only: a reader that splits on U+2028, or assumes its system's encoding, still gets it right.
    return "".join(json.dumps(_record(annotated, scheme)) + "\n" for annotated in documents).encode()


def _record(annotated: AnnotatedText, scheme: LabelScheme) -> dict[str, Any]:
    return {
        "name": annotated.name,
        "text": annotated.text,
        "components": [_component(component, annotated.text, scheme) for component in annotated.components],
        **{
            field: [asdict(link) for link in annotated.links if isinstance(link, kind)]
            for field, kind in _LINK_FIELDS.items()
        },
        "other_lines": [link.line for link in annotated.links if isinstance(link, ForeignLine)],
        # brat cannot mark a label as a model's.
        "ann": write_standoff(annotated.without_suggestions(), scheme),
    }


def _component(component: Component, text: str, scheme: LabelScheme) -> dict[str, Any]:
    record: dict[str, Any] = {
        "id": component.id,
        "label": component.label,
        "text": component.span.text_in(text),
        "fragments": component.span.fragments,
        "source": component.source,
        "blind": component.blind,
    }
    if suggestion := component.suggestion:
        record |= {
            "suggested": suggestion.label,
            "votes": {name: suggestion.votes.get(name, 0) for name in scheme.names},
            "confidence": suggestion.confidence,
            "tie": suggestion.tie,
        }
    return record


FORMAT = Format(
    "JSONL",
    "One document a line, with everything: links, votes and where each label came from.",
    read,
    (".jsonl", ".ndjson"),
    write,
    ".jsonl",
    marks_sources=True,
    holds=(Attribute, Relation, Note, ForeignLine),
)

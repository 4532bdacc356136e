"""Our own format: one document a line, losing nothing."""

import dataclasses
import json
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from atc_core.documents import AnnotatedText, Block, Component, LabelScheme, Suggestion
from atc_core.documents.annotations import (
    WHOLE,
    Absence,
    ArgumentLink,
    Attribute,
    ForeignLine,
    Link,
    Note,
    Origin,
    Relation,
    Source,
)
from atc_core.documents.questions import NONE, ON, RELATIONS, link_question, relation_answer
from atc_core.formats import limits
from atc_core.formats.base import Documents, Format, Reading
from atc_core.formats.brat.reading import add_brat
from atc_core.formats.brat.writing import write_standoff
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.records import Many, Record
from atc_core.support import AtcError

_LINK_FIELDS = {"attributes": Attribute, "relations": Relation, "notes": Note}
_ANNOTATION_FIELDS = ("components", *_LINK_FIELDS, "other_lines")


class _Voted(Record):
    """What a component and a link both say about their votes."""

    blind: bool = False
    suggested: str | None = None
    votes: dict[str, NonNegativeInt | None] = Field(default_factory=dict)
    confidence: float | None = Field(default=None, ge=0, le=1)
    tie: bool = False

    @model_validator(mode="after")
    def _has_whole_suggestion(self) -> Self:
        if any(self.votes.values()) and self.confidence is None:
            raise ValueError("it has votes but no confidence")
        return self

    def as_origin(self, source: Source | None, answer: str | None) -> Origin:
        suggestion = None
        if self.confidence is not None and (label := self.suggested or answer):
            votes = {name: count for name, count in self.votes.items() if count}
            suggestion = Suggestion(label, votes, self.confidence, self.tie)
        source = source or ("suggested" if suggestion else "imported")
        return Origin(source, suggestion, self.blind and source != "suggested")


def _in_any_case(source: object) -> object:
    return source.strip().lower() if isinstance(source, str) else source


_Source = Annotated[Source | None, BeforeValidator(_in_any_case)]


class _Component(_Voted):
    id: str = ""
    label: str | None = None
    text: str | None = None
    fragments: Many[tuple[int, int]]
    source: _Source = None

    def mark(self) -> Mark:
        origin = self.as_origin(self.source, self.label)
        return Mark(
            self.id, self.fragments, self.label, self.text, origin.source, origin.suggestion, origin.blind
        )


class _Attribute(_Voted):
    id: str = ""
    name: str = Field(pattern=r"\S")
    target: str
    value: str = ""
    origin: _Source = None

    def link(self) -> Link:
        return Attribute(
            self.id, self.name, self.target, self.value, self.as_origin(self.origin, self.value or ON)
        )


class _Relation(_Voted):
    id: str = ""
    type: str = Field(pattern=r"\S")
    source: str
    target: str
    origin: _Source = None

    def link(self) -> Link:
        origin = self.as_origin(self.origin, relation_answer(self.type, self.target))
        return Relation(self.id, self.type, self.source, self.target, origin)


class _Absence(_Voted):
    component: str | None = None
    attribute: str | None = None
    origin: _Source = None

    def absence(self) -> Absence:
        question = link_question(self.component or WHOLE, self.attribute or RELATIONS)
        return Absence(question, self.as_origin(self.origin, NONE))


class _Note(Record):
    id: str = ""
    target: str
    text: str

    def link(self) -> Link:
        return Note(self.id, self.target, self.text)


class _Document(Record):
    name: str = ""
    text: str
    components: Many[_Component] = ()
    attributes: Many[_Attribute] = ()
    relations: Many[_Relation] = ()
    notes: Many[_Note] = ()
    confirmed_none: Many[_Absence] = ()
    other_lines: Many[str] = ()
    layout: Many[Block] = ()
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
    links: list[Link] = [link.link() for field in _LINK_FIELDS for link in getattr(record, field)]
    links += [ForeignLine("".join(line.split(maxsplit=1)[:1]), line) for line in record.other_lines]
    marks = [component.mark() for component in record.components]
    if record.ann.strip() and not (marks or links):
        reading.notices.append(f"{where}: its ann was not read, since its components are given as none.")
    absences = [each.absence() for each in record.confirmed_none]
    add_marked(reading, where, name, record.text, marks, links, record.ann, absences, record.layout)
    return set(fields) - set(_Document.model_fields)


def write(documents: Documents, scheme: LabelScheme) -> bytes:
    # ASCII only: a reader that splits on U+2028, or assumes its system's encoding, still gets it right.
    return "".join(json.dumps(_record(annotated, scheme)) + "\n" for annotated in documents).encode()


def _record(annotated: AnnotatedText, scheme: LabelScheme) -> dict[str, Any]:
    return {
        "name": annotated.name,
        "text": annotated.text,
        "components": [_component(component, annotated.text, scheme) for component in annotated.components],
        **{
            field: [_link(link) for link in annotated.links if isinstance(link, kind)]
            for field, kind in _LINK_FIELDS.items()
        },
        "confirmed_none": [
            {"component": each.question.component or None, "attribute": each.question.attribute or None}
            | _origin(each.origin)
            for each in annotated.absences
        ],
        "other_lines": [link.line for link in annotated.links if isinstance(link, ForeignLine)],
        **({"layout": list(map(dataclasses.asdict, annotated.blocks))} if annotated.blocks else {}),
        # brat cannot mark a label or a link as a model's.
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
        record |= _votes(suggestion) | {
            "votes": {name: suggestion.votes.get(name, 0) for name in scheme.names}
        }
    return record


def _link(link: Any) -> dict[str, Any]:
    record = {field.name: getattr(link, field.name) for field in dataclasses.fields(link)}
    return record | _origin(link.origin) if isinstance(link, ArgumentLink) else record


def _origin(origin: Origin) -> dict[str, Any]:
    record = {"origin": origin.source, "blind": origin.blind}
    return record | _votes(origin.suggestion) if origin.suggestion else record


def _votes(suggestion: Suggestion) -> dict[str, Any]:
    return {
        "suggested": suggestion.label,
        "votes": suggestion.votes,
        "confidence": suggestion.confidence,
        "tie": suggestion.tie,
    }


FORMAT = Format(
    "JSONL",
    "One document a line, with everything: links, votes and where each label and link came from.",
    write=write,
    suffix=".jsonl",
    marks_sources=True,
    holds=(Attribute, Relation, Note, ForeignLine),
)

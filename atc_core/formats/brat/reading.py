"""Reading a .txt and its .ann."""

import re
from dataclasses import dataclass

from atc_core.documents import AnnotatedText, Component, LabelScheme
from atc_core.documents.annotations import Attribute, ForeignLine, Link, Note, Relation
from atc_core.formats import limits
from atc_core.formats.base import Reading
from atc_core.formats.brat.counting import Counting, find_counting
from atc_core.formats.brat.lines import Line, join_continuations, parse_lines
from atc_core.formats.files import InputFile
from atc_core.support import AtcError

# A brat span must have a type. This one stands for a component that has no label yet.
UNLABELLED = "Unlabelled"

# Its type, and the role and id of each end.
RELATION = re.compile(r"\s*(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)\s*")
_ATTRIBUTE = re.compile(r"\s*(\S+)\s+(\S+)(?:\s+(\S+))?\s*")
_NOTE = re.compile(r"\s*AnnotatorNotes\s+(\S+)(?:\s(.*))?")
_ID_LIKE = re.compile(r"[TREAMN][0-9]\S*")


@dataclass(frozen=True)
class Standoff:
    """An .ann file's lines, each with the component or link that it stands for, if any."""

    entries: list[tuple[Line, Component | Link | None]]
    counting: Counting

    @property
    def foreign_types(self) -> list[str]:
        return [line.type for line, item in self.entries if line.type and isinstance(item, ForeignLine)]

    def annotate(self, name: str, text: str) -> AnnotatedText:
        items = [item for _, item in self.entries if item]
        return AnnotatedText(
            name,
            text,
            tuple(item for item in items if isinstance(item, Component)),
            tuple(item for item in items if not isinstance(item, Component)),
            "".join(line.content + line.ending for line, _ in self.entries),
        )


def parse_standoff(standoff: str, text: str, scheme: LabelScheme, file_name: str, text_name: str) -> Standoff:
    lines = join_continuations(parse_lines(standoff, file_name), file_name)
    by_id: dict[str, Line] = {}
    for line in lines:
        if line.id not in ("", "*", "#") and (first := by_id.setdefault(line.id, line)) is not line:
            raise line.refusal(file_name, f"the id {line.id} is already used on line {first.number}.")
    limits.check_spans(file_name, (line.offsets for line in lines if line.offsets))
    counting = find_counting(lines, text, text_name, file_name)
    components = {line.id: found for line in lines if (found := _component(line, counting, scheme))}
    entries: list[tuple[Line, Component | Link | None]] = []
    for line in lines:
        if not line.id or line.id in components:
            entries.append((line, components.get(line.id)))
            continue
        link = _link(line)
        if missing := [reference for reference in link.references if reference not in by_id]:
            raise line.refusal(file_name, f"it refers to {missing[0]}, which is not in the file.")
        if not all(reference in components for reference in link.references):
            link = _foreign(line, link.references)
        entries.append((line, link))
    return Standoff(entries, counting)


def read_brat(name: str, text: str, standoff: str | None, scheme: LabelScheme) -> AnnotatedText:
    if standoff is None:
        return AnnotatedText(name, text)
    return parse_standoff(standoff, text, scheme, f"{name}.ann", f"{name}.txt").annotate(name, text)


def read(file: InputFile, reading: Reading) -> None:
    if file.annotates is None:
        raise AtcError(f"{file.path} has no {file.stem}.txt beside it. Add the text that it annotates.")
    add_brat(reading, file.stem, file.annotates.text(), file.text(), file.path, file.annotates.path)


def add_brat(reading: Reading, name: str, text: str, ann: str, ann_place: str, text_place: str) -> None:
    """Reads a pair into `reading`. The two places name the annotations and the text in messages."""
    limits.check_text(text_place, text)
    standoff = parse_standoff(ann, text, reading.scheme, ann_place, text_place)
    if counted := standoff.counting.description:
        reading.notices.append(f"{ann_place}: its offsets are counted {counted}, and were read so.")
    reading.foreign_types.update(standoff.foreign_types)
    reading.add(standoff.annotate(name, text))


def _component(line: Line, counting: Counting, scheme: LabelScheme) -> Component | None:
    label = scheme.find(line.type) if line.type else None
    if not label and line.type != UNLABELLED:
        return None
    span = counting.span(line.offsets)
    return (
        Component(line.id, span, label)
        if span and all(start < end for start, end in span.fragments)
        else None
    )


def _link(line: Line) -> Link:
    kind = line.id[0]
    if kind == "R" and (relation := RELATION.fullmatch(line.body)):
        ends = (relation[5], relation[3]) if relation[4] == "Arg1" else (relation[3], relation[5])
        return Relation(line.id, relation[1], *ends)
    if kind in "AM" and (attribute := _ATTRIBUTE.fullmatch(line.body)):
        return Attribute(line.id, attribute[1], attribute[2], attribute[3] or "")
    if kind == "#" and line.id != "#" and (note := _NOTE.fullmatch(line.body)):
        return Note(line.id, note[1], (note[2] or "").strip())
    fields = line.body.strip().partition("\t")[0].split()
    if kind == "T" or line.id == "#":
        fields = []
    elif kind in "AMN#":
        fields = fields[1:2]
    elif kind in "R*":
        fields = fields[1:]
    mentioned = (field.rpartition(":")[2] for field in fields)
    return _foreign(line, tuple(name for name in mentioned if _ID_LIKE.fullmatch(name)))


def _foreign(line: Line, references: tuple[str, ...]) -> ForeignLine:
    return ForeignLine(line.id, line.content.lstrip("\ufeff"), references)

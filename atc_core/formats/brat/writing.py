"""Writing an .ann file: the one that was read, with only the edited lines changed."""

import re
from collections import Counter
from collections.abc import Sequence

from atc_core.documents import AnnotatedText, Component, LabelScheme, Span
from atc_core.documents.annotations import Attribute, ForeignLine, Link, Note, Relation
from atc_core.documents.scheme import spelling_key
from atc_core.formats.brat.counting import Counting
from atc_core.formats.brat.lines import Line
from atc_core.formats.brat.reading import RELATION, UNLABELLED, parse_standoff
from atc_core.support import one_line

_WITHIN_A_LINE = re.compile(r"[^\r\n]+")


def format_link(link: Link, roles: tuple[str, str] = ("Arg1", "Arg2")) -> str:
    match link:
        case Attribute():
            return f"{link.id}\t{link.name} {link.target} {link.value}".rstrip()
        case Relation():
            return f"{link.id}\t{link.type} {roles[0]}:{link.source} {roles[1]}:{link.target}\t"
        case Note():
            return f"{link.id}\tAnnotatorNotes {link.target}\t{one_line(link.text)}"
        case ForeignLine():
            return link.line


def write_standoff(annotated: AnnotatedText, scheme: LabelScheme) -> str:
    source = annotated.standoff or ""
    original = parse_standoff(
        source, annotated.text, scheme, f"{annotated.name}.ann", f"{annotated.name}.txt"
    )
    # A corpus that says Evidence for Premise goes on saying so.
    aliases = {
        item.label: line.type
        for line, item in original.entries
        if isinstance(item, Component) and item.label and spelling_key(line.type) != spelling_key(item.label)
    }

    relations = (
        RELATION.fullmatch(line.body) for line, item in original.entries if isinstance(item, Relation)
    )
    roles = {found[1]: (found[2], found[4]) for found in relations if found and found[4] != "Arg1"}

    def format_item(item: Component | Link, line: Line | None = None, before: object = None) -> str:
        if isinstance(item, Relation) and item.type in roles:
            return format_link(item, roles[item.type])
        if not isinstance(item, Component):
            return format_link(item)
        label = aliases.get(item.label, item.label) if item.label else UNLABELLED
        if not (line and isinstance(before, Component) and before.span == item.span):
            return _format_component(item, label, annotated.text, original.counting)
        if before.label == item.label:
            return line.content
        return line.content[: line.type_start] + label + line.content[line.type_start + len(line.type) :]

    # Foreign lines are told apart by content, since `*` lines share their id.
    foreign = Counter(link.line for link in annotated.links if isinstance(link, ForeignLine))
    edited = {i.id: i for i in (*annotated.components, *annotated.links) if not isinstance(i, ForeignLine)}
    written = []
    for line, before in original.entries:
        if before is None:
            written.append(line.content + line.ending)
        elif isinstance(before, ForeignLine):
            if foreign[before.line]:
                foreign[before.line] -= 1
                written.append(line.content + line.ending)
        elif now := edited.pop(line.id, None):
            written.append((line.content if now == before else format_item(now, line, before)) + line.ending)
    ending = next((line.ending for line, _ in original.entries if line.ending), "\n")
    added = [content + ending for content in (*map(format_item, edited.values()), *foreign.elements())]
    if added and written and not written[-1].endswith(("\r", "\n")):
        written.append(ending)
    return "".join(written + added)


def _format_component(component: Component, label: str, text: str, counting: Counting) -> str:
    # An annotation is one line, so brat splits a span at each line break.
    fragments = component.span.fragments
    span = Span(
        tuple(part.span() for start, end in fragments for part in _WITHIN_A_LINE.finditer(text, start, end))
    )
    offsets = ";".join(f"{start} {end}" for start, end in counting.offsets(span))
    return f"{component.id}\t{label} {offsets}\t{span.text_in(text)}"


def write(documents: Sequence[AnnotatedText], scheme: LabelScheme) -> dict[str, bytes]:
    files = {}
    for annotated in documents:
        files[f"{annotated.name}.txt"] = annotated.text.encode()
        files[f"{annotated.name}.ann"] = write_standoff(annotated, scheme).encode()
    return files

"""Making a document of what another format marks in a text.

The workspace stores brat files, so the marks are written as one and read back: what loads can be stored.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from atc_core.documents import AnnotatedText, Block, Component, LabelScheme, Range, Span, Suggestion
from atc_core.documents.annotations import (
    WHOLE,
    Absence,
    ArgumentLink,
    Attribute,
    ForeignLine,
    Link,
    Note,
    Relation,
    Source,
    is_suggested,
)
from atc_core.formats import limits
from atc_core.formats.base import Reading
from atc_core.formats.brat.counting import find_counting
from atc_core.formats.brat.lines import Line, shorten
from atc_core.formats.brat.reading import UNLABELLED, parse_standoff
from atc_core.formats.brat.writing import write_standoff
from atc_core.support import AtcError

_ID_STARTS = {Attribute: "AM", Relation: "R", Note: "#"}


@dataclass(frozen=True, slots=True)
class Mark:
    """A span as a file gives it: any id or none, any spelling of a label, and perhaps its quoted text."""

    id: str
    offsets: tuple[Range, ...]
    label: str | None
    quote: str | None = None
    source: Source = "imported"
    suggestion: Suggestion | None = None
    blind: bool = False


def add_marked(
    reading: Reading,
    where: str,
    name: str,
    text: str,
    marks: Sequence[Mark] = (),
    links: Sequence[Link] = (),
    ann: str = "",
    absences: Sequence[Absence] = (),
    blocks: Sequence[Block] = (),
) -> None:
    """Checks and adds a document. `where` names it in messages; `ann` is an .ann file to follow."""
    scheme = reading.scheme
    limits.check_text(where, text)
    limits.check_spans(where, (mark.offsets for mark in marks))
    limits.check_name(where, name)
    edges = [0, *(edge for block in blocks for edge in block.range), len(text)]
    if edges != sorted(edges) or not all(text[block.start : block.end].strip() for block in blocks):
        raise AtcError(f"{where}: the blocks of its layout must be in order, and each must hold some text.")
    if not (marks or links or ann):
        reading.add(AnnotatedText(name, text, blocks=tuple(blocks)))
        return
    spans, counted = _located(marks, text, where)
    components, links = _with_brat_ids(marks, spans, links, scheme, where)
    # A line of another scheme has no source, so a model's would pass for a person's.
    unmarkable = {
        c.id: c.label
        for c in components
        if c.source == "suggested" and c.label and c.label not in scheme.names
    }
    known = {c.id for c in components if c.label in (None, *scheme.names)}
    given = AnnotatedText(
        name,
        text,
        tuple(component for component in components if component.id not in unmarkable),
        tuple(
            link
            for link in links
            if unmarkable.keys().isdisjoint(link.references)
            and (known.issuperset(link.references) or not is_suggested(link))
        ),
    )
    standoff = parse_standoff(
        _written(given, ann, scheme), text, scheme, f"{where}, as a brat file", "its text"
    )
    document, by_id = standoff.annotate(name, text), {component.id: component for component in components}
    restored = (replace(by_id.get(c.id, c), label=c.label) for c in document.components)
    ids = {mark.id: c.id for mark, c in zip(marks, components, strict=True) if mark.id and c.id in known}
    origins = {link.id: link.origin for link in links if isinstance(link, ArgumentLink)}
    confirmed = [each for each in absences if each.question.component in (WHOLE, *ids)]
    absences = [
        replace(a, question=a.question.about(ids.get(a.question.component, WHOLE))) for a in confirmed
    ]
    document = replace(
        document, components=tuple(restored), absences=tuple(dict.fromkeys(absences)), blocks=tuple(blocks)
    )
    reading.add(document.with_origins({id_: origin.with_targets(ids) for id_, origin in origins.items()}))
    reading.given_labels.update(_one_word(mark.label) for mark in marks if mark.label)
    reading.foreign_types.update([*standoff.foreign_types, *unmarkable.values()])
    if counted:
        reading.notices.append(f"{where}: its offsets are counted {counted}, and were read so.")
    if unmarkable:
        labels = shorten(", ".join(sorted(set(unmarkable.values()))))
        reading.notices.append(
            f"{where}: left out a model’s suggestions of {labels}, which the scheme lacks."
        )


def _located(marks: Sequence[Mark], text: str, where: str) -> tuple[list[Span], str]:
    """Converts the offsets to code points. The quoted texts decide how they count, as in brat."""
    lines = [Line(0, "", "", shorten(m.id), offsets=m.offsets, quote=m.quote or "") for m in marks]
    for line in lines:
        if not line.offsets or not all(0 <= start < end for start, end in line.offsets):
            raise line.refusal(where, "a span needs a start from 0 and an end after it.")
    quoting = [line for line, mark in zip(lines, marks, strict=True) if mark.quote is not None]
    counting = find_counting(quoting, text, "the text", where)
    spans = []
    for line in lines:
        if (span := counting.span(line.offsets)) is None:
            raise line.refusal(where, f"the span is not within the text, which ends at {len(text)}.")
        if not any(text[start:end].strip("\r\n") for start, end in span.fragments):
            raise line.refusal(where, "the span holds no text.")
        spans.append(span)
    return spans, counting.description


def _with_brat_ids(
    marks: Sequence[Mark], spans: Sequence[Span], links: Sequence[Link], scheme: LabelScheme, where: str
) -> tuple[list[Component], list[Link]]:
    """Gives new ids in place of those that brat does not allow."""
    taken = {mark.id for mark in marks} | {link.id for link in links}
    unused: dict[str, Iterator[int]] = {}

    def brat_id(given: str, starts: str) -> str:
        if re.fullmatch(rf"[{starts}][0-9]\S*", given):
            return given
        numbers = unused.setdefault(starts, count(1))
        return next(id_ for number in numbers if (id_ := f"{starts[0]}{number}") not in taken)

    ids: dict[str, str] = {}
    components = []
    for mark, span in zip(marks, spans, strict=True):
        if mark.id and mark.id in ids:
            raise AtcError(f"{where}: the id {shorten(mark.id)} is used twice.")
        ids[mark.id] = brat_id(mark.id, "T")
        typed = _one_word(mark.label or "")
        label = scheme.find(typed) or (None if typed in ("", UNLABELLED) else typed)
        suggestion, blind = _in_scheme(mark.suggestion, scheme), mark.blind and mark.source != "suggested"
        components.append(Component(ids[mark.id], span, label, mark.source, suggestion, blind))
    renamed: dict[str, Link] = {}
    for link in links:
        if isinstance(link, ForeignLine):
            continue
        if missing := [end for end in link.references if not end or end not in taken]:
            raise AtcError(f"{where}: a link refers to “{shorten(missing[0])}”, which is not there.")
        link = replace(
            link, id=brat_id(link.id, _ID_STARTS[type(link)]), target=ids.get(link.target, link.target)
        )
        if isinstance(link, Relation):
            link = replace(link, type=_one_word(link.type), source=ids.get(link.source, link.source))
        elif isinstance(link, Attribute):
            link = replace(link, name=_one_word(link.name), value=_one_word(link.value))
        if renamed.setdefault(link.id, link) is not link:
            raise AtcError(f"{where}: the id {shorten(link.id)} is used twice.")
    return components, [*renamed.values(), *(link for link in links if isinstance(link, ForeignLine))]


def _one_word(name: str) -> str:
    return "_".join(name.split())


def _in_scheme(suggestion: Suggestion | None, scheme: LabelScheme) -> Suggestion | None:
    if not suggestion or not (label := scheme.find(suggestion.label)):
        return None
    votes = {name: n for spelling, n in suggestion.votes.items() if n and (name := scheme.find(spelling))}
    return replace(
        suggestion, label=label, votes={name: votes[name] for name in scheme.names if name in votes}
    )


def _written(document: AnnotatedText, ann: str, scheme: LabelScheme) -> str:
    try:
        return write_standoff(replace(document, standoff=ann), scheme)
    except AtcError:
        # The text was edited after the export. The record's own fields say all that it did.
        return write_standoff(document, scheme)

"""A text with everything that people or models have said about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Block, Document, Example, Span
from atc_core.documents.questions import NONE, ON, RELATIONS, Question, link_question, relation_answer

Source = Literal["imported", "suggested", "accepted", "corrected"]
# In the place of a component's id.
WHOLE = ""


@dataclass(frozen=True, slots=True)
class Origin:
    """How a question came to be answered. `step` counts the edits up to that one; agreed answers have 0."""

    source: Source = "imported"
    suggestion: Suggestion | None = None
    # Chosen with the suggestion hidden.
    blind: bool = False
    step: int = field(default=0, compare=False)

    @property
    def independent(self) -> bool:
        """Whether the answer was imported or chosen blind. Only such answers can score a model."""
        return self.source == "imported" or self.blind

    def with_targets(self, names: Mapping[str, str]) -> Origin:
        """A copy whose suggestion has other names for a relation's targets."""
        return replace(self, suggestion=self.suggestion.with_targets(names)) if self.suggestion else self


@dataclass(frozen=True, slots=True)
class Component:
    id: str
    span: Span
    label: str | None
    source: Source = "imported"
    suggestion: Suggestion | None = None
    # Chosen with the suggestion hidden.
    blind: bool = False

    @property
    def independent(self) -> bool:
        return self.label is not None and Origin(self.source, blind=self.blind).independent


@dataclass(frozen=True, slots=True)
class Attribute:
    id: str
    name: str
    target: str
    value: str = ""
    origin: Origin = field(default=Origin(), compare=False)

    @property
    def references(self) -> tuple[str, ...]:
        return (self.target,)

    @property
    def question(self) -> Question[str]:
        return link_question(self.target, self.name)

    @property
    def answer(self) -> str:
        return self.value or ON


@dataclass(frozen=True, slots=True)
class Relation:
    id: str
    type: str
    source: str
    target: str
    origin: Origin = field(default=Origin(), compare=False)

    @property
    def references(self) -> tuple[str, ...]:
        return (self.source, self.target)

    @property
    def question(self) -> Question[str]:
        return link_question(self.source, RELATIONS)

    @property
    def answer(self) -> str:
        return relation_answer(self.type, self.target)


@dataclass(frozen=True, slots=True)
class Absence:
    """A person's word that a component, or the WHOLE document, has no link of some kind."""

    question: Question[str]
    origin: Origin = field(default=Origin(), compare=False)

    @property
    def answer(self) -> str:
        return NONE


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    target: str
    text: str

    @property
    def references(self) -> tuple[str, ...]:
        return (self.target,)


@dataclass(frozen=True, slots=True)
class ForeignLine:
    """A brat line that the app keeps without editing: an event, or an entity of another scheme."""

    id: str
    line: str
    references: tuple[str, ...] = ()


Link = Attribute | Relation | Note | ForeignLine
# The links that answer a question.
ArgumentLink = Attribute | Relation


def is_suggested(link: Link) -> bool:
    return isinstance(link, ArgumentLink) and link.origin.source == "suggested"


def with_dependents(chosen: Collection[Link], links: Sequence[Link]) -> set[Link]:
    """The chosen links, and all that refer to them, directly or not."""
    found, latest = set(chosen), set(chosen)
    while latest:
        ids = {link.id for link in latest}
        latest = {link for link in links if ids.intersection(link.references)} - found
        found |= latest
    return found


def without_suggested(links: Sequence[Link]) -> list[Link]:
    gone = with_dependents([link for link in links if is_suggested(link)], links)
    return [link for link in links if link not in gone] if gone else list(links)


@dataclass(frozen=True)
class AnnotatedText:
    """A text with its components and links. `standoff` is the .ann file that it came from, if any."""

    name: str
    text: str
    components: tuple[Component, ...] = ()
    links: tuple[Link, ...] = ()
    standoff: str | None = None
    absences: tuple[Absence, ...] = ()
    # As in `Document`.
    blocks: tuple[Block, ...] = ()
    # Whether a train-test-split.csv that came with it lists it for training.
    for_training: bool = field(default=False, compare=False)
    # The document as it was before a model's suggestions were put in.
    before_suggestions: AnnotatedText | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Equal spans keep the order they came in; ids must not decide, as they give labels away.
        in_text_order = sorted(self.components, key=lambda component: component.span.extent)
        object.__setattr__(self, "components", tuple(in_text_order))

    @property
    def document(self) -> Document:
        return Document(self.text, tuple(component.span for component in self.components), self.blocks)

    def with_origins(self, origins: Mapping[str, Origin]) -> AnnotatedText:
        """A copy whose links have these origins, by id. brat has no place for them."""
        links = (
            replace(link, origin=origins[link.id])
            if isinstance(link, ArgumentLink) and link.id in origins
            else link
            for link in self.links
        )
        return replace(self, links=tuple(links))

    def without_suggestions(self) -> AnnotatedText:
        """A copy with people's labels and links only. A component that a model labelled has no label."""
        base = self.before_suggestions or self
        components = tuple(replace(c, label=None) if c.source == "suggested" else c for c in base.components)
        links = tuple(without_suggested(base.links))
        return replace(self, components=components, links=links, before_suggestions=None)

    def settled_kinds(self, independent: bool = False) -> set[str]:
        """The kinds of link that people have settled: it has one, or somebody confirmed that it has none.

        With `independent`, only those in which every answer was imported or chosen blind.
        """
        links = [link for link in self.links if isinstance(link, ArgumentLink)]
        answers: list[ArgumentLink | Absence] = [*links, *self.absences]
        given = {link.question.link_kind for link in links}
        given |= {each.question.link_kind for each in self.absences if each.question.component == WHOLE}
        return given - {
            each.question.link_kind
            for each in answers
            if each.origin.source == "suggested" or (independent and not each.origin.independent)
        }

    def as_example(self, independent: bool = False) -> Example | None:
        """The text as an example, with its `settled_kinds`. None unless people have labelled all of it."""
        labels = tuple(c.label for c in self.components if c.label and c.source != "suggested")
        if not labels or len(labels) < len(self.components):
            return None
        kinds, index = self.settled_kinds(independent), {c.id: at for at, c in enumerate(self.components)}
        relations = sorted(
            {(index[r.source], r.type, index[r.target]) for r in self.links if isinstance(r, Relation)}
        )
        values = {(a.name, a.target): a.value for a in reversed(self.links) if isinstance(a, Attribute)}
        attributes = tuple(
            (name, tuple(values.get((name, id_)) for id_ in index)) for name in sorted(kinds - {RELATIONS})
        )
        return Example(
            self.name, self.document, labels, tuple(relations) if RELATIONS in kinds else None, attributes
        )


def unlabelled(name: str, document: Document) -> AnnotatedText:
    """The document with a component for each span. The ids count from T1, in text order."""
    components = (Component(f"T{number}", span, None) for number, span in enumerate(document.spans, 1))
    return AnnotatedText(name, document.text, tuple(components), blocks=document.blocks)


def as_annotated(example: Example) -> AnnotatedText:
    """The example as a text, with the ids of `unlabelled`."""
    blank = unlabelled(example.name, example.document)
    ids = [component.id for component in blank.components]
    components = (replace(c, label=label) for c, label in zip(blank.components, example.labels, strict=True))
    values = [
        (n, id_, v) for n, its in example.attributes for id_, v in zip(ids, its, strict=True) if v is not None
    ]
    links: list[Link] = [Attribute(f"A{number}", *value) for number, value in enumerate(values, 1)]
    for number, (source, type_, target) in enumerate(example.relations or (), 1):
        links.append(Relation(f"R{number}", type_, ids[source], ids[target]))
    return replace(blank, components=tuple(components), links=tuple(links))

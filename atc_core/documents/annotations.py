"""A text with everything that people or models have said about it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Document, Example, Span

Source = Literal["imported", "suggested", "accepted", "corrected"]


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
        """Whether the label was imported or chosen blind. Only such labels can score a model."""
        return self.label is not None and (self.source == "imported" or self.blind)


@dataclass(frozen=True, slots=True)
class Attribute:
    id: str
    name: str
    target: str
    value: str = ""

    @property
    def references(self) -> tuple[str, ...]:
        return (self.target,)


@dataclass(frozen=True, slots=True)
class Relation:
    id: str
    type: str
    source: str
    target: str

    @property
    def references(self) -> tuple[str, ...]:
        return (self.source, self.target)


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


@dataclass(frozen=True)
class AnnotatedText:
    """A text with its components and links. `standoff` is the .ann file that it came from, if any."""

    name: str
    text: str
    components: tuple[Component, ...] = ()
    links: tuple[Link, ...] = ()
    standoff: str | None = None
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
        return Document(self.text, tuple(component.span for component in self.components))

    def without_suggestions(self) -> AnnotatedText:
        """A copy with people's labels only. A component that a model labelled has no label."""
        base = self.before_suggestions or self
        components = tuple(replace(c, label=None) if c.source == "suggested" else c for c in base.components)
        return replace(self, components=components, links=base.links, before_suggestions=None)

    def as_example(self) -> Example | None:
        """The text as an example to learn from. None unless people have labelled all its components."""
        labels = tuple(c.label for c in self.components if c.label and c.source != "suggested")
        complete = labels and len(labels) == len(self.components)
        return Example(self.name, self.document, labels) if complete else None

"""The things to settle about a document."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

# Models name a component by its Span or its index, drafts by its key, and files by its id.

# A label or a value answers a question by its name. These have none of their own.
NONE, ON = "(none)", "(on)"


class Question[Subject](NamedTuple):
    """A component's label, one of its attributes, or its relation: whichever it has, or that to `target`.

    Votes, suggestions, origins, disputes and rulings are all keyed by it.
    """

    component: Subject
    kind: Literal["label", "attribute", "relation"] = "label"
    attribute: str = ""
    target: Subject | None = None

    @property
    def ends(self) -> tuple[Subject, ...]:
        return (self.component,) if self.target is None else (self.component, self.target)

    @property
    def link_kind(self) -> str:
        """For a question about a link, its kind: the attribute's name, or RELATIONS."""
        return self.attribute

    @property
    def name(self) -> str:
        """The question as text, for edits and stored records. That of a label is just its component."""
        return str(self.component) if self.kind == "label" else f"{self.component} {self.link_kind}"

    def about(self, *ends: Subject) -> Question[Subject]:
        """The same question about other components."""
        return self._replace(component=ends[0], target=None if self.target is None else ends[1])


# All relations are one kind of link, and each attribute is another, which goes by its name.
RELATIONS = ""


def link_question[Subject](component: Subject, kind: str) -> Question[Subject]:
    """What the component has of that kind of link."""
    return Question(component, "relation" if kind == RELATIONS else "attribute", kind)


def link_question_named(name: str) -> Question[str]:
    component, _, kind = name.rpartition(" ")
    return link_question(component, kind)


def relation_answer(type_: str, target: object) -> str:
    return f"{type_} {target}"


def split_answer(answer: str) -> tuple[str, str]:
    """The type and the target of a relation's answer. Any other answer has no target."""
    type_, _, target = answer.partition(" ")
    return type_, target


def retargeted(answer: str, names: Mapping[str, str]) -> str | None:
    """The answer with another name for its target. None if `names` has none for it."""
    type_, target = split_answer(answer)
    if not target:
        return answer
    return relation_answer(type_, names[target]) if target in names else None

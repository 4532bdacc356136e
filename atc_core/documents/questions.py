"""The things to settle about a document."""

from typing import Literal, NamedTuple

# Models name a component by its Span, and drafts by its key.


class Question[Subject](NamedTuple):
    """A component's label, one of its attributes, or its relation to `target`.

    Votes, suggestions, origins, disputes and rulings are all keyed by it.
    """

    component: Subject
    kind: Literal["label", "attribute", "relation"] = "label"
    attribute: str = ""
    target: Subject | None = None

    @property
    def ends(self) -> tuple[Subject, ...]:
        return (self.component,) if self.target is None else (self.component, self.target)

    def about(self, *ends: Subject) -> Question[Subject]:
        """The same question about other components."""
        return self._replace(component=ends[0], target=None if self.target is None else ends[1])

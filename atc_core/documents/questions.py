"""The things to settle about a component besides its label: each attribute, and each relation."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Question:
    """The value of one attribute, or the type of the relation to `target`. Components are named by key."""

    component: str
    attribute: str = ""
    target: str = ""

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.component, self.target) if self.target else (self.component,)

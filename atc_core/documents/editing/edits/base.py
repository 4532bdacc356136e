"""What all edits share."""

from collections.abc import Mapping, Set
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from atc_core.documents import Suggestion
from atc_core.documents.editing.draft import Draft

# The suggestions that the annotator could see, by the name of their question.
OnScreen = Mapping[str, Suggestion]


class BaseEdit(BaseModel):
    model_config = ConfigDict(frozen=True)

    def resolved(self, draft: Draft) -> BaseEdit:
        """The edit as it is stored: with offsets snapped to words, so that replay needs no word rules."""
        return self

    def sparing(self, hidden: Set[str], draft: Draft) -> BaseEdit:
        """The edit, changed so that it neither reveals nor harms hidden labels and lines."""
        return self

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        raise NotImplementedError

    def history(self) -> dict[str, str]:
        """What the edit did to each component, in words, by key."""
        return {}


class Undo(BaseEdit):
    """Takes a decision back, or restores it. It is not applied itself: see `in_force`."""

    kind: Literal["undo", "redo"] = "undo"
    # The id of the decision. In workspaces of format 1 there is none, and it means the latest.
    target: str | None = Field(default=None, max_length=80)

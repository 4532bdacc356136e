"""What all edits share."""

from collections.abc import Mapping, Set
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from atc_core.documents.ballots import Suggestion
from atc_core.documents.editing.draft import Draft

# The suggestions that the annotator could see, by component key.
OnScreen = Mapping[str, Suggestion]


class BaseEdit(BaseModel):
    model_config = ConfigDict(frozen=True)

    def resolved(self, draft: Draft) -> "BaseEdit":
        """What is stored. Offsets are snapped first, so that a later idea of a word moves no saved span."""
        return self

    def sparing(self, hidden: Set[str], draft: Draft) -> "BaseEdit":
        """The edit, made so that it neither reveals nor harms these components' labels and lines."""
        return self

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        raise NotImplementedError

    def history(self) -> dict[str, str]:
        """What it did to each component, by key."""
        return {}


class Undo(BaseEdit):
    """It is never applied: it decides which other edits are."""

    kind: Literal["undo", "redo"] = "undo"
    # The id of the decision. In workspaces of format 1 there is none, and it means the latest.
    target: str | None = Field(default=None, max_length=80)

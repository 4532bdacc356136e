"""What all edits share."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict

from atc_core.documents.ballots import Suggestion
from atc_core.documents.draft import Draft

# The suggestions that the annotator could see, by component key.
OnScreen = Mapping[str, Suggestion]


class BaseEdit(BaseModel):
    model_config = ConfigDict(frozen=True)

    def settled(self, draft: Draft) -> "BaseEdit":
        """What is stored. Offsets are snapped first, so that a later idea of a word moves no saved span."""
        return self

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        raise NotImplementedError

    def history(self) -> dict[str, str]:
        """What it did to each component, by key."""
        return {}


class Undo(BaseEdit):
    """It is never applied: it decides which other edits are."""

    kind: Literal["undo", "redo"] = "undo"

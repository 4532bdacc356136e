"""Each kind of edit, and what it does to a draft. One that does not fit the draft raises AtcError."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from atc_core.documents.ballots import Suggestion
from atc_core.documents.draft import Draft

# The suggestions that the annotator could see, by component key.
OnScreen = Mapping[str, Suggestion]


class _Edit(BaseModel):
    model_config = ConfigDict(frozen=True)


class SetLabel(_Edit):
    kind: Literal["label"] = "label"
    component: str
    label: str

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.decide(self.component, self.label, on_screen.get(self.component))


class AcceptRest(_Edit):
    """It names the labels that were shown, so a model that has changed its mind since cannot alter them."""

    kind: Literal["accept"] = "accept"
    labels: dict[str, str]

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        for key, label in self.labels.items():
            if key in draft.components and key not in draft.decided:
                draft.decide(key, label, on_screen.get(key))
        draft.finished = draft.decided >= draft.components.keys()


class Undo(_Edit):
    kind: Literal["undo", "redo"] = "undo"


Edit = Annotated[SetLabel | AcceptRest | Undo, Field(discriminator="kind")]

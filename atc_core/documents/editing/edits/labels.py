"""Edits of labels, and marks for coming back."""

from typing import Literal

from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.edits.base import BaseEdit, OnScreen


class SetLabel(BaseEdit):
    kind: Literal["label"] = "label"
    component: str
    label: str
    blind: bool = False

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.decide(self.component, self.label, on_screen.get(self.component), self.blind)

    def history(self) -> dict[str, str]:
        return {self.component: f"Labelled {self.label}{', blind' * self.blind}"}


class Flag(BaseEdit):
    kind: Literal["flag"] = "flag"
    component: str
    on: bool

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.component(self.component)
        (draft.flagged.add if self.on else draft.flagged.discard)(self.component)

    def history(self) -> dict[str, str]:
        return {self.component: "Flagged" if self.on else "Flag removed"}


class Skip(BaseEdit):
    """Moves the document to the end of the queue, until the next label is chosen in it."""

    kind: Literal["skip"] = "skip"

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.skipped = True

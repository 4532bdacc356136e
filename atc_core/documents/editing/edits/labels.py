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


class AcceptRest(BaseEdit):
    """Accepts the labels that were shown. It names them, so a later refit cannot change them."""

    kind: Literal["accept"] = "accept"
    labels: dict[str, str]
    # In the adjudicated version: on how many annotators' versions the manager settled it.
    versions: int | None = None

    def resolved(self, draft: Draft) -> BaseEdit:
        return self.model_copy(update={"versions": draft.versions})

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        for key, label in self.labels.items():
            if key in draft.components and not draft.is_decided(key):
                draft.decide(key, label, on_screen.get(key))
        draft.accept(self.versions)

    def history(self) -> dict[str, str]:
        return {key: f"Accepted {label} with the rest" for key, label in self.labels.items()}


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

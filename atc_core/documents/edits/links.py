"""Edits of stances, relations and notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import regex
from pydantic import Field

from atc_core.documents.annotations import Attribute, Link, Note, Relation
from atc_core.documents.document import one_line
from atc_core.documents.draft import Draft
from atc_core.documents.edits.base import BaseEdit, OnScreen
from atc_core.documents.links import broken_rule
from atc_core.errors import AtcError

MAX_NOTE_LENGTH = 2000


def _confirm(draft: Draft, key: str, on_screen: OnScreen) -> None:
    """The rules go by labels, so linking a component confirms the label that it shows."""
    if key not in draft.decided:
        if not (label := draft.offered(key, on_screen.get(key))):
            raise AtcError("Choose a label for that component first.")
        draft.decide(key, label, on_screen.get(key))


def _put(draft: Draft, earlier: Sequence[Link], link: Link | None, prefix: str) -> None:
    """In place of the first earlier line, whose id it keeps. No link removes that line."""
    if link is None:
        listed = len(draft.dropped)
        draft.drop(earlier[:1])
        # The annotator asked for this one to go. Only what went with it needs telling.
        draft.dropped[listed:] = [gone for gone in draft.dropped[listed:] if gone not in earlier]
        return
    labels = {component.id: component.label for component in draft.components.values()}
    if rule := broken_rule(link, labels, draft.scheme):
        raise AtcError(f"{rule}.")
    if earlier:
        draft.links[draft.links.index(earlier[0])] = replace(link, id=earlier[0].id)
    else:
        draft.links.append(replace(link, id=draft.new_id(prefix)))


class SetAttribute(BaseEdit):
    """No value removes it. An attribute that is only on or off has the empty value."""

    kind: Literal["attribute"] = "attribute"
    component: str
    name: str
    value: str | None

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        target, link = draft.component(self.component).id, None
        if self.value is not None:
            rule = draft.scheme.attribute(self.name)
            if not rule or self.value not in (rule.values or ("",)):
                raise AtcError(f"This project has no “{self.name} {self.value}”.")
            _confirm(draft, self.component, on_screen)
            link = Attribute("", self.name, target, self.value)
        earlier = [
            a for a in draft.links if isinstance(a, Attribute) and (a.name, a.target) == (self.name, target)
        ]
        _put(draft, earlier, link, "A")

    def history(self) -> dict[str, str]:
        return {self.component: f"{self.name} {'removed' if self.value is None else self.value}"}


class Relate(BaseEdit):
    """No type removes the relation."""

    kind: Literal["relation"] = "relation"
    component: str
    target: str
    type: str | None

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        ends, link = (draft.component(self.component).id, draft.component(self.target).id), None
        if self.type:
            if not draft.scheme.relation(self.type):
                raise AtcError(f"This project has no relation “{self.type}”.")
            if self.component == self.target:
                raise AtcError("A relation needs two components.")
            _confirm(draft, self.component, on_screen)
            _confirm(draft, self.target, on_screen)
            link = Relation("", self.type, *ends)
        _put(draft, [r for r in draft.links if isinstance(r, Relation) and r.references == ends], link, "R")

    def history(self) -> dict[str, str]:
        return {self.component: f"Linked: {self.type}" if self.type else "Relation removed"}


class SetNote(BaseEdit):
    kind: Literal["note"] = "note"
    component: str
    text: str = Field(max_length=MAX_NOTE_LENGTH)

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        target = draft.component(self.component).id
        # A brat note is one line of text.
        text = one_line(regex.sub(r"\p{Cc}", " ", self.text))
        earlier = [note for note in draft.links if isinstance(note, Note) and note.target == target]
        draft.proposed.discard(self.component)
        _put(draft, earlier, Note("", target, text) if text else None, "#")

    def history(self) -> dict[str, str]:
        return {self.component: f"Note: {self.text}" if self.text.strip() else "Note removed"}


class Mend(BaseEdit):
    """Removes the lines that break the scheme's rules."""

    kind: Literal["mend"] = "mend"

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.drop(draft.conflicts())

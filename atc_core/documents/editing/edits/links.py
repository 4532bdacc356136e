"""Edits of stances, relations and notes."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Literal

import regex
from pydantic import Field

from atc_core.documents import Question
from atc_core.documents.annotations import Attribute, Link, Note, Relation
from atc_core.documents.editing.draft import NEEDS_A_LABEL, Draft
from atc_core.documents.editing.edits.base import BaseEdit, OnScreen
from atc_core.documents.links import broken_rule
from atc_core.support import AtcError, one_line

MAX_NOTE_LENGTH = 2000


def _put(draft: Draft, earlier: Sequence[Link], link: Link | None, prefix: str) -> None:
    """Adds `link`, or puts it in place of the first earlier line. None removes that line."""
    if link is None:
        listed = len(draft.dropped)
        draft.drop(earlier[:1])
        # The annotator asked for this one to go. Only what went with it needs telling.
        draft.dropped[listed:] = [gone for gone in draft.dropped[listed:] if gone not in earlier]
        return
    labels = {component.id: component.label for component in draft.components.values()}
    if not draft.replaying and (rule := broken_rule(link, labels, draft.scheme)):
        raise AtcError(f"{rule}.")
    if earlier:
        draft.links[draft.links.index(earlier[0])] = replace(link, id=earlier[0].id)
    else:
        draft.links.append(replace(link, id=draft.new_id(prefix)))


class SetAttribute(BaseEdit):
    """Sets an attribute, or with None removes it. One that is only on or off has the value ""."""

    kind: Literal["attribute"] = "attribute"
    component: str
    name: str
    value: str | None

    def sparing(self, hidden: Set[str], draft: Draft) -> BaseEdit:
        if self.component in hidden:
            raise AtcError(NEEDS_A_LABEL)
        return self

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        target, link = draft.component(self.component).id, None
        question = Question(self.component, "attribute", self.name)
        if self.value is not None:
            rule = draft.scheme.attribute(self.name)
            in_scheme = rule and self.value in (rule.values or ("",))
            if not (in_scheme or draft.replaying or draft.is_disputed(question, self.value)):
                raise AtcError(f"This project has no “{self.name} {self.value}”.")
            draft.confirm(self.component, on_screen.get(self.component))
            link = Attribute("", self.name, target, self.value)
        earlier = [
            a for a in draft.links if isinstance(a, Attribute) and (a.name, a.target) == (self.name, target)
        ]
        _put(draft, earlier, link, "A")
        draft.answer(question)

    def history(self) -> dict[str, str]:
        return {self.component: f"{self.name} {'removed' if self.value is None else self.value}"}


class Relate(BaseEdit):
    """Sets the relation between two components, or with None as the type removes it."""

    kind: Literal["relation"] = "relation"
    component: str
    target: str
    type: str | None
    # In the adjudicated version: the disputed targets that this one was chosen over.
    instead_of: tuple[str, ...] = ()

    def sparing(self, hidden: Set[str], draft: Draft) -> BaseEdit:
        if self.component in hidden or self.target in hidden:
            raise AtcError("Choose a label for both components first.")
        return self

    def resolved(self, draft: Draft) -> BaseEdit:
        rivals = draft.rivals(Question(self.component, "relation", target=self.target)) if self.type else []
        return self.model_copy(update={"instead_of": tuple(rival.target for rival in rivals)})

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        ends, link = (draft.component(self.component).id, draft.component(self.target).id), None
        question = Question(self.component, "relation", target=self.target)
        if self.type:
            in_scheme = draft.scheme.relation(self.type)
            if not (in_scheme or draft.replaying or draft.is_disputed(question, self.type)):
                raise AtcError(f"This project has no relation “{self.type}”.")
            if self.component == self.target:
                raise AtcError("A relation needs two components.")
            for key in question.ends:
                draft.confirm(key, on_screen.get(key))
            link = Relation("", self.type, *ends)
        _put(draft, [r for r in draft.links if isinstance(r, Relation) and r.references == ends], link, "R")
        draft.answer(question)
        for target in draft.components.keys() & self.instead_of:
            Relate(component=self.component, target=target, type=None).apply(draft, {})

    def history(self) -> dict[str, str]:
        return {self.component: f"Linked: {self.type}" if self.type else "Relation removed"}


class SetNote(BaseEdit):
    kind: Literal["note"] = "note"
    component: str
    text: str = Field(max_length=MAX_NOTE_LENGTH)
    # It leaves the notes that came with the file as they are.
    own: bool = False

    def sparing(self, hidden: Set[str], draft: Draft) -> BaseEdit:
        target = draft.component(self.component).id
        has_own = any(draft.is_own_note(link) and link.references == (target,) for link in draft.links)
        return self.model_copy(update={"own": has_own or self.component in hidden})

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        target = draft.component(self.component).id
        # A brat note is one line of text.
        text = one_line(regex.sub(r"\p{Cc}", " ", self.text))
        earlier = [note for note in draft.links if isinstance(note, Note) and note.target == target]
        earlier = [note for note in earlier if draft.is_own_note(note) or not self.own]
        draft.proposed.discard(self.component)
        _put(draft, earlier, Note("", target, text) if text else None, "#")

    def history(self) -> dict[str, str]:
        return {self.component: f"Note: {self.text}" if self.text.strip() else "Note removed"}


class Mend(BaseEdit):
    """Removes the lines that break the scheme's rules."""

    kind: Literal["mend"] = "mend"
    # The components whose lines were hidden, and so were not listed.
    spared: tuple[str, ...] = ()

    def sparing(self, hidden: Set[str], draft: Draft) -> BaseEdit:
        return self.model_copy(update={"spared": tuple(sorted(hidden))})

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        spared = {draft.components[key].id for key in self.spared if key in draft.components}
        draft.drop([link for link in draft.conflicts() if spared.isdisjoint(link.references)])

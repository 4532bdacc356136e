"""Edits of stances, relations and notes."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Literal

import regex
from pydantic import Field

from atc_core.documents import LabelScheme, Question
from atc_core.documents.annotations import ArgumentLink, Attribute, Link, Note, Origin, Relation
from atc_core.documents.editing.draft import NEEDS_A_LABEL, Draft
from atc_core.documents.editing.edits.base import BaseEdit, OnScreen
from atc_core.documents.editing.showing import answered_by_file, lines_answering
from atc_core.documents.links import broken_rule
from atc_core.documents.questions import NONE, ON, RELATIONS, link_question, relation_answer
from atc_core.support import AtcError, one_line

MAX_NOTE_LENGTH = 2000


def is_offered(link: ArgumentLink, scheme: LabelScheme) -> bool:
    """Whether the scheme has this value, or this type between two components."""
    if isinstance(link, Relation):
        return bool(scheme.relation(link.type)) and link.target not in ("", link.source)
    rule = scheme.attribute(link.name)
    return bool(rule and link.value in (rule.values or ("",)))


def discard(draft: Draft, links: Sequence[Link]) -> None:
    """Removes lines that the annotator asked to go. Only what goes with them needs telling."""
    listed = len(draft.dropped)
    draft.drop(links)
    draft.dropped[listed:] = [gone for gone in draft.dropped[listed:] if gone not in links]


def _put(draft: Draft, earlier: Sequence[Link], link: Link | None, prefix: str) -> None:
    """Adds `link`, or puts it in place of the first earlier line. None removes that line."""
    if link is None:
        discard(draft, earlier[:1])
        return
    labels = {component.id: component.label for component in draft.components.values()}
    if not draft.replaying and (rule := broken_rule(link, labels, draft.scheme)):
        raise AtcError(f"{rule}.")
    if earlier:
        draft.links[draft.links.index(earlier[0])] = replace(link, id=earlier[0].id)
    else:
        draft.links.append(replace(link, id=draft.new_id(prefix)))


def _origin(draft: Draft, question: Question[str], answer: str, on_screen: OnScreen, blind: bool) -> Origin:
    """How the edit under way answers: “accepted” if the file or the model had offered just that."""
    lines, shown = draft.lines(), on_screen.get(question.name)
    if question in answered_by_file(draft, lines):
        offered = list(lines.get(question, [NONE]))
    else:
        offered = [shown.label] if shown else []
    return Origin("accepted" if answer in offered and not blind else "corrected", shown, blind, draft.step)


class SetAttribute(BaseEdit):
    """Sets an attribute, or with None removes it. One that is only on or off has the value ""."""

    kind: Literal["attribute"] = "attribute"
    component: str
    name: str
    value: str | None
    blind: bool = False

    def sparing(self, hidden: Set[str], draft: Draft) -> BaseEdit:
        if self.component in hidden:
            raise AtcError(NEEDS_A_LABEL)
        return self

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        target, link = draft.component(self.component).id, None
        question = Question(self.component, "attribute", self.name)
        origin = _origin(
            draft, question, NONE if self.value is None else self.value or ON, on_screen, self.blind
        )
        if self.value is not None:
            link = Attribute("", self.name, target, self.value, origin)
            if not (
                is_offered(link, draft.scheme) or draft.replaying or draft.is_disputed(question, self.value)
            ):
                raise AtcError(f"This project has no “{self.name} {self.value}”.")
            draft.confirm(self.component, on_screen.get(self.component))
        earlier = [
            a for a in draft.links if isinstance(a, Attribute) and (a.name, a.target) == (self.name, target)
        ]
        _put(draft, earlier, link, "A")
        draft.origins[question] = origin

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
    # It replaces the component's other relations, as when a link is redirected.
    alone: bool = False
    blind: bool = False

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
        whole = link_question(self.component, RELATIONS)
        answer = relation_answer(self.type, self.target) if self.type else NONE
        origin = _origin(draft, whole, answer, on_screen, self.blind)
        if self.type:
            in_scheme = draft.scheme.relation(self.type)
            if not (in_scheme or draft.replaying or draft.is_disputed(question, self.type)):
                raise AtcError(f"This project has no relation “{self.type}”.")
            if self.component == self.target:
                raise AtcError("A relation needs two components.")
            for key in question.ends:
                draft.confirm(key, on_screen.get(key))
            link = Relation("", self.type, *ends, origin)
        _put(draft, [r for r in draft.links if isinstance(r, Relation) and r.references == ends], link, "R")
        if self.alone:
            others = lines_answering(draft, whole)
            discard(draft, [other for other in others if not link or other.references != ends])
        draft.answer(question)
        for target in draft.components.keys() & self.instead_of:
            Relate(component=self.component, target=target, type=None).apply(draft, {})
        draft.origins[whole] = origin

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

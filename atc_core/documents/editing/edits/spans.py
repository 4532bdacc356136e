"""Edits of spans. Their edges snap to words, unless they are placed exactly."""

from dataclasses import replace
from typing import Literal

from pydantic import Field, NonNegativeInt

from atc_core.documents import Range, Span
from atc_core.documents.annotations import ArgumentLink, Attribute, Link, Note, Relation
from atc_core.documents.editing.draft import Draft, proposal_key
from atc_core.documents.editing.edits.base import BaseEdit, OnScreen
from atc_core.documents.text.words import clipped, span_over, words_touching
from atc_core.support import AtcError

Fragments = tuple[tuple[NonNegativeInt, NonNegativeInt], ...]

# How far to look for the next word, past spaces and blank lines.
_REACH = 200
_JOINING_MARKS = ",;:.–—-，；：。、"


def _span(text: str, ranges: list[Range]) -> Span:
    if span := span_over(text, ranges):
        return span
    raise AtcError("A component needs at least one word.")


def _snapped(text: str, fragments: Fragments, exact: bool) -> Fragments:
    if exact:
        return _span(text, [(start, min(end, len(text))) for start, end in fragments]).fragments
    touched = (words_touching(text, start, end) for start, end in fragments)
    return _span(text, [(words[0][0], words[-1][1]) for words in touched if words]).fragments


class SpanEdit(BaseEdit):
    """An edit after which the model redoes its proposed spans. The outcome is stored with it, for replay."""

    withdrawn: tuple[str, ...] = ()
    proposed: tuple[Fragments, ...] = ()

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        self.change(draft, on_screen)
        for key in self.withdrawn:
            if key in draft.proposed:
                draft.withdraw(key)
        for span in map(Span, self.proposed):
            if not (span.fragments and all(start < end <= len(draft.text) for start, end in span.fragments)):
                continue
            taken = any(span.overlaps(component.span) for component in draft.components.values())
            if not taken and proposal_key(span) not in draft.components:
                draft.propose(span)

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        raise NotImplementedError


class Add(SpanEdit):
    """Adds a component, in place of any proposed span that it overlaps."""

    kind: Literal["add"] = "add"
    component: str = Field(max_length=80)
    fragments: Fragments
    label: str | None = None
    blind: bool = False
    exact: bool = False

    def resolved(self, draft: Draft) -> BaseEdit:
        fragments = _snapped(draft.text, self.fragments, self.exact)
        if any(c.span.fragments == fragments for k, c in draft.components.items() if k not in draft.proposed):
            raise AtcError("Those words are a component already.")
        return self.model_copy(update={"fragments": fragments})

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        span = Span(self.fragments)
        draft.displace_proposals(span)
        draft.add(self.component, span)
        if self.label:
            draft.decide(self.component, self.label, None, self.blind)

    def history(self) -> dict[str, str]:
        return {self.component: f"Added as {self.label}{', blind' * self.blind}" if self.label else "Added"}


class Resize(SpanEdit):
    kind: Literal["resize"] = "resize"
    component: str
    fragments: Fragments
    exact: bool = False

    def resolved(self, draft: Draft) -> BaseEdit:
        return self.model_copy(update={"fragments": _snapped(draft.text, self.fragments, self.exact)})

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.reshape(self.component, Span(self.fragments), on_screen.get(self.component))
        draft.displace_proposals(Span(self.fragments))

    def history(self) -> dict[str, str]:
        return {self.component: "Edge moved"}


class Nudge(SpanEdit):
    """Moves one edge by a word. It is stored as the Resize that it comes to."""

    kind: Literal["nudge"] = "nudge"
    component: str
    edge: Literal["start", "end"]
    step: Literal[-1, 1]

    def resolved(self, draft: Draft) -> BaseEdit:
        span = draft.component(self.component).span
        words = words_touching(draft.text, max(0, span.start - _REACH), span.end + _REACH)
        edges = {"start": span.start, "end": span.end}
        stops = [start if self.edge == "start" else end for start, end in words]
        onward = [stop for stop in stops[:: self.step] if (stop - edges[self.edge]) * self.step > 0]
        if not onward:
            raise AtcError("There is no further word in that direction.")
        moved = _span(draft.text, clipped(span, **edges | {self.edge: onward[0]}))
        redo = self.model_dump(include={"withdrawn", "proposed"})
        return Resize(component=self.component, fragments=moved.fragments, **redo)


class Split(SpanEdit):
    """The part from the word at `at` becomes a new component. Stances and relations stay with the first."""

    kind: Literal["split"] = "split"
    component: str
    second: str = Field(max_length=80)
    at: NonNegativeInt
    parts: tuple[Fragments, Fragments] = ((), ())

    def resolved(self, draft: Draft) -> BaseEdit:
        text, span = draft.text, draft.component(self.component).span
        words = [w for w in words_touching(text, *span.extent) if text[w[0] : w[1]] not in _JOINING_MARKS]
        before, after = [w for w in words if w[1] <= self.at], [w for w in words if w[1] > self.at]
        if not (before and after):
            raise AtcError("To split a component, select the word inside it where its second part begins.")
        extents = (span.start, before[-1][1]), (after[0][0], span.end)
        parts = tuple(_span(text, clipped(span, *extent)).fragments for extent in extents)
        return self.model_copy(update={"parts": parts})

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.reshape(self.component, Span(self.parts[0]), on_screen.get(self.component))
        draft.add(self.second, Span(self.parts[1]))

    def history(self) -> dict[str, str]:
        return {self.component: "Split", self.second: "Split off"}


class Merge(SpanEdit):
    """`component` keeps its label, and takes over the other's words and lines, and the words between."""

    kind: Literal["merge"] = "merge"
    component: str
    other: str

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        kept, other = draft.component(self.component), draft.component(self.other)
        if kept is other:
            raise AtcError("A component cannot be merged with itself.")
        gap = min(kept.span.end, other.span.end), max(kept.span.start, other.span.start)
        span = _span(draft.text, [*kept.span.fragments, *other.span.fragments, gap])
        draft.reshape(self.component, span, on_screen.get(self.component))
        known = set(map(_meaning, draft.links))
        for index, link in enumerate(draft.links):
            moved = _redirected(link, other.id, kept.id)
            if _meaning(moved) not in known and len(set(moved.references)) == len(moved.references):
                known.add(_meaning(moved))
                draft.links[index] = moved
                if isinstance(moved, ArgumentLink) and moved.origin.step and moved.references[0] == kept.id:
                    draft.origins.setdefault(moved.question.about(self.component), moved.origin)
        draft.absorb(self.component, self.other)
        draft.remove(self.other)

    def history(self) -> dict[str, str]:
        return {self.component: "Merged with another"}


def _redirected(link: Link, old: str, new: str) -> Link:
    if isinstance(link, Relation) and link.source == old:
        return replace(link, source=new)
    if isinstance(link, Attribute | Relation | Note) and link.target == old:
        return replace(link, target=new)
    return link


def _meaning(link: Link) -> object:
    """What a component may have only one of: an attribute's name, or a relation's target."""
    if isinstance(link, Attribute):
        return link.name, link.target
    return link.references if isinstance(link, Relation) else link


class Delete(SpanEdit):
    kind: Literal["delete"] = "delete"
    component: str

    def change(self, draft: Draft, on_screen: OnScreen) -> None:
        draft.rejected.append(draft.component(self.component).span)
        draft.remove(self.component)

    def history(self) -> dict[str, str]:
        return {self.component: "Deleted"}

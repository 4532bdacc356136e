"""A document as one annotator's decisions have left it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from atc_core.documents import AnnotatedText, Component, Document, LabelScheme, Question, Span
from atc_core.documents.annotations import Link, Note, Source
from atc_core.documents.ballots import Suggestion, Suggestions
from atc_core.documents.links import breaking_rules, with_dependents
from atc_core.support import AtcError

NEEDS_A_LABEL = "Choose a label for that component first."


@dataclass(frozen=True, slots=True)
class Origin:
    """How a question came to be answered. `step` counts the edits up to that one; agreed answers have 0."""

    source: Source
    suggestion: Suggestion | None = None
    blind: bool = False
    step: int = 0


class Draft:
    """A document being edited. A component's key is its imported id, or a name from the browser."""

    def __init__(
        self, imported: AnnotatedText, scheme: LabelScheme, afresh: bool, proposed: Sequence[Span] = ()
    ) -> None:
        self.imported = imported
        self.scheme = scheme
        self.afresh = afresh
        self.components = {component.id: component for component in imported.components}
        self.links = list(imported.links)
        self.imported_labels = {component.id: component.label for component in imported.components}
        self._imported_link_ids = {link.id for link in imported.links}
        # The questions that a person has answered.
        self.origins: dict[Question[str], Origin] = {}
        self.step = 0
        self.flagged: set[str] = set()
        # Lines that went because what they refer to did, or because they broke a rule.
        self.dropped: list[Link] = []
        # How many of them had gone before the latest decision.
        self.dropped_earlier = 0
        # The ids of components that were removed before anybody had labelled them.
        self.removed_undecided: set[str] = set()
        # The stored decisions that no longer fit: by id, what each did and why it cannot now.
        self.unapplied: dict[str, str] = {}
        # A stored link stands even if a label has changed under it; only a new one is checked.
        self.replaying = False
        self.accepted = False
        self.skipped = False
        self._last_numbers: dict[str, int] = {}
        # Spans that a model found and that nobody has confirmed.
        self.proposed: set[str] = set()
        for span in proposed:
            self.proposed.add(key := f"S{span.start}-{span.end}")
            self.add(key, span)

    @property
    def text(self) -> str:
        return self.imported.text

    @property
    def decided(self) -> set[str]:
        """The keys of the components that a person has labelled."""
        return {question.component for question in self.origins if question.kind == "label"}

    def is_decided(self, key: str) -> bool:
        return Question(key) in self.origins

    @property
    def finished(self) -> bool:
        return self.accepted and not self.open_questions

    @property
    def open_questions(self) -> int:
        return len(self.components.keys() - self.decided)

    @property
    def keys_by_id(self) -> dict[str, str]:
        return {component.id: key for key, component in self.components.items()}

    def component(self, key: str) -> Component:
        if key not in self.components:
            raise AtcError("That component is no longer there.")
        return self.components[key]

    def new_id(self, prefix: str) -> str:
        """An id that the imported file never had, so that no kept line changes its meaning."""
        if prefix not in self._last_numbers:
            ids = (item.id for item in (*self.imported.components, *self.imported.links))
            numbers = (found[1] for id_ in ids if (found := re.fullmatch(rf"{prefix}([0-9]{{1,99}})", id_)))
            self._last_numbers[prefix] = max(map(int, numbers), default=0)
        self._last_numbers[prefix] += 1
        return f"{prefix}{self._last_numbers[prefix]}"

    def is_own_note(self, link: Link) -> bool:
        return isinstance(link, Note) and link.id not in self._imported_link_ids

    def add(self, key: str, span: Span) -> None:
        if key in self.components:
            raise AtcError("That component is already there.")
        self.components[key] = Component(self.new_id("T"), span, None, "suggested")

    def reshape(self, key: str, span: Span, on_screen: Suggestion | None) -> None:
        """Moves a component's edges. Its suggestion stays until the model has voted on the new span."""
        component = self.component(key)
        self.components[key] = replace(component, span=span, suggestion=component.suggestion or on_screen)
        if (origin := self.origins.get(Question(key))) and not origin.suggestion:
            self.origins[Question(key)] = replace(origin, suggestion=on_screen)
        self.proposed.discard(key)

    def remove(self, key: str) -> None:
        removed = self.component(key).id
        self.drop([link for link in self.links if removed in link.references])
        del self.components[key]
        if not self.origins.pop(Question(key), None):
            self.removed_undecided.add(removed)
        self.flagged.discard(key)
        self.proposed.discard(key)

    def drop(self, links: Collection[Link]) -> None:
        """Removes these links, and every line that refers to them."""
        gone = with_dependents(links, self.links)
        self.dropped += [link for link in self.links if link in gone]
        self.links = [link for link in self.links if link not in gone]

    def decide(self, key: str, label: str, on_screen: Suggestion | None, blind: bool = False) -> None:
        component = self.component(key)
        if label not in self.scheme.names:
            raise AtcError(f"“{label}” is not a label of this project.")
        # Confirming a blind choice once the suggestion shows changes nothing about how it was made.
        earlier = self.origins.get(Question(key))
        if earlier and earlier.blind and component.label == label:
            self.origins[Question(key)] = replace(earlier, step=self.step)
        else:
            self.answer(Question(key), not blind and label == self.offered(key, on_screen), on_screen, blind)
        self.components[key] = replace(component, label=label)
        self.proposed.discard(key)
        self.skipped = False

    def answer(
        self,
        question: Question[str],
        accepted: bool = False,
        shown: Suggestion | None = None,
        blind: bool = False,
    ) -> None:
        """Records that the edit under way answers the question."""
        self.origins[question] = Origin("accepted" if accepted else "corrected", shown, blind, self.step)

    def confirm(self, key: str, on_screen: Suggestion | None) -> None:
        """Accepts the label that an undecided component shows. The rules for links need one."""
        if not self.is_decided(key):
            if not (label := self.offered(key, on_screen)):
                raise AtcError(NEEDS_A_LABEL)
            self.decide(key, label, on_screen)

    def accept(self, versions: int | None) -> None:
        """Finishes the document if nothing is open. `versions` is the value of `self.versions` back then."""
        self.accepted = not self.open_questions
        self.skipped = False

    def begin_edit(self) -> None:
        self.dropped_earlier = len(self.dropped)
        self.step += 1

    # The next five matter only in the adjudicated version, which overrides them.

    @property
    def versions(self) -> int | None:
        """How many annotators' versions it is made of."""
        return None

    def is_disputed(self, question: Question[str], value: str) -> bool:
        return False

    def rivals(self, question: Question[str]) -> list[Question[str]]:
        return []

    def absorb(self, kept: str, other: str) -> None:
        """Notes that `other` is about to be merged into `kept`."""

    def conclude(self) -> None:
        """Called after the last stored decision."""

    def offered(self, key: str, suggestion: Suggestion | None) -> str | None:
        """The label that a component shows until it is decided."""
        return self._label_to_check(key) or (suggestion.label if suggestion else None)

    def _label_to_check(self, key: str) -> str | None:
        return None if self.afresh else self.imported_labels.get(key)

    def conflicts(self) -> list[Link]:
        """Lines that break one of the scheme's rules, and did not when they were imported."""
        labels = {component.id: component.label for component in self.components.values()}
        broken = breaking_rules(self.links, labels, self.scheme)
        inherited = broken and breaking_rules(self.imported.links, self.imported_labels, self.scheme)
        return [link for link in broken if link not in inherited]

    def _with_origin(self, key: str) -> Component:
        component, origin = self.components[key], self.origins.get(Question(key))
        if not origin:
            return component
        return Component(
            component.id, component.span, component.label, origin.source, origin.suggestion, origin.blind
        )

    def shown(self, suggestions: Suggestions) -> list[Component]:
        """The components in text order, each with the label that Enter would confirm and its suggestion."""
        shown = []
        for key in self.components:
            component = self._with_origin(key)
            suggestion = suggestions.get(Question(component.span), component.suggestion)
            if not (self.is_decided(key) or self._label_to_check(key)):
                component = replace(
                    component, label=suggestion.label if suggestion else None, source="suggested"
                )
            shown.append(replace(component, suggestion=suggestion))
        return sorted(shown, key=lambda component: component.span.extent)

    @property
    def document(self) -> Document:
        """The text and spans that a model votes on, proposed spans included."""
        spans = (component.span for component in self.components.values())
        return Document(self.text, tuple(sorted(spans, key=lambda span: span.extent)))

    def as_decided(self) -> AnnotatedText:
        """The text with no suggestion in it. An undecided component keeps its imported label."""
        # An imported file may itself hold a model's labels.
        confirmed = (self._with_origin(key) for key in self.components if key not in self.proposed)
        components = tuple(replace(c, label=None) if c.source == "suggested" else c for c in confirmed)
        return replace(self.imported, components=components, links=tuple(self.links))

    def with_suggestions(self, suggestions: Suggestions) -> AnnotatedText:
        """The text as on screen. A decided component carries the suggestion that the annotator saw."""
        components, keys = [], self.keys_by_id
        for shown in self.shown(suggestions):
            own = self._with_origin(keys[shown.id])
            if self.is_decided(keys[shown.id]) or not shown.label:
                shown = own
            components.append(replace(shown, suggestion=shown.suggestion or own.suggestion))
        decided = self.as_decided()
        return replace(decided, components=tuple(components), before_suggestions=decided)

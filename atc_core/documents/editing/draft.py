"""A document as one annotator's decisions have left it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from atc_core.documents.annotations import AnnotatedText, Component, Link, Note, Source
from atc_core.documents.ballots import Suggestion
from atc_core.documents.document import Document, Span
from atc_core.documents.links import breaking_rules, with_dependents
from atc_core.documents.questions import Question
from atc_core.documents.scheme import LabelScheme
from atc_core.support.errors import AtcError

NEEDS_A_LABEL = "Choose a label for that component first."


class Draft:
    """Components are held by key. An imported one's key is its brat id; the browser names those it adds."""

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
        self.decided: set[str] = set()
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
        """Never one that the imported file had, so that no kept line can come to mean something else."""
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
        """The suggestion stays until the model has voted on the new span."""
        component = self.component(key)
        self.components[key] = replace(component, span=span, suggestion=component.suggestion or on_screen)
        self.proposed.discard(key)

    def remove(self, key: str) -> None:
        removed = self.component(key).id
        self.drop([link for link in self.links if removed in link.references])
        del self.components[key]
        if key not in self.decided:
            self.removed_undecided.add(removed)
        for keys in (self.decided, self.flagged, self.proposed):
            keys.discard(key)

    def drop(self, links: Collection[Link]) -> None:
        """With every line that refers to them, so that no reference dangles."""
        gone = with_dependents(links, self.links)
        self.dropped += [link for link in self.links if link in gone]
        self.links = [link for link in self.links if link not in gone]

    def decide(self, key: str, label: str, on_screen: Suggestion | None, blind: bool = False) -> None:
        component = self.component(key)
        if label not in self.scheme.names:
            raise AtcError(f"“{label}” is not a label of this project.")
        # Confirming a blind choice once the suggestion shows changes nothing about how it was made.
        if not (key in self.decided and component.blind and component.label == label):
            accepted = not blind and label == self.offered(key, on_screen)
            source: Source = "accepted" if accepted else "corrected"
            self.components[key] = replace(
                component, label=label, source=source, suggestion=on_screen, blind=blind
            )
        self.decided.add(key)
        self.proposed.discard(key)
        self.skipped = False

    def confirm(self, key: str, on_screen: Suggestion | None) -> None:
        """The rules go by labels, so linking a component confirms the label that it shows."""
        if key not in self.decided:
            if not (label := self.offered(key, on_screen)):
                raise AtcError(NEEDS_A_LABEL)
            self.decide(key, label, on_screen)

    def accept(self, versions: int | None) -> None:
        """Finishes the document if nothing is open. `versions` is the value of `self.versions` back then."""
        self.accepted = not self.open_questions
        self.skipped = False

    def begin_edit(self) -> None:
        self.dropped_earlier = len(self.dropped)

    # The next six matter only in the adjudicated version, which overrides them.

    @property
    def versions(self) -> int | None:
        """How many annotators' versions it is made of."""
        return None

    def answer(self, question: Question) -> None:
        """Notes that an edit has set or removed this link."""

    def is_disputed(self, question: Question, value: str) -> bool:
        return False

    def rivals(self, question: Question) -> list[Question]:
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

    def shown(self, suggestions: Mapping[Span, Suggestion]) -> list[Component]:
        """In text order, each with the label that Enter would confirm and the model's latest suggestion."""
        shown = []
        for key, component in self.components.items():
            suggestion = suggestions.get(component.span, component.suggestion)
            if key not in self.decided and not self._label_to_check(key):
                label = suggestion.label if suggestion else None
                component = replace(component, label=label, source="suggested")
            shown.append(replace(component, suggestion=suggestion))
        return sorted(shown, key=lambda component: component.span.extent)

    @property
    def document(self) -> Document:
        """What a model votes on: proposed spans too."""
        spans = (component.span for component in self.components.values())
        return Document(self.text, tuple(sorted(spans, key=lambda span: span.extent)))

    def as_decided(self) -> AnnotatedText:
        """With no suggested span or label in it: an undecided component keeps its imported label."""
        # An imported file may itself hold a model's labels.
        components = tuple(
            replace(component, label=None) if component.source == "suggested" else component
            for key, component in self.components.items()
            if key not in self.proposed
        )
        return replace(self.imported, components=components, links=tuple(self.links))

    def with_suggestions(self, suggestions: Mapping[Span, Suggestion]) -> AnnotatedText:
        """As on screen. A decided component carries the suggestion that the annotator saw."""
        components, keys = [], self.keys_by_id
        for shown in self.shown(suggestions):
            own = self.components[keys[shown.id]]
            if keys[shown.id] in self.decided or not shown.label:
                shown = own
            components.append(replace(shown, suggestion=shown.suggestion or own.suggestion))
        decided = self.as_decided()
        return replace(decided, components=tuple(components), before_suggestions=decided)

"""A document as one annotator's decisions have left it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from atc_core.documents import AnnotatedText, Component, Document, LabelScheme, Question, Span
from atc_core.documents.annotations import (
    WHOLE,
    Absence,
    ArgumentLink,
    Link,
    Note,
    Origin,
    with_dependents,
    without_suggested,
)
from atc_core.documents.ballots import Suggestion, Suggestions
from atc_core.documents.links import breaking_rules
from atc_core.documents.questions import link_question, retargeted
from atc_core.support import AtcError

NEEDS_A_LABEL = "Choose a label for that component first."

# By question and then by answer, both of which name components by their keys: the line that gives it.
Lines = dict[Question[str], dict[str, ArgumentLink]]


def proposal_key(span: Span) -> str:
    return f"S{span.start}-{span.end}"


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
        self.blocks = imported.blocks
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
        # The kinds of link that were confirmed when it was accepted.
        self.confirmed_kinds: Sequence[str] = ()
        self.skipped = False
        self._last_numbers: dict[str, int] = {}
        # Spans that a model found and that nobody has confirmed.
        self.proposed: set[str] = set()
        # Those that the model took back after a correction, and the spans that a person deleted.
        self._withdrawn: dict[str, Span] = {}
        self.rejected: list[Span] = []
        for span in proposed:
            self.propose(span)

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
        open_links = (asked for kind in self.confirmed_kinds for asked in self._asked(kind))
        return len(self.components.keys() - self.decided) + sum(q not in self.origins for q in open_links)

    def _asked(self, kind: str) -> list[Question[str]]:
        """The questions about that kind of link which the labels allow."""
        allowed = (key for key, each in self.components.items() if self.scheme.may_have(each.label, kind))
        return [link_question(key, kind) for key in allowed]

    def lines(self, links: Sequence[Link] | None = None) -> Lines:
        """The attributes and relations among its links, or among those given."""
        keys: dict[str, str] = self.keys_by_id
        found: Lines = defaultdict(dict)
        for link in self.links if links is None else links:
            if isinstance(link, ArgumentLink) and keys.keys() >= set(link.references):
                question = link.question.about(keys[link.question.component])
                found[question].setdefault(retargeted(link.answer, keys) or link.answer, link)
        return found

    @property
    def keys_by_id(self) -> dict[str, str]:
        return {component.id: key for key, component in self.components.items()}

    def component(self, key: str) -> Component:
        # An edit may have been made before the model's withdrawal reached the screen.
        if key not in self.components and (span := self._withdrawn.pop(key, None)):
            self.displace_proposals(span)
            self.propose(span)
        if key not in self.components:
            raise AtcError("That component is no longer there.")
        return self.components[key]

    def last_number(self, prefix: str) -> int:
        """The highest number of any id that begins so, and that the document has or has had."""
        if prefix not in self._last_numbers:
            ids = (item.id for item in (*self.imported.components, *self.imported.links))
            numbers = (found[1] for id_ in ids if (found := re.fullmatch(rf"{prefix}([0-9]{{1,99}})", id_)))
            self._last_numbers[prefix] = max(map(int, numbers), default=0)
        return self._last_numbers[prefix]

    def new_id(self, prefix: str) -> str:
        """An id that the imported file never had, so that no kept line changes its meaning."""
        self._last_numbers[prefix] = self.last_number(prefix) + 1
        return f"{prefix}{self._last_numbers[prefix]}"

    def is_own_note(self, link: Link) -> bool:
        return isinstance(link, Note) and link.id not in self._imported_link_ids

    def add(self, key: str, span: Span) -> None:
        if key in self.components:
            raise AtcError("That component is already there.")
        self.components[key] = Component(self.new_id("T"), span, None, "suggested")

    def propose(self, span: Span) -> None:
        self.add(key := proposal_key(span), span)
        self.proposed.add(key)
        self._withdrawn.pop(key, None)

    def withdraw(self, key: str) -> None:
        self._withdrawn[key] = self.components[key].span
        self.remove(key)

    def displace_proposals(self, span: Span) -> None:
        for key in [key for key in self.proposed if self.components[key].span.overlaps(span)]:
            self.remove(key)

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
        for kind in self.scheme.link_kinds:
            self.origins.pop(link_question(key, kind), None)
        self.flagged.discard(key)
        self.proposed.discard(key)

    def drop(self, links: Collection[Link]) -> None:
        """Removes these links, and every line that refers to them. A question left with none reopens."""
        if not links:
            return
        gone = with_dependents(links, self.links)
        self.dropped += [link for link in self.links if link in gone]
        self.links = [link for link in self.links if link not in gone]
        self.reopen(self.lines(list(gone)))

    def reopen(self, questions: Collection[Question[str]]) -> None:
        """Takes back the answers to those of the questions that have no line."""
        for question in set(questions) - self.lines().keys():
            self.origins.pop(question, None)

    def decide(self, key: str, label: str, on_screen: Suggestion | None, blind: bool = False) -> None:
        component = self.component(key)
        if label not in self.scheme.names:
            raise AtcError(f"“{label}” is not a label of this project.")
        # Confirming a blind choice once the suggestion shows changes nothing about how it was made.
        earlier = self.origins.get(Question(key))
        if earlier and component.label != label:
            # That it has no link was accepted for the earlier label.
            links = (link_question(key, kind) for kind in self.scheme.link_kinds)
            self.reopen([q for q in links if q in self.origins and self.origins[q].source == "accepted"])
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
    ) -> Origin:
        """Records that the edit under way answers the question."""
        self.origins[question] = Origin("accepted" if accepted else "corrected", shown, blind, self.step)
        return self.origins[question]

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
        return self.label_to_check(key) or (suggestion.label if suggestion else None)

    def label_to_check(self, key: str) -> str | None:
        return None if self.afresh else self.imported_labels.get(key)

    def conflicts(self) -> list[Link]:
        """Lines that break one of the scheme's rules, and did not when they were imported."""
        labels = {component.id: component.label for component in self.components.values()}
        broken = breaking_rules(self.links, labels, self.scheme)
        inherited = broken and breaking_rules(self.imported.links, self.imported_labels, self.scheme)
        return [link for link in broken if link not in inherited]

    def with_origin(self, key: str) -> Component:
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
            component = self.with_origin(key)
            suggestion = suggestions.get(Question(key), component.suggestion)
            if not (self.is_decided(key) or self.label_to_check(key)):
                component = replace(
                    component, label=suggestion.label if suggestion else None, source="suggested"
                )
            shown.append(replace(component, suggestion=suggestion))
        return sorted(shown, key=lambda component: component.span.extent)

    @property
    def document(self) -> Document:
        """The text and spans that a model votes on, proposed spans included."""
        spans = (component.span for component in self.components.values())
        return Document(self.text, tuple(sorted(spans, key=lambda span: span.extent)), self.blocks)

    def as_decided(self) -> AnnotatedText:
        """The text with no suggestion in it. An undecided component keeps its imported label."""
        # An imported file may itself hold a model's labels.
        confirmed = (self.with_origin(key) for key in self.components if key not in self.proposed)
        components = tuple(replace(c, label=None) if c.source == "suggested" else c for c in confirmed)
        links = self.exported(without_suggested(self.links))
        return replace(
            self.imported, components=components, links=links, absences=self._absences(), blocks=self.blocks
        )

    def exported(self, links: Sequence[Link]) -> tuple[Link, ...]:
        """The links, with their suggestions naming targets by id."""
        ids = {key: component.id for key, component in self.components.items()}
        return tuple(
            replace(link, origin=link.origin.with_targets(ids))
            if isinstance(link, ArgumentLink) and link.origin.suggestion
            else link
            for link in links
        )

    def _absences(self) -> tuple[Absence, ...]:
        origins = {each.question: each.origin for each in self.imported.absences} | self.origins
        if all(question.kind == "label" for question in origins):
            return ()
        lines, found = self.lines(), []
        for kind in self.scheme.link_kinds:
            asked = self._asked(kind)
            empty = {
                q: replace(origins[q], suggestion=None) for q in asked if q in origins and q not in lines
            }
            found += [Absence(q.about(self.components[q.component].id), empty[q]) for q in empty]
            whole = link_question(WHOLE, kind)
            confirmed = [*empty.values()] if len(empty) == len(asked) else []
            confirmed += [origins[whole]] if whole in origins else []
            if confirmed and all(question.link_kind != kind for question in lines):
                found.append(Absence(whole, min(confirmed, key=lambda origin: origin.independent)))
        return tuple(found)

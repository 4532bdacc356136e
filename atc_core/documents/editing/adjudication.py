"""The adjudicated version of a document. Only what all agree on, or a manager rules, is settled."""

from dataclasses import replace

from atc_core.documents.annotations import (
    AnnotatedText,
    Attribute,
    Component,
    ForeignLine,
    Link,
    Note,
    Relation,
)
from atc_core.documents.ballots import Suggestion
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.jury import Answers, Jury, link_for, question_of, renamed, span_of
from atc_core.documents.links import broken_rule
from atc_core.documents.questions import Question
from atc_core.documents.scheme import LabelScheme
from atc_core.support.errors import AtcError


class JuryDraft(Draft):
    """It starts with every annotator's spans, and with the labels and links that all of them gave."""

    def __init__(self, imported: AnnotatedText, scheme: LabelScheme, jury: Jury) -> None:
        super().__init__(imported, scheme, afresh=True)
        self.jury = jury
        self.components, self.links, self.accepted = {}, [], jury.complete
        self._free_ids = {item.id for item in (*imported.components, *imported.links)}
        self._contested: dict[Question, Answers] = {}
        self._ruled_links: set[Question] = set()
        # Each with the number of the ruling.
        self._ruled_labels: dict[str, int] = {}
        self._rulings = 0
        self._removed: set[str] = set()
        # Spans that a ruling names and that no annotator has any more, with the annotators' nearest ones.
        self._restored: dict[str, dict[str, str]] = {}
        self._take_components()
        self._take_links()

    def _id_for(self, wanted: str) -> str:
        """An imported id is kept by the first to have it, so that unchanged lines stay as they were."""
        if wanted in self._free_ids:
            self._free_ids.remove(wanted)
            return wanted
        return self.new_id(wanted[0])

    def _take_components(self) -> None:
        for key, owners in self.jury.components.items():
            first, *_ = theirs = list(owners.values())
            self.components[key] = replace(
                first, id=self._id_for(first.id), blind=all(c.blind for c in theirs)
            )
            self.decided.add(key)
            if len(theirs) < len(self.jury.versions) or len({c.label for c in theirs}) > 1:
                self._reopen(key)

    def _reopen(self, key: str) -> None:
        component = self.components[key]
        self.components[key] = Component(component.id, component.span, None, "suggested")
        self.decided.discard(key)

    def _take_links(self, of: str | None = None) -> None:
        """Of all components, or of one that a ruling restored. Notes and foreign lines are always kept."""
        ids = {key: component.id for key, component in self.components.items()}
        taken: set[Link] = set()
        for link in (link for links in self.jury.links.values() for link in links):
            if isinstance(link, Attribute | Relation):
                forms = self._agreed_forms(link, of)
            else:
                forms = [] if of else [link if isinstance(link, ForeignLine) else replace(link, id="")]
            for agreed in forms:
                if agreed not in taken:
                    taken.add(agreed)
                    own_id = link.id if isinstance(link, ForeignLine) else self._id_for(link.id)
                    self.links.append(replace(renamed(agreed, ids), id=own_id))

    def _agreed_forms(self, link: Attribute | Relation, of: str | None) -> list[Link]:
        """The link on each version of its spans where everybody has it. The others become disputes."""
        agreed: list[Link] = []
        for question in self.jury.variants(question_of(link), self._restored):
            if of and not (of in question.keys and self.components.keys() >= set(question.keys)):
                continue
            answers = self.jury.answers(question, self._restored)
            if len(set(answers.values())) > 1:
                self._contested[question] = answers
            else:
                agreed += [link_for(question, value) for value in next(iter(answers.values())) or ()]
        return agreed

    @property
    def disputes(self) -> dict[Question, Answers]:
        """The stances and relations that need a ruling. One that the labels rule out needs none."""
        labels = {key: component.label for key, component in self.components.items()}
        return {
            question: answers
            for question, answers in self._contested.items()
            if question not in self._ruled_links
            and all(key in labels for key in question.keys)
            and any(not broken_rule(link_for(question, v), labels, self.scheme) for v in _given(answers))
        }

    @property
    def open_questions(self) -> int:
        clashing = [link for link in self.conflicts() if self._question(link) in self._ruled_links]
        return super().open_questions + len(self.disputes) + len(clashing) + len(self.unapplied)

    @property
    def finished(self) -> bool:
        return bool(self.jury.versions) and super().finished

    @property
    def versions(self) -> int:
        return len(self.jury.versions)

    def _question(self, link: Link) -> Question | None:
        by_key = renamed(link, self.keys_by_id)
        return question_of(by_key) if isinstance(by_key, Attribute | Relation) else None

    def _follows_a_ruling(self, link: Link) -> bool:
        return any(self.components[key].id in link.references for key in self._ruled_labels)

    def begin_edit(self) -> None:
        super().begin_edit()
        self._rulings += 1

    def component(self, key: str) -> Component:
        if key not in self.components and key not in self._removed:
            span = span_of(key)
            if span and all(start < end <= len(self.text) for start, end in span.fragments):
                self.add(key, span)
                self._restored[key] = self.jury.counterparts_of(span)
                self._take_links(of=key)
        return super().component(key)

    def remove(self, key: str) -> None:
        super().remove(key)
        self._removed.add(key)
        self._ruled_labels.pop(key, None)

    def decide(self, key: str, label: str, on_screen: Suggestion | None, blind: bool = False) -> None:
        super().decide(key, label, on_screen, blind)
        self._ruled_labels[key] = self._rulings

    def confirm(self, key: str, on_screen: Suggestion | None) -> None:
        """A ruling on a link says nothing about labels."""

    def answer(self, question: Question) -> None:
        self._ruled_links.add(question)

    def is_disputed(self, question: Question, value: str) -> bool:
        return value in _given(self._contested.get(question, {}))

    def rivals(self, question: Question) -> list[Question]:
        """The disputed relations from the same component that somebody chose instead of this one."""
        own = self._contested.get(question, {})
        return [
            other
            for other, answers in self.disputes.items()
            if other.component == question.component
            and other.target not in ("", question.target)
            and not any(own.get(name) and answers[name] for name in answers)
        ]

    def absorb(self, kept: str, other: str) -> None:
        for question, answers in list(self._contested.items()):
            keys = [kept if key == other else key for key in question.keys]
            if other in question.keys and question not in self._ruled_links and len(set(keys)) == len(keys):
                moved = Question(keys[0], question.attribute, "".join(keys[1:]))
                self._contested.setdefault(moved, answers)

    def accept(self, versions: int | None) -> None:
        if self.open_questions and not self.replaying:
            raise AtcError("A disagreement is left. Rule on it first.")
        self.accepted = self.accepted or (versions or 0) <= self.versions

    def conclude(self) -> None:
        self._drop_idle_restored_spans()
        self._reopen_rivals_of_rulings()
        self._drop_what_labels_rule_out()

    def _drop_idle_restored_spans(self) -> None:
        """Such a span came back only for a ruling that it has no link, which holds without it."""
        ruled = [
            link for link in self.links if isinstance(link, Note) or self._question(link) in self._ruled_links
        ]
        linked = {reference for link in ruled for reference in link.references}
        for key in self._restored.keys() & self.components.keys() - self.decided - self.flagged:
            if self.components[key].id not in linked and self.components[key].span == span_of(key):
                idle = self.components.pop(key).id
                self.links = [link for link in self.links if idle not in link.references]

    def _reopen_rivals_of_rulings(self) -> None:
        """The annotators may since have agreed on other edges for words that a ruling covers."""
        agreed = [key for key in self.decided - self._ruled_labels.keys() if key in self.jury.components]
        for key, ruled in list(self.components.items()):
            if key in self._restored or ruled.span != span_of(key):
                for other in agreed:
                    span = self.components[other].span
                    overlaps = (
                        key in self._restored and span.start < ruled.span.end and ruled.span.start < span.end
                    )
                    if other != key and (overlaps or span == ruled.span):
                        self._reopen(other)

    def _drop_what_labels_rule_out(self) -> None:
        """A stance that came with the losing label goes with it. A ruled link stays, as an open conflict."""
        broken = [
            link
            for link in self.conflicts()
            if self._follows_a_ruling(link) and self._question(link) not in self._ruled_links
        ]
        latest = {
            self.components[key].id for key, number in self._ruled_labels.items() if number == self._rulings
        }
        by_last_edit = self.dropped[self.dropped_earlier :]
        del self.dropped[self.dropped_earlier :]
        self.drop([link for link in broken if latest.isdisjoint(link.references)])
        self.dropped_earlier = len(self.dropped)
        self.dropped += by_last_edit
        self.drop(broken)


def _given(answers: Answers) -> set[str]:
    return {value for values in answers.values() for value in values or ()}

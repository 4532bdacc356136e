"""The adjudicated version of a document. Only what all agree on, or a manager rules, is settled."""

from collections.abc import Collection
from dataclasses import replace

from atc_core.documents import AnnotatedText, Component, LabelScheme, Question, Suggestion
from atc_core.documents.annotations import WHOLE, Absence, ArgumentLink, ForeignLine, Link, Note, Origin
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.jury import Answers, Jury, link_for, question_of, renamed, span_of
from atc_core.documents.links import broken_rule
from atc_core.support import AtcError


class JuryDraft(Draft):
    """A draft that starts with every annotator's spans, and the labels and links that all gave."""

    def __init__(self, imported: AnnotatedText, scheme: LabelScheme, jury: Jury) -> None:
        super().__init__(imported, scheme, afresh=True)
        self.jury = jury
        self.components, self.links, self.accepted = {}, [], jury.complete
        self._free_ids = {item.id for item in (*imported.components, *imported.links)}
        self._contested: dict[Question[str], Answers] = {}
        self._removed: set[str] = set()
        # Spans that a ruling names and that no annotator has any more, with the annotators' nearest ones.
        self._restored: dict[str, dict[str, str]] = {}
        self._take_components()
        self._take_links()

    def _id_for(self, wanted: str) -> str:
        """That id if it is imported and still free, so that its line stays as it was. Else a new one."""
        if wanted in self._free_ids:
            self._free_ids.remove(wanted)
            return wanted
        return self.new_id(wanted[0])

    def _take_components(self) -> None:
        for key, owners in self.jury.components.items():
            first, *_ = theirs = list(owners.values())
            self.components[key] = Component(self._id_for(first.id), first.span, first.label, "suggested")
            self.origins[Question(key)] = Origin(first.source, first.suggestion, all(c.blind for c in theirs))
            if len(theirs) < len(self.jury.versions) or len({c.label for c in theirs}) > 1:
                self._reopen(key)

    def _reopen(self, key: str) -> None:
        self.components[key] = replace(self.components[key], label=None)
        self.origins.pop(Question(key), None)

    def _is_ruled(self, question: Question[str] | None) -> bool:
        return question in self.origins and self.origins[question].step > 0

    def _take_links(self, of: str | None = None) -> None:
        """Adds the agreed links and all notes and foreign lines, or with `of` that component's links."""
        ids = {key: component.id for key, component in self.components.items()}
        taken: set[Link] = set()
        for link in (link for links in self.jury.links.values() for link in links):
            if isinstance(link, ArgumentLink):
                forms = self._agreed_forms(link, of)
            else:
                forms = [] if of else [link if isinstance(link, ForeignLine) else replace(link, id="")]
            for agreed in forms:
                if agreed not in taken:
                    taken.add(agreed)
                    own_id = link.id if isinstance(link, ForeignLine) else self._id_for(link.id)
                    self.links.append(replace(renamed(agreed, ids), id=own_id))

    def _agreed_forms(self, link: ArgumentLink, of: str | None) -> list[Link]:
        """The link on each version of its spans where everybody has it. The others become disputes."""
        agreed: list[Link] = []
        for question in self.jury.variants(question_of(link), self._restored):
            if of and not (of in question.ends and self.components.keys() >= set(question.ends)):
                continue
            answers = self.jury.answers(question, self._restored)
            if len(set(answers.values())) > 1:
                self._contested[question] = answers
            else:
                origin = _shared(self.jury.origins(question, self._restored))
                values = next(iter(answers.values())) or ()
                agreed += [replace(link_for(question, value), origin=origin) for value in values]
        return agreed

    @property
    def disputes(self) -> dict[Question[str], Answers]:
        """The stances and relations that need a ruling. One that the labels rule out needs none."""
        labels = {key: component.label for key, component in self.components.items()}
        return {
            question: answers
            for question, answers in self._contested.items()
            if not self._is_ruled(question)
            and all(key in labels for key in question.ends)
            and any(not broken_rule(link_for(question, v), labels, self.scheme) for v in _given(answers))
        }

    @property
    def open_questions(self) -> int:
        clashing = [link for link in self.conflicts() if self._is_ruled(self._question(link))]
        return super().open_questions + len(self.disputes) + len(clashing) + len(self.unapplied)

    @property
    def finished(self) -> bool:
        return bool(self.jury.versions) and super().finished

    @property
    def versions(self) -> int:
        return len(self.jury.versions)

    def _question(self, link: Link) -> Question[str] | None:
        by_key = renamed(link, self.keys_by_id)
        return question_of(by_key) if isinstance(by_key, ArgumentLink) else None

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

    def confirm(self, key: str, on_screen: Suggestion | None) -> None:
        """Does nothing: a ruling on a link leaves the labels open."""

    def reopen(self, questions: Collection[Question[str]]) -> None:
        """Does nothing: a ruling stands, whatever becomes of its line."""

    def _absences(self) -> tuple[Absence, ...]:
        """The kinds of link of which every annotator has confirmed that the document has none."""
        linked = {question.link_kind for question in self.lines()}
        confirmed = [
            {each.question: each.origin for each in version.absences if each.question.component == WHOLE}
            for version in self.jury.versions.values()
        ]
        return tuple(
            Absence(question, _shared([theirs[question] for theirs in confirmed]))
            for question in next(iter(confirmed), ())
            if all(question in theirs for theirs in confirmed) and question.link_kind not in linked
        )

    def is_disputed(self, question: Question[str], value: str) -> bool:
        return value in _given(self._contested.get(question, {}))

    def rivals(self, question: Question[str]) -> list[Question[str]]:
        """The disputed relations from the same component that somebody chose instead of this one."""
        own = self._contested.get(question, {})
        return [
            other
            for other, answers in self.disputes.items()
            if other.component == question.component
            and other.target not in (None, question.target)
            and not any(own.get(name) and answers[name] for name in answers)
        ]

    def absorb(self, kept: str, other: str) -> None:
        for question, answers in list(self._contested.items()):
            keys = [kept if key == other else key for key in question.ends]
            if other in question.ends and not self._is_ruled(question) and len(set(keys)) == len(keys):
                self._contested.setdefault(question.about(*keys), answers)

    def accept(self, versions: int | None) -> None:
        if self.open_questions and not self.replaying:
            raise AtcError("A disagreement is left. Rule on it first.")
        self.accepted = self.accepted or (versions or 0) <= self.versions

    def conclude(self) -> None:
        self._drop_idle_restored_spans()
        self._reopen_rivals_of_rulings()
        self._drop_what_labels_rule_out()

    def _drop_idle_restored_spans(self) -> None:
        """Removes the spans that were restored only for a ruling that they have no link."""
        ruled = [
            link for link in self.links if isinstance(link, Note) or self._is_ruled(self._question(link))
        ]
        linked = {reference for link in ruled for reference in link.references}
        for key in self._restored.keys() & self.components.keys() - self.decided - self.flagged:
            if self.components[key].id not in linked and self.components[key].span == span_of(key):
                idle = self.components.pop(key).id
                self.links = [link for link in self.links if idle not in link.references]

    def _reopen_rivals_of_rulings(self) -> None:
        """Reopens agreed spans that now overlap a span which a ruling restored or equal one it moved."""
        agreed = [
            key for key in self.decided & self.jury.components.keys() if not self._is_ruled(Question(key))
        ]
        for key, ruled in list(self.components.items()):
            if key in self._restored or ruled.span != span_of(key):
                for other in agreed:
                    span = self.components[other].span
                    overlaps = key in self._restored and span.overlaps(ruled.span)
                    if other != key and (overlaps or span == ruled.span):
                        self._reopen(other)

    def _drop_what_labels_rule_out(self) -> None:
        """Drops links that a ruled label forbids. A ruled link stays, as an open conflict."""
        steps = {self.components[key].id: self.origins[Question(key)].step for key in self.decided}
        broken = [
            link
            for link in self.conflicts()
            if any(map(steps.get, link.references)) and not self._is_ruled(self._question(link))
        ]
        latest = {id_ for id_, step in steps.items() if step == self.step}
        by_last_edit = self.dropped[self.dropped_earlier :]
        del self.dropped[self.dropped_earlier :]
        self.drop([link for link in broken if latest.isdisjoint(link.references)])
        self.dropped_earlier = len(self.dropped)
        self.dropped += by_last_edit
        self.drop(broken)


def _shared(origins: Collection[Origin]) -> Origin:
    """The origin of an answer that all gave. It is independent only if each of theirs is."""
    least = min(origins, key=lambda origin: (origin.independent, not origin.blind), default=Origin())
    return Origin(least.source, blind=least.blind)


def _given(answers: Answers) -> set[str]:
    return {value for values in answers.values() for value in values or ()}

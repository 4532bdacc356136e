"""The gate that labels pass on their way to a person: each is withheld, or recorded as seen.

A choice is blind only if the editor was hiding labels, and none on those words had been shown before it.
"""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from atc_core.actions.desk import GUEST, Desk, Work
from atc_core.documents.annotations import AnnotatedText, Link
from atc_core.documents.ballots import Suggestion
from atc_core.documents.decisions import Decision
from atc_core.documents.document import Document, Span
from atc_core.documents.edits import Add, SetLabel
from atc_core.documents.links import with_dependents
from atc_core.workspace import projects, sightings
from atc_core.workspace.assignments import blind_assignments
from atc_core.workspace.rows import Database
from atc_core.workspace.sightings import Sighting


@dataclass(frozen=True)
class Cover:
    """What is withheld of one document."""

    work: Work
    blind: bool = False

    @property
    def hidden(self) -> set[str]:
        """The keys of the components whose labels, suggestions and lines are withheld."""
        return self.work.draft.components.keys() - self.work.draft.decided if self.blind else set()

    def visible(self, links: Iterable[Link]) -> list[Link]:
        """A stance or a relation gives away the labels at its ends, also once it has been removed."""
        draft = self.work.draft
        if not self.blind:
            return list(links)
        ids = {draft.components[key].id for key in self.hidden} | draft.removed_undecided
        every = [*draft.links, *draft.dropped]
        withheld = with_dependents([link for link in every if not ids.isdisjoint(link.references)], every)
        return [link for link in links if link not in withheld or draft.is_own_note(link)]

    def applied_to(self, annotated: AnnotatedText) -> AnnotatedText:
        """The document without the hidden components, since most formats have no span without a label."""
        if not (ids := {self.work.draft.components[key].id for key in self.hidden}):
            return annotated
        base = annotated.before_suggestions
        return replace(
            annotated,
            components=tuple(component for component in annotated.components if component.id not in ids),
            links=tuple(link for link in self.visible(annotated.links) if ids.isdisjoint(link.references)),
            before_suggestions=base and self.applied_to(base),
        )


def blind_documents(db: Database, desk: Desk, ids: Sequence[int]) -> set[int]:
    """Those that the person is to label blind. Nobody labels another's version."""
    if desk.annotator != desk.person.id:
        return set()
    if projects.get_habits(db, desk.seat).blind:
        return set(ids)
    return blind_assignments(db, desk.seat, ids) if desk.in_team else set()


def admit(
    desk: Desk, works: Sequence[Work], suggestions: Mapping[Span, Suggestion] | None = None, tab: str = ""
) -> list[Cover]:
    """Call it before documents are shown or exported, and withhold what the covers say.

    Only the editor gives `suggestions`: a text that it shows with no label at all stays unseen. `tab` names
    the browser tab that gets the document ahead of time, and may never show it.
    """
    with desk.workspace.reading() as db:
        blind = blind_documents(db, desk, [work.id for work in works])
        # An export of a document that is only in the pool is whole, since nobody is to label it.
        covers = [Cover(w, w.id in blind and (suggestions is not None or bool(w.stored.mode))) for w in works]
        new = sightings.unrecorded(db, desk.person.id, _shown(covers, suggestions, tab))
    _record(desk, new)
    return covers


def _shown(
    covers: Sequence[Cover], suggestions: Mapping[Span, Suggestion] | None, tab: str
) -> list[Sighting]:
    shown = []
    for cover in covers:
        work = cover.work
        if cover.blind:
            shown += _decided_passages(work)
        elif (
            suggestions is None
            or work.jury
            or work.draft.proposed
            or any(c.label for c in work.draft.shown(suggestions))
        ):
            shown.append(Sighting(work.stored.fingerprint, tab=tab))
    return shown


def admit_passages(desk: Desk, passages: Collection[Sighting], anyway: bool = False) -> set[Sighting]:
    """For single components of other texts. Returns those to withhold: of texts still to be done blind."""
    with desk.workspace.reading() as db:
        unseen = sightings.unrecorded(db, desk.person.id, passages)
        guarded = set() if anyway else _still_blind(db, desk, {each.fingerprint for each in unseen})
    withheld = {each for each in unseen if each.fingerprint in guarded}
    _record(desk, unseen - withheld)
    return withheld


def admit_texts(desk: Desk, fingerprints: Iterable[str]) -> None:
    """For texts that are shown with all their labels, as demonstrations are."""
    note_seen(desk, [Sighting(fingerprint) for fingerprint in fingerprints if fingerprint])


def note_seen(desk: Desk, shown: Collection[Sighting]) -> None:
    if desk.person == GUEST or not shown:
        return
    with desk.workspace.reading() as db:
        new = sightings.unrecorded(db, desk.person.id, shown)
    _record(desk, new)


def _record(desk: Desk, new: Collection[Sighting]) -> None:
    if new:
        with desk.workspace.writing() as db:
            sightings.add_sightings(db, desk.person.id, [replace(each, time=time.time()) for each in new])


def note_unshown(desk: Desk, document_id: int, tab: str) -> None:
    """A tab reports that it has dropped, unshown, a document that it was sent ahead of time."""
    desk.require("annotator")
    if tab:
        with desk.workspace.writing() as db:
            sightings.remove_sighting(db, desk.person.id, document_id, tab)


def passage(document: Document, span: Span) -> Sighting:
    return Sighting(document.fingerprint, *document.letter_range(span))


def _passage_in(work: Work, span: Span) -> Sighting:
    return Sighting(work.stored.fingerprint, *Document(work.draft.text).letter_range(span))


def _decided_passages(work: Work) -> list[Sighting]:
    return [_passage_in(work, work.draft.components[key].span) for key in work.draft.decided]


def _still_blind(db: Database, desk: Desk, fingerprints: Collection[str]) -> set[str]:
    if not (copies := sightings.unfinished_copies(db, desk.seat, fingerprints)):
        return set()
    always = projects.get_habits(db, desk.seat).blind
    return {fingerprint for fingerprint, assigned_blind in copies if always or assigned_blind}


def count_still_blind(desk: Desk, fingerprints: Collection[str]) -> int:
    """How many of these texts the person is still to label blind."""
    with desk.workspace.reading() as db:
        unseen = sightings.unrecorded(db, desk.person.id, [Sighting(each) for each in fingerprints])
        return len(_still_blind(db, desk, {each.fingerprint for each in unseen}))


class Exposure:
    """What one person has seen of one document. It judges their choices within one transaction."""

    def __init__(self, db: Database, desk: Desk, work: Work) -> None:
        self._person = desk.person.id
        self._seen = sightings.sightings_of(db, self._person, [work.stored.fingerprint])[
            work.stored.fingerprint
        ]
        self._uncovered: set[Sighting] = set()
        self.whole = any(each.is_whole for each in self._seen)
        self._blind = not self.whole and bool(blind_documents(db, desk, [work.id]))

    def is_spoiled(self, work: Work, key: str, made_at: float = float("inf")) -> bool:
        """Whether a label on the component's words had been shown by then."""
        draft, span = work.draft, work.draft.component(key).span
        touching = self._touching(work, span, made_at)
        # A label on an enclosing or enclosed component says nothing about an imported one.
        if touching and any((c.id, c.span) == (key, span) for c in draft.imported.components):
            others = {_passage_in(work, other.span) for other in draft.components.values()}
            touching -= others - {_passage_in(work, span)}
        return bool(touching)

    def _touching(self, work: Work, span: Span, made_at: float) -> set[Sighting]:
        own = _passage_in(work, span)
        return {
            each
            for each in (*self._seen, *self._uncovered)
            if each.time <= made_at
            and (each == own or (each.first_letter < own.end_letter and own.first_letter < each.end_letter))
        }

    def hidden_from(self, decision: Decision, work: Work) -> set[str]:
        return Cover(work, decision.covered or self._blind).hidden

    def judged(self, decision: Decision, work: Work) -> Decision:
        """The decision with its true `blind` flag."""
        edit = decision.edit
        if not isinstance(edit, SetLabel | Add):
            return decision
        blind = decision.covered and not (decision.on_screen or work.jury)
        if blind and isinstance(edit, Add):
            blind = not self._touching(work, Span(edit.fragments), decision.made_at)
        elif blind:
            blind = not self.is_spoiled(work, edit.component, decision.made_at)
        return decision.model_copy(update={"edit": edit.model_copy(update={"blind": blind})})

    def uncover(self, work: Work) -> None:
        """A decided component shows its suggestion, so a second choice on its words is not blind."""
        self._uncovered.update(_decided_passages(work))

    def save(self, db: Database) -> None:
        if new := {
            each for each in self._uncovered - self._seen if Sighting(each.fingerprint) not in self._seen
        }:
            sightings.add_sightings(db, self._person, new)

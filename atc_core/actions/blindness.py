"""The gate that labels pass on their way to a person: each is withheld, or recorded as seen.

A choice is blind only if the editor was hiding labels, and none on those words had been shown before it.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from atc_core.actions import OpenDocument, ProjectContext
from atc_core.actions.context import GUEST
from atc_core.documents import AnnotatedText, Document, Span, Suggestions
from atc_core.documents.annotations import ArgumentLink, Link, with_dependents
from atc_core.documents.editing.decisions import Decision
from atc_core.documents.editing.edits import Add, Relate, SetAttribute, SetLabel
from atc_core.documents.questions import RELATIONS, link_question
from atc_core.workspace import Database, projects, sightings
from atc_core.workspace.assignments import blind_assignments
from atc_core.workspace.sightings import Sighting, links_of


@dataclass(frozen=True)
class Cover:
    """What is withheld of one document."""

    opened: OpenDocument
    blind: bool = False
    # Links are to be made blind too, so those that came with the file are withheld.
    hides_links: bool = False

    @property
    def hidden(self) -> set[str]:
        """The keys of the components whose labels, suggestions and lines are withheld."""
        return self.opened.draft.components.keys() - self.opened.draft.decided if self.blind else set()

    def visible(self, links: Iterable[Link]) -> list[Link]:
        """The links that may be shown. A link gives away the labels at its ends, even once removed."""
        draft = self.opened.draft
        if not self.blind:
            return list(links)
        ids = {draft.components[key].id for key in self.hidden} | draft.removed_undecided
        every = [*draft.links, *draft.dropped]
        telling = [link for link in every if not ids.isdisjoint(link.references)]
        telling += [link for link in every if self.hides_links and _came_with_file(link)]
        withheld = with_dependents(telling, every)
        return [link for link in links if link not in withheld or draft.is_own_note(link)]

    def applied_to(self, annotated: AnnotatedText) -> AnnotatedText:
        """The document without the hidden components, since most formats have no span without a label."""
        if not (ids := {self.opened.draft.components[key].id for key in self.hidden}):
            return annotated
        base = annotated.before_suggestions
        return replace(
            annotated,
            components=tuple(component for component in annotated.components if component.id not in ids),
            links=tuple(link for link in self.visible(annotated.links) if ids.isdisjoint(link.references)),
            absences=tuple(each for each in annotated.absences if each.question.component not in ids),
            before_suggestions=base and self.applied_to(base),
        )


def _came_with_file(link: Link) -> bool:
    return isinstance(link, ArgumentLink) and not link.origin.step


def blind_documents(db: Database, context: ProjectContext, ids: Sequence[int]) -> set[int]:
    """The ids that the person is to label blind. None are in another person's version."""
    if context.annotator != context.person.id:
        return set()
    if projects.get_preferences(db, context.scope).blind:
        return set(ids)
    return blind_assignments(db, context.scope, ids) if context.in_team else set()


def admit(
    context: ProjectContext,
    loaded: Sequence[OpenDocument],
    suggestions: Suggestions | None = None,
    tab: str = "",
) -> list[Cover]:
    """Records what these documents will show, and returns what to withhold of each.

    Only the editor gives `suggestions`: a text that it shows with no label at all stays unseen. `tab` names
    the browser tab that gets the document ahead of time, and may never show it.
    """
    with context.reading() as db:
        blind = blind_documents(db, context, [opened.id for opened in loaded])
        # An export of a document that is only in the pool is whole, since nobody is to label it.
        in_editor = suggestions is not None
        links = in_editor and bool(blind) and projects.get_links(db, context.scope)
        covers = [
            Cover(
                w,
                covered := w.id in blind and (in_editor or bool(w.stored.mode)),
                covered and links and not w.draft.accepted,
            )
            for w in loaded
        ]
        new = sightings.unrecorded(db, context.person.id, _shown(covers, suggestions, tab))
    _record(context, new)
    return covers


def _shown(covers: Sequence[Cover], suggestions: Suggestions | None, tab: str) -> list[Sighting]:
    shown = []
    for cover in covers:
        opened = cover.opened
        if cover.blind:
            shown += _decided_passages(opened)
            if any(map(_came_with_file, cover.visible([*opened.draft.links, *opened.draft.dropped]))):
                shown.append(links_of(opened.stored.fingerprint))
        elif (
            suggestions is None
            or opened.jury
            or opened.draft.proposed
            or any(c.label for c in opened.draft.shown(suggestions))
        ):
            shown.append(Sighting(opened.stored.fingerprint, tab=tab))
    return shown


def admit_passages(
    context: ProjectContext, passages: Collection[Sighting], anyway: bool = False
) -> set[Sighting]:
    """Records single components as seen, and returns those to withhold: of texts still to do blind."""
    with context.reading() as db:
        unseen = sightings.unrecorded(db, context.person.id, passages)
        guarded = set() if anyway else _still_blind(db, context, {each.fingerprint for each in unseen})
    withheld = {each for each in unseen if each.fingerprint in guarded}
    _record(context, unseen - withheld)
    return withheld


def admit_texts(context: ProjectContext, fingerprints: Iterable[str]) -> None:
    """Records whole texts as seen, as when they are shown as demonstrations."""
    note_seen(context, [Sighting(fingerprint) for fingerprint in fingerprints if fingerprint])


def note_seen(context: ProjectContext, shown: Collection[Sighting]) -> None:
    if context.person == GUEST or not shown:
        return
    with context.reading() as db:
        new = sightings.unrecorded(db, context.person.id, shown)
    _record(context, new)


def _record(context: ProjectContext, new: Collection[Sighting]) -> None:
    if new:
        with context.writing() as db:
            sightings.add_sightings(db, context.person.id, [replace(each, time=time.time()) for each in new])


def note_unshown(context: ProjectContext, document_id: int, tab: str) -> None:
    """Removes the record of a document that a tab was sent ahead of time and never showed."""
    context.require("annotator")
    if tab:
        with context.writing() as db:
            sightings.remove_sighting(db, context.person.id, document_id, tab)


def passage(document: Document, span: Span) -> Sighting:
    return Sighting(document.fingerprint, *document.letter_range(span))


def _passage_in(opened: OpenDocument, span: Span) -> Sighting:
    return Sighting(opened.stored.fingerprint, *Document(opened.draft.text).letter_range(span))


def _decided_passages(opened: OpenDocument) -> list[Sighting]:
    return [_passage_in(opened, opened.draft.components[key].span) for key in opened.draft.decided]


def _still_blind(db: Database, context: ProjectContext, fingerprints: Collection[str]) -> set[str]:
    if not (copies := sightings.unfinished_copies(db, context.scope, fingerprints)):
        return set()
    always = projects.get_preferences(db, context.scope).blind
    return {fingerprint for fingerprint, assigned_blind in copies if always or assigned_blind}


def count_still_blind(context: ProjectContext, fingerprints: Collection[str]) -> int:
    """How many of these texts the person is still to label blind."""
    with context.reading() as db:
        unseen = sightings.unrecorded(db, context.person.id, [Sighting(each) for each in fingerprints])
        return len(_still_blind(db, context, {each.fingerprint for each in unseen}))


class Exposure:
    """What one person has seen of one document. It judges their choices within one transaction."""

    def __init__(self, db: Database, context: ProjectContext, opened: OpenDocument) -> None:
        self._person = context.person.id
        self._text = opened.stored.fingerprint
        self._seen = sightings.sightings_of(db, self._person, [self._text])[self._text]
        self._uncovered: set[Sighting] = set()
        self.whole = any(each.is_whole for each in self._seen)
        self._blind = not self.whole and bool(blind_documents(db, context, [opened.id]))

    def is_spoiled(self, opened: OpenDocument, key: str, made_at: float = float("inf")) -> bool:
        """Whether a label on the component's words had been shown by then."""
        draft, span = opened.draft, opened.draft.component(key).span
        touching = self._touching(opened, span, made_at)
        # A label on an enclosing or enclosed component says nothing about an imported one.
        if touching and any((c.id, c.span) == (key, span) for c in draft.imported.components):
            others = {_passage_in(opened, other.span) for other in draft.components.values()}
            touching -= others - {_passage_in(opened, span)}
        return bool(touching)

    def _touching(self, opened: OpenDocument, span: Span, made_at: float) -> set[Sighting]:
        own = _passage_in(opened, span)
        return {
            each
            for each in (*self._seen, *self._uncovered)
            if each.time <= made_at
            and (each == own or (each.first_letter < own.end_letter and own.first_letter < each.end_letter))
        }

    def hidden_from(self, decision: Decision, opened: OpenDocument) -> set[str]:
        return Cover(opened, decision.covered or self._blind).hidden

    def judged(self, decision: Decision, opened: OpenDocument) -> Decision:
        """The decision with its true `blind` flag."""
        edit = decision.edit
        if not isinstance(edit, SetLabel | Add | SetAttribute | Relate):
            return decision
        blind = decision.covered and not opened.jury
        if isinstance(edit, SetAttribute | Relate):
            question = link_question(
                edit.component, edit.name if isinstance(edit, SetAttribute) else RELATIONS
            )
            seen = (each for each in self._seen if each.is_whole or each == links_of(self._text))
            blind = (
                blind
                and question.name not in decision.on_screen
                and all(each.time > decision.made_at for each in seen)
            )
        elif not blind or decision.on_screen:
            blind = False
        elif isinstance(edit, Add):
            blind = not self._touching(opened, Span(edit.fragments), decision.made_at)
        else:
            blind = not self.is_spoiled(opened, edit.component, decision.made_at)
        return decision.model_copy(update={"edit": edit.model_copy(update={"blind": blind})})

    def uncover(self, opened: OpenDocument) -> None:
        """Records the decided components as seen, since each now shows its suggestion."""
        self._uncovered.update(_decided_passages(opened))

    def save(self, db: Database) -> None:
        if Sighting(self._text) not in self._seen and (new := self._uncovered - self._seen):
            sightings.add_sightings(db, self._person, new)

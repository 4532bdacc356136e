"""Exporting a project's documents as the annotator has left them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from atc_core.actions import blindness, team
from atc_core.actions.blindness import Cover
from atc_core.actions.desk import Desk
from atc_core.actions.suggesting import Suggester
from atc_core.documents.annotations import Link
from atc_core.documents.document import one_line
from atc_core.documents.memory import without_full_collections
from atc_core.formats.base import Format
from atc_core.formats.brat.writing import format_link
from atc_core.formats.writing import as_one_file, file_name_for, losses, name_in, zip_of
from atc_core.workspace import listing, projects
from atc_core.workspace.documents import unique_names
from atc_core.workspace.listing import Entry
from atc_core.workspace.runs import list_runs, load_runs


@without_full_collections()
def export(suggester: Suggester, ids: Sequence[int], format_: Format) -> bytes:
    """Suggestions go only into a format that marks them as such, and only if they are not outdated."""
    desk = suggester.desk
    desk.require("annotator")
    with desk.workspace.reading() as db:
        allowed = {entry.id for entry in listing.entries(db, desk.seat, "all")}
        works = desk.load(db, [each for each in ids if each in allowed or desk.seat.is_manager])
        # What is still disputed is never written as settled.
        works = [work for work in works if work.draft.finished or not work.jury]
        names = unique_names(db, desk.project, partial(name_in, format_))
        now = projects.pool_version(db, desk.seat)
        runs = load_runs(db, desk.seat, [w.id for w in works], suggester.key) if format_.marks_sources else {}
    documents = []
    for cover in blindness.admit(desk, works):
        work, run = cover.work, runs.get(cover.work.id)
        votes = run.result.by_span if run and not suggester.is_outdated(run.pool, now) else {}
        annotated = work.draft.with_suggestions(votes) if format_.marks_sources else work.draft.as_decided()
        documents.append(replace(cover.applied_to(annotated), name=names[work.id]))
    return as_one_file(documents, format_, desk.scheme)


def export_everybody(desk: Desk, format_: Format, practice: bool = False) -> bytes:
    """A zip with one export for each annotator, of the documents that they have finished."""
    files = {}
    for number, person in enumerate(team.members(desk), 1):
        theirs = desk.of(person.id)
        with desk.workspace.reading() as db:
            ids = [entry.id for entry in listing.entries(db, theirs.seat, "finished", practice=practice)]
        if ids:
            name = file_name_for(f"{number} {person.name}".replace("/", "_").replace("\\", "_"))
            files[name + format_.suffix] = export(Suggester(theirs, theirs.settings()), ids, format_)
    return zip_of(files)


def left_out(desk: Desk, ids: Sequence[int], format_: Format) -> list[str]:
    """What these documents have that the format cannot hold."""
    with desk.workspace.reading() as db:
        works, blind = desk.load(db, ids), blindness.blind_documents(db, desk, ids)
    covers = (Cover(work, work.id in blind and bool(work.stored.mode)) for work in works)
    return losses([cover.applied_to(cover.work.draft.as_decided()) for cover in covers], format_, desk.scheme)


def count_withheld(desk: Desk, entries: Sequence[Entry]) -> int:
    """How many components an export leaves out, since they are still to be labelled blind."""
    with desk.workspace.reading() as db:
        blind = blindness.blind_documents(db, desk, [entry.id for entry in entries if entry.mode])
    return sum(entry.components - entry.decided for entry in entries if entry.id in blind)


def count_outdated(suggester: Suggester, entries: Sequence[Entry]) -> int:
    """How many documents with undecided components have only votes that an export leaves out."""
    desk = suggester.desk
    with desk.workspace.reading() as db:
        now, runs = projects.pool_version(db, desk.seat), list_runs(db, desk.seat, suggester.key)
    voted = (runs[entry.id] for entry in entries if entry.id in runs and entry.decided < entry.components)
    return sum(suggester.is_outdated(made_with, now) for made_with, _ in voted)


@dataclass(frozen=True)
class AffectedLines:
    # Those that edits have removed.
    dropped: list[str]
    # Those that are still there, and break a rule.
    conflicts: list[str]
    # Decisions that no longer fit their document.
    unapplied: list[str]


def affected_lines(desk: Desk, entries: Sequence[Entry]) -> AffectedLines:
    with desk.workspace.reading() as db:
        works = desk.load(
            db, [entry.id for entry in entries if entry.dropped or entry.conflicts or entry.unapplied]
        )
    covers = blindness.admit(desk, works)

    def lines(cover: Cover, links: Sequence[Link]) -> list[str]:
        return [
            f"{cover.work.stored.imported.name}: {one_line(format_link(link))}"
            for link in cover.visible(links)
        ]

    return AffectedLines(
        [line for cover in covers for line in lines(cover, cover.work.draft.dropped)],
        [line for cover in covers for line in lines(cover, cover.work.draft.conflicts())],
        [f"{work.stored.imported.name}: {text}" for work in works for text in work.draft.unapplied.values()],
    )

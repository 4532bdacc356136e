"""Exporting a project's documents as the annotator has left them."""

from collections.abc import Sequence

from atc_core.actions import team
from atc_core.actions.desk import Desk, Work
from atc_core.actions.suggesting import Suggester
from atc_core.documents.annotations import Link
from atc_core.documents.document import one_line
from atc_core.documents.memory import without_full_collections
from atc_core.formats.base import Format
from atc_core.formats.brat.writing import format_link
from atc_core.formats.writing import as_one_file, file_name_for, losses, zip_of
from atc_core.workspace import listing
from atc_core.workspace.assignments import assigned_blind
from atc_core.workspace.listing import Entry
from atc_core.workspace.runs import load_runs


@without_full_collections()
def export(suggester: Suggester, ids: Sequence[int], format_: Format) -> bytes:
    """Suggestions go only into a format that marks them as such."""
    suggester.desk.require("annotator")
    desk = suggester.desk
    with desk.workspace.reading() as db:
        allowed = {entry.id for entry in listing.entries(db, desk.seat, "all")}
        works = desk.load(db, [each for each in ids if each in allowed or desk.seat.is_manager])
        # What is still disputed is never written as settled, and what is still hidden stays so.
        works = [work for work in works if work.draft.finished or not work.jury]
        open_ids = [
            work.id for work in works if not (desk.in_team and assigned_blind(db, desk.seat, work.id))
        ]
        runs = load_runs(db, desk.seat, open_ids, suggester.key) if format_.marks_sources else {}
    documents = [
        work.draft.with_suggestions(runs[work.id].result.by_span if work.id in runs else {})
        if format_.marks_sources
        else work.draft.as_decided()
        for work in works
    ]
    return as_one_file(documents, format_, desk.scheme)


def export_everybody(desk: Desk, format_: Format) -> bytes:
    """A zip with one export for each annotator, of the documents that they have finished."""
    files = {}
    for number, person in enumerate(team.members(desk), 1):
        theirs = desk.of(person.id)
        with desk.workspace.reading() as db:
            ids = [entry.id for entry in listing.entries(db, theirs.seat, "finished")]
        if ids:
            name = file_name_for(f"{number} {person.name}".replace("/", "_").replace("\\", "_"))
            files[name + format_.suffix] = export(Suggester(theirs, theirs.settings()), ids, format_)
    return zip_of(files)


def left_out(desk: Desk, ids: Sequence[int], format_: Format) -> list[str]:
    """What these documents have that the format cannot hold."""
    with desk.workspace.reading() as db:
        works = desk.load(db, ids)
    return losses([work.draft.as_decided() for work in works], format_, desk.scheme)


def affected_lines(desk: Desk, entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    """The lines that edits have dropped, and those still there that break a rule."""
    with desk.workspace.reading() as db:
        works = desk.load(db, [entry.id for entry in entries if entry.dropped or entry.conflicts])

    def lines(work: Work, links: Sequence[Link]) -> list[str]:
        return [f"{work.stored.imported.name}: {one_line(format_link(link))}" for link in links]

    dropped = [line for work in works for line in lines(work, work.draft.dropped)]
    return dropped, [line for work in works for line in lines(work, work.draft.conflicts())]

"""Exporting a project's documents as the annotator has left them."""

from collections.abc import Sequence

from atc_core.actions.desk import Desk, Work
from atc_core.actions.suggesting import Suggester
from atc_core.documents.annotations import ForeignLine, Link
from atc_core.documents.document import one_line
from atc_core.formats.base import Format
from atc_core.formats.brat.writing import format_link
from atc_core.formats.writing import as_one_file, losses
from atc_core.workspace.listing import Entry
from atc_core.workspace.runs import load_runs


def export(suggester: Suggester, ids: Sequence[int], format_: Format) -> bytes:
    """Suggestions go only into a format that marks them as such."""
    desk = suggester.desk
    with desk.workspace.reading() as db:
        works = desk.load(db, ids)
        runs = load_runs(db, desk.seat, ids, suggester.key) if format_.marks_sources else {}
    documents = [
        work.draft.with_suggestions(runs[work.id].result.by_span if work.id in runs else {})
        if format_.marks_sources
        else work.draft.as_decided()
        for work in works
    ]
    return as_one_file(documents, format_, desk.scheme)


def left_out(desk: Desk, ids: Sequence[int], format_: Format) -> list[str]:
    """What these documents have that the format cannot hold."""
    if ForeignLine in format_.holds:
        return []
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

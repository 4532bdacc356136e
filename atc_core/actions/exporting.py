"""Exporting a project's documents as the annotator has left them."""

from collections.abc import Sequence

from atc_core.actions.suggesting import Suggester
from atc_core.formats import Format
from atc_core.formats.writing import as_one_file
from atc_core.workspace.runs import load_runs


def export(suggester: Suggester, ids: Sequence[int], format_: Format) -> bytes:
    """Suggestions go only into a format that marks them as such."""
    desk = suggester.desk
    with desk.workspace.reading() as db:
        works = desk.load(db, ids)
        runs = load_runs(db, desk.seat, ids, suggester.key) if format_.marks_sources else {}
    documents = [
        work.draft.with_suggestions(runs[work.id].result.by_span)
        if work.id in runs
        else work.draft.as_decided()
        for work in works
    ]
    return as_one_file(documents, format_, desk.scheme)

"""Exporting a project's documents as the annotator has left them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from atc_core.actions import ProjectContext, blindness
from atc_core.actions.blindness import Cover
from atc_core.actions.suggest.suggester import Suggester
from atc_core.actions.team import managing
from atc_core.documents.annotations import Link
from atc_core.documents.editing.showing import with_suggestions
from atc_core.formats.base import Format
from atc_core.formats.brat.writing import format_link
from atc_core.formats.writing import as_one_file, file_name_for, losses, name_in, zip_of
from atc_core.pipeline import advise
from atc_core.support import one_line
from atc_core.support.memory import without_full_collections
from atc_core.workspace import listing, projects
from atc_core.workspace.documents import unique_names
from atc_core.workspace.listing import Entry
from atc_core.workspace.runs import list_runs, load_runs


@without_full_collections()
def export(suggester: Suggester, ids: Sequence[int], format_: Format) -> bytes:
    """The documents as one file. Only a format that marks suggestions gets them, if not outdated."""
    context = suggester.context
    with context.reading("annotator") as db:
        allowed = {entry.id for entry in listing.entries(db, context.scope, "all")}
        loaded = context.load(db, [each for each in ids if each in allowed or context.scope.is_manager])
        # What is still disputed is never written as settled.
        loaded = [opened for opened in loaded if opened.draft.finished or not opened.jury]
        names = unique_names(db, context.project, partial(name_in, format_))
        now = projects.pool_version(db, context.scope)
        runs = (
            load_runs(db, context.scope, [w.id for w in loaded], suggester.key)
            if format_.marks_sources
            else {}
        )
    documents = []
    for cover in blindness.admit(context, loaded):
        opened, run = cover.opened, runs.get(cover.opened.id)
        draft, result = opened.draft, run.result if run and not suggester.is_outdated(run.pool, now) else None
        suggestions = advise(draft, result, suggester.links and not cover.blind).suggestions
        annotated = with_suggestions(draft, suggestions) if format_.marks_sources else draft.as_decided()
        documents.append(replace(cover.applied_to(annotated), name=names[opened.id]))
    return as_one_file(documents, format_, context.scheme)


def export_everybody(context: ProjectContext, format_: Format, practice: bool = False) -> bytes:
    """A zip with one export for each annotator, of the documents that they have finished."""
    files = {}
    for number, person in enumerate(managing.members(context), 1):
        theirs = context.of(person.id)
        with context.reading() as db:
            ids = [entry.id for entry in listing.entries(db, theirs.scope, "finished", practice=practice)]
        if ids:
            name = file_name_for(f"{number} {person.name}".replace("/", "_").replace("\\", "_"))
            files[name + format_.suffix] = export(Suggester(theirs, theirs.settings()), ids, format_)
    return zip_of(files)


def left_out(context: ProjectContext, ids: Sequence[int], format_: Format) -> list[str]:
    """What these documents have that the format cannot hold."""
    with context.reading() as db:
        loaded, blind = context.load(db, ids), blindness.blind_documents(db, context, ids)
    covers = (Cover(opened, opened.id in blind and bool(opened.stored.mode)) for opened in loaded)
    visible = [cover.applied_to(cover.opened.draft.as_decided()) for cover in covers]
    return losses(visible, format_, context.scheme)


def count_withheld(context: ProjectContext, entries: Sequence[Entry]) -> int:
    """How many components an export leaves out, since they are still to be labelled blind."""
    with context.reading() as db:
        blind = blindness.blind_documents(db, context, [entry.id for entry in entries if entry.mode])
    return sum(entry.components - entry.decided for entry in entries if entry.id in blind)


def count_outdated(suggester: Suggester, entries: Sequence[Entry]) -> int:
    """How many documents with undecided components have only votes that an export leaves out."""
    context = suggester.context
    with context.reading() as db:
        now, runs = projects.pool_version(db, context.scope), list_runs(db, context.scope, suggester.key)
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


def affected_lines(context: ProjectContext, entries: Sequence[Entry]) -> AffectedLines:
    with context.reading() as db:
        loaded = context.load(
            db, [entry.id for entry in entries if entry.dropped or entry.conflicts or entry.unapplied]
        )
    covers = blindness.admit(context, loaded)

    def lines(cover: Cover, links: Sequence[Link]) -> list[str]:
        return [f"{cover.opened.name}: {one_line(format_link(link))}" for link in cover.visible(links)]

    return AffectedLines(
        [line for cover in covers for line in lines(cover, cover.opened.draft.dropped)],
        [line for cover in covers for line in lines(cover, cover.opened.draft.conflicts())],
        [f"{opened.name}: {text}" for opened in loaded for text in opened.draft.unapplied.values()],
    )

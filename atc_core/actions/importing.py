"""Adding documents to a project, and removing them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from atc_core.actions import ProjectContext, jobs
from atc_core.actions.team.settling import settle_all
from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.documents.scheme import parse_scheme, scheme_of_labels
from atc_core.formats.base import Reading
from atc_core.formats.limits import MB
from atc_core.formats.split import is_for_training
from atc_core.support import AtcError
from atc_core.workspace import Database, documents, projects
from atc_core.workspace.assignments import remove_assignments
from atc_core.workspace.decisions import beginners, finishers
from atc_core.workspace.documents import Mode

Purpose = Literal["check", "afresh", "pool"]

_NO_EXAMPLE = "{} cannot join the pool: it needs a person’s label on every component."


@dataclass
class ImportReport:
    added: int = 0
    added_to_pool: int = 0
    already_there: int = 0
    # Of those already there, the ones that now serve the new purpose too.
    repurposed: int = 0
    # Those that were there already, and that a train-test-split.csv has moved.
    moved_to_pool: int = 0
    moved_to_queue: int = 0
    # Those that it lists for training, and that stay to be annotated too, since somebody has begun them.
    kept_in_queue: int = 0
    changed: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def likely_purpose(texts: Sequence[AnnotatedText]) -> Purpose:
    """Guesses what texts are for. One type on all spans is a placeholder, as brat demands a type."""
    labels = {component.label for text in texts for component in text.components}
    return "check" if len(labels) > 1 else "afresh"


def import_documents(
    context: ProjectContext,
    texts: Sequence[AnnotatedText],
    purpose: Purpose,
    split: Mapping[str, bool] | None = None,
) -> ImportReport:
    """Stores all the texts or none. A changed one is added beside the earlier one and its decisions.

    `split` sends the documents that it lists for training to the pool, also those that are there already.
    """
    context.require("manager")
    report = ImportReport()
    for_pool = [text for text in texts if split and is_for_training(split, text.name)]
    texts = [text for text in texts if not (split and is_for_training(split, text.name))]
    with context.writing() as db:
        if split:
            _follow_split(db, context, split, "check" if purpose == "pool" else purpose, report)
        _store(db, context, texts, None if purpose == "pool" else purpose, report)
        if for_pool:
            _store(db, context, for_pool, None, report)
    report.refusals = list(dict.fromkeys(report.refusals))
    return report


def count_listed(context: ProjectContext, split: Mapping[str, bool]) -> tuple[int, int]:
    """How many of the project's documents the split lists for training, and how many for testing."""
    with context.reading() as db:
        listed = [is_for_training(split, found.name) for found in documents.identities(db, context.project)]
    return listed.count(True), listed.count(False)


def _follow_split(
    db: Database, context: ProjectContext, split: Mapping[str, bool], mode: Mode, report: ImportReport
) -> None:
    project, known = context.project, documents.identities(db, context.project)
    training = [found.id for found in known if found.mode and is_for_training(split, found.name)]
    test = [found for found in known if found.in_pool and is_for_training(split, found.name) is False]
    begun, finished, pooled, leaving = beginners(db, training), finishers(db, training), [], []
    for opened in context.load(db, training):
        if not opened.draft.as_decided().as_example():
            report.refusals.append(_NO_EXAMPLE.format(opened.name))
            continue
        pooled.append(opened.id)
        if set(begun[opened.id]) <= set(finished[opened.id]):
            leaving.append(opened.id)
    documents.update_documents(db, project, pooled, in_pool=True)
    documents.update_documents(db, project, leaving, mode=None)
    remove_assignments(db, leaving)
    documents.update_documents(db, project, [found.id for found in test], in_pool=False)
    documents.update_documents(db, project, [found.id for found in test if not found.mode], mode=mode)
    report.moved_to_pool, report.kept_in_queue = len(leaving), len(pooled) - len(leaving)
    report.moved_to_queue = len(test)
    if pooled or test:
        projects.note_pool_edited(db, context.scope)
        if projects.get_position(db, context.scope) in leaving:
            projects.set_position(db, context.scope, 0)
        if context.in_team:
            settle_all(db, context)


def _store(
    db: Database,
    context: ProjectContext,
    texts: Sequence[AnnotatedText],
    mode: Mode | None,
    report: ImportReport,
) -> None:
    known = {(found.name, found.digest): found for found in documents.identities(db, context.project)}
    names = {name for name, _ in known}
    new: dict[tuple[str, str], AnnotatedText] = {}
    repurposed = []
    for text in texts:
        identity = text.name, documents.content_digest(text, context.scheme)
        if mode is None and not text.as_example():
            report.refusals.append(_NO_EXAMPLE.format(text.name))
        elif identity in known or identity in new:
            report.already_there += 1
            if (found := known.get(identity)) and not (found.mode if mode else found.in_pool):
                repurposed.append(found.id)
        else:
            new[identity] = text
    added = documents.add_documents(db, context.project, list(new.values()), mode)
    new_use = {"mode": mode} if mode else {"in_pool": True}
    documents.update_documents(db, context.project, repurposed, **new_use)
    if touched := added + repurposed:
        if mode:
            projects.set_position(db, context.scope, touched[0])
        else:
            projects.note_pool_edited(db, context.scope)
    report.added += len(added)
    report.added_to_pool += 0 if mode else len(added)
    report.repurposed += len(repurposed)
    report.changed += [name for name, _ in new if name in names]


def scheme_for(reading: Reading) -> LabelScheme:
    """A scheme that fits the upload: from its annotation.conf, or else from its own labels."""
    if conf := reading.annotation_conf:
        with suppress(AtcError):
            scheme = parse_scheme(conf.read(MB), conf.name)
            if any(map(scheme.find, reading.foreign_types)):
                return scheme
    return scheme_of_labels(
        label for label, _ in (reading.foreign_types | reading.given_labels).most_common()
    )


def delete_documents(context: ProjectContext, ids: Sequence[int]) -> None:
    """Deletes the documents with their decisions and votes, and ends the jobs about them."""
    with context.writing("manager") as db:
        pooled = {found.id for found in documents.identities(db, context.project) if found.in_pool}
        # A finished document is in the pool of whoever finished it.
        if finishers(db, ids) or pooled.intersection(ids):
            projects.note_pool_edited(db, context.scope)
        documents.delete_documents(db, context.project, ids)
    gone = [context.subject("pool", context.project.id), *(context.subject("document", id_) for id_ in ids)]
    jobs.end(gone, "documents were deleted")

"""Adding documents to a project, and removing them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from atc_core.actions.desk import Desk
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import LabelScheme, parse_scheme, scheme_of_labels
from atc_core.errors import AtcError
from atc_core.formats.base import Reading
from atc_core.formats.limits import MB
from atc_core.workspace import documents, listing, projects
from atc_core.workspace.documents import Mode
from atc_core.workspace.rows import Database

Purpose = Literal["check", "afresh", "pool"]


@dataclass
class ImportReport:
    added: int = 0
    added_to_pool: int = 0
    already_there: int = 0
    # Of those already there, the ones that now serve the new purpose too.
    repurposed: int = 0
    changed: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def likely_purpose(texts: Sequence[AnnotatedText]) -> Purpose:
    """When all spans have one type, it is only there because brat demands one."""
    return (
        "check" if len({component.label for text in texts for component in text.components}) > 1 else "afresh"
    )


def import_documents(
    desk: Desk, texts: Sequence[AnnotatedText], purpose: Purpose, for_pool: Sequence[AnnotatedText] = ()
) -> ImportReport:
    """All are stored or none. A changed document is added beside the earlier one, whose decisions stay."""
    desk.require("manager")
    report = ImportReport()
    with desk.workspace.writing() as db:
        _store(db, desk, texts, None if purpose == "pool" else purpose, report)
        if for_pool:
            _store(db, desk, for_pool, None, report)
    return report


def _store(
    db: Database, desk: Desk, texts: Sequence[AnnotatedText], mode: Mode | None, report: ImportReport
) -> None:
    known = {(found.name, found.digest): found for found in documents.identities(db, desk.project)}
    names = {name for name, _ in known}
    new: dict[tuple[str, str], AnnotatedText] = {}
    repurposed = []
    for text in texts:
        identity = text.name, documents.content_digest(text, desk.scheme)
        if mode is None and not text.as_example():
            report.refusals.append(
                f"{text.name} cannot join the pool: it needs a person’s label on every component."
            )
        elif identity in known or identity in new:
            report.already_there += 1
            if (found := known.get(identity)) and not (found.mode if mode else found.in_pool):
                repurposed.append(found.id)
        else:
            new[identity] = text
    added = documents.add_documents(db, desk.project, list(new.values()), mode)
    documents.update_documents(db, desk.project, repurposed, **{"mode": mode} if mode else {"in_pool": True})
    if touched := added + repurposed:
        if mode:
            projects.set_position(db, desk.seat, touched[0])
        else:
            projects.note_pool_edited(db, desk.seat)
    report.added += len(added)
    report.added_to_pool += 0 if mode else len(added)
    report.repurposed += len(repurposed)
    report.changed += [name for name, _ in new if name in names]


def scheme_for(reading: Reading) -> LabelScheme:
    """For an upload that the project's labels do not fit: its annotation.conf, or else its own labels."""
    if conf := reading.annotation_conf:
        with suppress(AtcError):
            scheme = parse_scheme(conf.read(MB), conf.name)
            if any(map(scheme.find, reading.foreign_types)):
                return scheme
    return scheme_of_labels(label for label, _ in reading.foreign_types.most_common())


def delete_documents(desk: Desk, ids: Sequence[int]) -> None:
    """Their decisions and votes go with them."""
    desk.require("manager")
    with desk.workspace.writing() as db:
        if desk.in_team or {entry.id for entry in listing.entries(db, desk.seat, "pool")}.intersection(ids):
            projects.note_pool_edited(db, desk.seat)
        documents.delete_documents(db, desk.project, ids)

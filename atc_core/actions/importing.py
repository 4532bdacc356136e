"""Adding documents to a project, and removing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from atc_core.actions.desk import Desk
from atc_core.documents.annotations import AnnotatedText
from atc_core.workspace import documents, listing, projects

Purpose = Literal["check", "afresh", "pool"]


@dataclass
class ImportReport:
    added: int = 0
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


def import_documents(desk: Desk, texts: Sequence[AnnotatedText], purpose: Purpose) -> ImportReport:
    """A changed document is added beside the earlier one, whose decisions stay."""
    report = ImportReport()
    mode = None if purpose == "pool" else purpose
    with desk.workspace.writing() as db:
        known = {(found.name, found.digest): found for found in documents.identities(db, desk.project)}
        names = {name for name, _ in known}
        new: dict[tuple[str, str], AnnotatedText] = {}
        repurposed = []
        for text in texts:
            identity = text.name, documents.content_digest(text, desk.scheme)
            if mode is None and not text.as_example():
                report.refusals.append(
                    f"{text.name} cannot join the pool: it needs a label on every component."
                )
            elif identity in known or identity in new:
                report.already_there += 1
                if (found := known.get(identity)) and not (found.mode if mode else found.in_pool):
                    repurposed.append(found.id)
            else:
                new[identity] = text
        added = documents.add_documents(db, desk.project, list(new.values()), mode)
        documents.update_documents(
            db, desk.project, repurposed, **{"mode": mode} if mode else {"in_pool": True}
        )
        if touched := added + repurposed:
            if mode:
                projects.set_position(db, desk.seat, touched[0])
            else:
                projects.note_pool_edited(db, desk.seat)
    report.added, report.repurposed = len(added), len(repurposed)
    report.changed = [name for name, _ in new if name in names]
    return report


def delete_documents(desk: Desk, ids: Sequence[int]) -> None:
    """Their decisions and votes go with them."""
    with desk.workspace.writing() as db:
        if {entry.id for entry in listing.entries(db, desk.seat, "pool")}.intersection(ids):
            projects.note_pool_edited(db, desk.seat)
        documents.delete_documents(db, desk.project, ids)

"""Imported documents. Their bytes never change."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import TypeAdapter

from atc_core.documents import AnnotatedText, Block, Component, LabelScheme, Suggestion, digest
from atc_core.documents.annotations import Absence, ArgumentLink, Origin, Source
from atc_core.documents.layout import title_of
from atc_core.documents.questions import link_question_named
from atc_core.formats.brat.reading import read_brat
from atc_core.formats.brat.writing import write_standoff
from atc_core.support import one_line
from atc_core.support.wording import numbered
from atc_core.workspace.projects import Project
from atc_core.workspace.rows import Database, Row, batches, rows_about
from atc_core.workspace.tables import contents, documents

Mode = Literal["check", "afresh"]

_PROVENANCE = TypeAdapter(dict[str, tuple[Source, bool, Suggestion | None]])
_STORED = (
    sa.select(
        *documents.c["project_id", "name", "mode", "in_pool", "practice", "fingerprint", "versions_wanted"]
    )
    .add_columns(*contents.c["document_id", "text", "standoff", "provenance", "blocks"])
    .join_from(documents, contents)
)
# The open documents are read again with every edit.
_read_brat = lru_cache(maxsize=128)(read_brat)


@dataclass(frozen=True)
class StoredDocument:
    id: int
    mode: Mode | None
    in_pool: bool
    practice: bool
    imported: AnnotatedText
    fingerprint: str = ""
    versions_wanted: int = 1


@dataclass(frozen=True)
class Identity:
    id: int
    name: str
    digest: str
    mode: Mode | None
    in_pool: bool
    fingerprint: str


def content_digest(annotated: AnnotatedText, scheme: LabelScheme) -> str:
    return _digest(annotated, _standoff(annotated, scheme))


def _digest(annotated: AnnotatedText, standoff: str | None) -> str:
    return digest(annotated.text, standoff or "", _provenance(annotated))


def _standoff(annotated: AnnotatedText, scheme: LabelScheme) -> str | None:
    """The document's .ann file. Whatever format it came in, it is stored as brat."""
    if annotated.standoff or annotated.components or annotated.links:
        return write_standoff(annotated, scheme)
    return annotated.standoff


def _provenance(annotated: AnnotatedText) -> Any:
    """The origins that are not just “imported” by id, and those of absences by their question's name."""
    origins = {c.id: Origin(c.source, c.suggestion, c.blind) for c in annotated.components}
    origins |= {link.id: link.origin for link in annotated.links if isinstance(link, ArgumentLink)}
    origins = {id_: origin for id_, origin in origins.items() if origin != Origin()}
    origins |= {absence.question.name: absence.origin for absence in annotated.absences}
    return _PROVENANCE.dump_python(
        {n: (o.source, o.blind, o.suggestion) for n, o in origins.items()}, mode="json"
    )


def identities(db: Database, project: Project) -> list[Identity]:
    """The names and hashes of the user's own documents, the oldest first."""
    columns = documents.c["id", "name", "digest", "mode", "in_pool", "fingerprint"]
    query = (
        sa.select(*columns)
        .order_by(documents.c.id)
        .where(documents.c.project_id == project.id, ~documents.c.practice)
    )
    return [Identity(*row) for row in db.execute(query)]


def unique_names(db: Database, project: Project, spelled: Callable[[str], str] = str) -> dict[int, str]:
    """Each document's name by id. A later document of the same name gets a number."""
    query = sa.select(*documents.c["id", "name"]).filter_by(project_id=project.id)
    rows = db.execute(query.order_by(documents.c.practice, documents.c.id)).all()
    return dict(zip((row.id for row in rows), numbered(spelled(row.name) for row in rows), strict=True))


def add_documents(
    db: Database, project: Project, texts: Sequence[AnnotatedText], mode: Mode | None, practice: bool = False
) -> list[int]:
    """Stores the texts and returns their ids. With no mode they go to the pool alone."""
    if not texts:
        return []
    shared = {"project_id": project.id, "mode": mode, "in_pool": mode is None, "practice": practice}
    standoffs = [_standoff(annotated, project.scheme) for annotated in texts]
    rows = [
        shared
        | {
            "name": annotated.name,
            "digest": "practice" if practice else _digest(annotated, standoff),
            "title": one_line(title_of(annotated.document, project.scheme.first_line_is_title))[:200],
            "components": len(annotated.components),
            "fingerprint": annotated.document.fingerprint,
        }
        for annotated, standoff in zip(texts, standoffs, strict=True)
    ]
    ids = list(db.scalars(documents.insert().returning(documents.c.id, sort_by_parameter_order=True), rows))
    stored = [
        {
            "document_id": document_id,
            "text": annotated.text.encode(),
            "standoff": None if standoff is None else standoff.encode(),
            "provenance": _provenance(annotated),
            "blocks": list(map(astuple, annotated.blocks)),
            "searchable": searchable(f"{annotated.name} {annotated.text}"),
        }
        for document_id, annotated, standoff in zip(ids, texts, standoffs, strict=True)
    ]
    db.execute(contents.insert(), stored)
    return ids


def searchable(text: str) -> str:
    """The text in lower case and on one line. SQLite ignores case for ASCII letters only."""
    return one_line(text).casefold()


def load_documents(db: Database, project: Project, ids: Sequence[int]) -> list[StoredDocument]:
    """The project's documents with these ids, in that order, without those that do not exist."""
    found = {
        row.document_id: StoredDocument(
            row.document_id,
            row.mode,
            row.in_pool,
            row.practice,
            _parse(row, project.scheme),
            row.fingerprint,
            row.versions_wanted,
        )
        for row in rows_about(db, _STORED, ids)
        if row.project_id == project.id
    }
    return [found[document_id] for document_id in ids if document_id in found]


def _parse(row: Row, scheme: LabelScheme) -> AnnotatedText:
    standoff = None if row.standoff is None else row.standoff.decode()
    annotated = _read_brat(row.name, row.text.decode(), standoff, scheme)
    if row.blocks:
        annotated = replace(annotated, blocks=tuple(Block(*fields) for fields in row.blocks))
    if not row.provenance:
        return annotated
    stored = _PROVENANCE.validate_python(row.provenance)
    known = {name: Origin(source, suggestion, blind) for name, (source, blind, suggestion) in stored.items()}

    def restore(component: Component) -> Component:
        origin = known.get(component.id, Origin())
        return replace(component, source=origin.source, blind=origin.blind, suggestion=origin.suggestion)

    # An id has no space in it.
    absences = tuple(Absence(link_question_named(name), known[name]) for name in known if " " in name)
    return replace(
        annotated.with_origins(known), components=tuple(map(restore, annotated.components)), absences=absences
    )


def update_documents(db: Database, project: Project, ids: Sequence[int], **values: object) -> None:
    for batch in batches(ids):
        db.execute(documents.update().where(_among(project, batch)).values(**values))


def delete_documents(db: Database, project: Project, ids: Sequence[int]) -> None:
    for batch in batches(ids):
        db.execute(documents.delete().where(_among(project, batch)))


def _among(project: Project, ids: Sequence[int]) -> sa.ColumnElement[bool]:
    return sa.and_(documents.c.project_id == project.id, documents.c.id.in_(ids))

"""The record of which labels may have reached whose eyes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from atc_core.workspace.projects import AnnotatorScope
from atc_core.workspace.rows import Database, batches
from atc_core.workspace.tables import assignments, documents, of_annotator, progress, sightings

WHOLE_TEXT = 2**31 - 1

_AMONG = sa.bindparam("fingerprints", expanding=True, type_=sa.String)
_SIGHTINGS = sa.select(*sightings.c["fingerprint", "first_letter", "end_letter", "tab", "time"]).where(
    sightings.c.person == sa.bindparam("person"), sightings.c.fingerprint.in_(_AMONG)
)


_UNFINISHED = (
    sa.select(documents.c.fingerprint, assignments.c.blind)
    .outerjoin_from(documents, assignments, of_annotator(assignments))
    .where(
        documents.c.project_id == sa.bindparam("project_id"),
        documents.c.fingerprint.in_(_AMONG),
        documents.c.mode.is_not(None),
        ~sa.exists().where(of_annotator(progress), progress.c.finished),
    )
)


@dataclass(frozen=True)
class Sighting:
    """The labels in one stretch of a text. Its offsets count letters, so that it fits every copy."""

    fingerprint: str
    first_letter: int = 0
    end_letter: int = WHOLE_TEXT
    # The browser tab that was sent them ahead of time, and may yet report that it never showed them.
    tab: str = ""
    time: float = field(default=0, compare=False)

    @property
    def is_whole(self) -> bool:
        return self.end_letter == WHOLE_TEXT


def links_of(fingerprint: str) -> Sighting:
    """Stands for a text's attributes and relations. It covers no letter, and so no label."""
    return Sighting(fingerprint, -1, 0)


def sightings_of(db: Database, person: str, fingerprints: Collection[str]) -> dict[str, set[Sighting]]:
    found: dict[str, set[Sighting]] = defaultdict(set)
    for batch in batches(list(fingerprints)):
        for row in db.execute(_SIGHTINGS, {"person": person, "fingerprints": batch}).all():
            found[row.fingerprint].add(Sighting(*row))
    return found


def unrecorded(db: Database, person: str, wanted: Collection[Sighting]) -> set[Sighting]:
    """The sightings that are not yet covered by this person's record."""
    known = sightings_of(db, person, {each.fingerprint for each in wanted})
    return {each for each in wanted if known[each.fingerprint].isdisjoint({each, Sighting(each.fingerprint)})}


def add_sightings(db: Database, person: str, wanted: Collection[Sighting]) -> None:
    if new := unrecorded(db, person, wanted):
        db.execute(sightings.insert(), [asdict(each) | {"person": person} for each in new])


def remove_sighting(db: Database, person: str, document_id: int, tab: str) -> None:
    fingerprint = sa.select(documents.c.fingerprint).filter_by(id=document_id).scalar_subquery()
    db.execute(sightings.delete().filter_by(person=person, fingerprint=fingerprint, tab=tab))


def unfinished_copies(
    db: Database, scope: AnnotatorScope, fingerprints: Collection[str]
) -> list[tuple[str, bool]]:
    """Those of the texts that the annotator may still label, each with whether it is assigned blind."""
    return [
        (row.fingerprint, bool(row.blind))
        for batch in batches(list(fingerprints))
        for row in db.execute(_UNFINISHED, scope.key | {"fingerprints": batch}).all()
    ]

"""Seen labels are recorded by text, stances and relations have their own disputes, and audits are stored."""

import json
import zlib

import sqlalchemy as sa
from alembic import op

from atc_core.documents.document import Document
from atc_core.workspace.runs import unpack

revision = "2"
down_revision = "1"


def upgrade() -> None:
    _change_tables()
    db, known = op.get_bind(), sa.MetaData()
    known.reflect(db)
    for fill in (_fingerprints, _sightings, _assignments, _doubts, _evaluations):
        fill(db, known)
    op.execute("UPDATE progress SET open_questions = components - decided")
    # Counting the disputes means replaying every version, which the app does when it next opens a project.
    db.execute(known.tables["facts"].insert().values(name="disputes uncounted", value=True))


def _change_tables() -> None:
    # Columns are only added and renamed. Rebuilding a table in SQLite would delete the rows that refer to it.
    for table, name, kind, default in (
        ("projects", "assigning", sa.Boolean(), sa.false()),
        ("documents", "fingerprint", sa.String(), sa.text("''")),
        ("documents", "versions_wanted", sa.Integer(), sa.text("1")),
        ("progress", "open_questions", sa.Integer(), sa.text("0")),
        ("progress", "unapplied", sa.Integer(), sa.text("0")),
        ("seats", "ranked_by", sa.String(), sa.text("''")),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.add_column("runs", sa.Column("doubt", sa.Float()))
    op.execute("ALTER TABLE offers RENAME COLUMN seen TO opened")
    op.create_index("documents_by_fingerprint", "documents", ["fingerprint"])
    op.create_table(
        "sightings",
        sa.Column("person", sa.String(), primary_key=True),
        sa.Column("fingerprint", sa.String(), primary_key=True),
        sa.Column("first_letter", sa.Integer(), primary_key=True),
        sa.Column("end_letter", sa.Integer(), primary_key=True),
        sa.Column("tab", sa.String(), primary_key=True),
        sa.Column("time", sa.Double(), nullable=False),
    )
    op.create_table(
        "audits",
        sa.Column(
            "project_id", sa.Integer(), sa.ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("annotator", sa.String(), primary_key=True),
        sa.Column("report", sa.LargeBinary(), nullable=False),
    )


def _fingerprints(db: sa.Connection, known: sa.MetaData) -> None:
    documents, contents = known.tables["documents"], known.tables["contents"]
    rows = db.execute(sa.select(*contents.c["document_id", "text"]))
    found = [{"wanted": id_, "fingerprint": Document(text.decode()).fingerprint} for id_, text in rows]
    if found:
        db.execute(documents.update().where(documents.c.id == sa.bindparam("wanted")), found)


def _sightings(db: sa.Connection, known: sa.MetaData) -> None:
    """Format 1 did not record what an undone edit had uncovered, so that unfinished text counts as seen."""
    op.execute(
        """
        INSERT INTO sightings (person, fingerprint, first_letter, end_letter, tab, time)
        SELECT DISTINCT annotator, fingerprint, 0, 2147483647, '', 0
        FROM documents JOIN (
            SELECT document_id, annotator FROM offers WHERE opened
            UNION SELECT document_id, annotator FROM decisions JOIN progress USING (document_id, annotator)
            WHERE kind = 'undo' AND NOT finished AND annotator <> 'adjudicated'
            UNION SELECT document_id, author FROM decisions WHERE annotator = 'adjudicated'
        ) AS seen ON seen.document_id = documents.id
        """
    )


def _assignments(db: sa.Connection, known: sa.MetaData) -> None:
    op.execute("UPDATE projects SET assigning = id IN (SELECT project_id FROM assignments)")
    op.execute(
        """
        UPDATE documents
        SET versions_wanted = (SELECT count(*) FROM assignments WHERE document_id = documents.id)
        WHERE id IN (SELECT document_id FROM assignments)
        """
    )


def _doubts(db: sa.Connection, known: sa.MetaData) -> None:
    runs = known.tables["runs"]
    for row in db.execute(sa.select(*runs.primary_key.columns)).all():
        packed = db.execute(sa.select(runs.c.result).filter_by(**row._asdict())).scalar_one()
        db.execute(runs.update().filter_by(**row._asdict()).values(doubt=unpack(packed).doubt))


def _evaluations(db: sa.Connection, known: sa.MetaData) -> None:
    """Marks the runs that lack votes, and names the texts whose labels each run shows."""
    evaluations, documents = known.tables["evaluations"], known.tables["documents"]
    rows = db.execute(sa.select(*documents.c["project_id", "name", "fingerprint"]))
    fingerprints = {(project_id, name): fingerprint for project_id, name, fingerprint in rows}
    for row in db.execute(sa.select(evaluations)).all():
        record, summary = json.loads(zlib.decompress(row.record)), dict(row.summary)
        for document in record["documents"]:
            document["fingerprint"] = fingerprints.get((row.project_id, document["name"]), "")
        if record["reasons"]:
            summary["Scored on"] += ", INCOMPLETE: some rounds gave no vote"
        values = {"record": zlib.compress(json.dumps(record).encode()), "summary": summary}
        db.execute(evaluations.update().filter_by(id=row.id).values(values))

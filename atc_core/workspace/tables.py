"""The tables as they are today. A change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()
ANNOTATOR = sa.bindparam("annotator", type_=sa.String)


def _belongs_to(table: str, primary_key: bool = False) -> sa.Column[int]:
    target = sa.ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, target, nullable=False, primary_key=primary_key)


facts = sa.Table(
    "facts",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

projects = sa.Table(
    "projects",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.String, nullable=False, unique=True),
    sa.Column("scheme", sa.JSON, nullable=False),
    # Null leaves it to the size of the user's own pool.
    sa.Column("use_samples", sa.Boolean),
    # Counts the changes that the user made to the pool on purpose.
    sa.Column("pool_edition", sa.Integer, nullable=False, default=0),
    # Once documents have been assigned, annotators see only their own, also when all are taken back.
    sa.Column("assigning", sa.Boolean, nullable=False, server_default=sa.false()),
    # Whether models suggest attributes and relations.
    sa.Column("links", sa.Boolean, nullable=False, server_default=sa.false()),
    sqlite_autoincrement=True,
)

documents = sa.Table(
    "documents",
    metadata,
    # Never reused, so that an edit waiting in a browser cannot land on another document.
    sa.Column("id", sa.Integer, primary_key=True),
    _belongs_to("project"),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("digest", sa.String, nullable=False),
    # check or afresh; null for a document that is only in the pool.
    sa.Column("mode", sa.String),
    sa.Column("in_pool", sa.Boolean, nullable=False),
    sa.Column("practice", sa.Boolean, nullable=False),
    sa.Column("title", sa.String, nullable=False),
    sa.Column("components", sa.Integer, nullable=False),
    # Equal for copies of a text.
    sa.Column("fingerprint", sa.String, nullable=False, server_default=""),
    # How many annotators are to finish it before it is settled.
    sa.Column("versions_wanted", sa.Integer, nullable=False, server_default="1"),
    sa.UniqueConstraint("project_id", "name", "digest"),
    sa.Index("documents_by_fingerprint", "fingerprint"),
    sa.Index("documents_by_project", "project_id", "practice", "mode"),
    sqlite_autoincrement=True,
)

# Apart from `documents`, so that lists and counts read no text.
contents = sa.Table(
    "contents",
    metadata,
    _belongs_to("document", primary_key=True),
    sa.Column("text", sa.LargeBinary, nullable=False),
    sa.Column("standoff", sa.LargeBinary),
    # What brat has no place for: the origins and votes that came with it, by id, and confirmed absences.
    sa.Column("provenance", sa.JSON, nullable=False),
    sa.Column("searchable", sa.Text, nullable=False),
    # What its file says about its layout: each block's start, end and kind.
    sa.Column("blocks", sa.JSON),
)

decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _belongs_to("project"),
    _belongs_to("document"),
    sa.Column("annotator", sa.String, nullable=False),
    # Who made it. That is the annotator, except in the adjudicated version.
    sa.Column("author", sa.String, nullable=False),
    sa.Column("client", sa.String, nullable=False),
    sa.Column("sequence", sa.Integer, nullable=False),
    sa.Column("time", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
    sa.Column("on_screen", sa.JSON, nullable=False),
    sa.UniqueConstraint("client", "sequence"),
    sa.Index("decisions_by_document", "document_id", "annotator"),
    sqlite_autoincrement=True,
)

# Derived from the decisions and proposals, and written in their transaction.
progress = sa.Table(
    "progress",
    metadata,
    _belongs_to("document", primary_key=True),
    sa.Column("annotator", sa.String, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    *(
        sa.Column(name, sa.Integer, nullable=False)
        for name in (
            "components",
            "decided",
            "proposed",
            "flagged",
            "dropped",
            "conflicts",
            "offered",
            "taken",
        )
    ),
    sa.Column("finished", sa.Boolean, nullable=False),
    sa.Column("skipped", sa.Boolean, nullable=False),
    # What is still to be decided. In the adjudicated version, these are the disputes.
    sa.Column("open_questions", sa.Integer, nullable=False, server_default="0"),
    sa.Column("unapplied", sa.Integer, nullable=False, server_default="0"),
)

# What models have offered one annotator on one document, apart from the votes themselves.
offers = sa.Table(
    "offers",
    metadata,
    _belongs_to("document", primary_key=True),
    sa.Column("annotator", sa.String, primary_key=True),
    # The spans found in a plain text, and the pool that they were learned from.
    sa.Column("spans", sa.JSON(none_as_null=True)),
    sa.Column("pool_edition", sa.Integer, nullable=False, default=0),
    sa.Column("pool_growth", sa.Integer, nullable=False, default=0),
    # The model that found them; empty for `builtin`.
    sa.Column("finder", sa.String, nullable=False, server_default=""),
    # One minus the mean confidence of the current votes.
    sa.Column("doubt", sa.Float),
    # It has been sent to their browser, which may hold edits of it.
    sa.Column("opened", sa.Boolean, nullable=False, default=False),
)

# Whose eyes labels may have reached. It goes by the text, so it covers copies and outlasts a deletion.
sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("person", sa.String, primary_key=True),
    sa.Column("fingerprint", sa.String, primary_key=True),
    sa.Column("first_letter", sa.Integer, primary_key=True),
    sa.Column("end_letter", sa.Integer, primary_key=True),
    sa.Column("tab", sa.String, primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
)

# One annotator's position and settings in one project: the row of an AnnotatorScope.
seats = sa.Table(
    "seats",
    metadata,
    _belongs_to("project", primary_key=True),
    sa.Column("annotator", sa.String, primary_key=True),
    sa.Column("position", sa.Integer),
    sa.Column("settings", sa.JSON, nullable=False, default={}),
    sa.Column("blind", sa.Boolean, nullable=False, default=False),
    sa.Column("by_doubt", sa.Boolean, nullable=False, default=False),
    # Counts the changes that finishing documents made to the pool.
    sa.Column("pool_growth", sa.Integer, nullable=False, default=0),
    # Names the settings and the pool whose votes give `offers.doubt`.
    sa.Column("ranked_by", sa.String, nullable=False, server_default=""),
)

runs = sa.Table(
    "runs",
    metadata,
    _belongs_to("document", primary_key=True),
    sa.Column("annotator", sa.String, primary_key=True),
    sa.Column("settings_key", sa.String, primary_key=True),
    sa.Column("pool_edition", sa.Integer, nullable=False),
    sa.Column("pool_growth", sa.Integer, nullable=False),
    sa.Column("result", sa.LargeBinary, nullable=False),
    # One minus the mean confidence. Null with no votes.
    sa.Column("doubt", sa.Float),
)

# The latest report of each manager's audit.
audits = sa.Table(
    "audits",
    metadata,
    _belongs_to("project", primary_key=True),
    sa.Column("annotator", sa.String, primary_key=True),
    sa.Column("report", sa.LargeBinary, nullable=False),
)

evaluations = sa.Table(
    "evaluations",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _belongs_to("project"),
    sa.Column("annotator", sa.String, nullable=False),
    sa.Column("recipe_key", sa.String, nullable=False),
    # Its line in the table of runs, so that listing them scores nothing.
    sa.Column("summary", sa.JSON, nullable=False),
    sa.Column("record", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("project_id", "annotator", "recipe_key"),
    sqlite_autoincrement=True,
)

accounts = sa.Table(
    "accounts",
    metadata,
    # What other tables call `annotator`.
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("name", sa.String, nullable=False),
    # The name without case or spacing.
    sa.Column("login", sa.String, nullable=False, unique=True),
    sa.Column("role", sa.String, nullable=False),
    # Null for a closed account, whose work stays.
    sa.Column("password_hash", sa.String),
)

sign_ins = sa.Table(
    "sign_ins",
    metadata,
    sa.Column("token_hash", sa.String, primary_key=True),
    sa.Column("account_id", sa.String, sa.ForeignKey("accounts.id"), nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# Failed sign-ins, also under names that do not exist. The name is hashed, as people mistype passwords there.
attempts = sa.Table(
    "attempts",
    metadata,
    sa.Column("login_hash", sa.String, primary_key=True),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("next_allowed", sa.Double, nullable=False),
)

assignments = sa.Table(
    "assignments",
    metadata,
    _belongs_to("document", primary_key=True),
    sa.Column("annotator", sa.String, primary_key=True),
    _belongs_to("project"),
    sa.Column("blind", sa.Boolean, nullable=False),
    sa.Index("assignments_by_project", "project_id", "annotator"),
)

# Which process runs which job.
leases = sa.Table(
    "leases",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("holder", sa.String, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)


def of_annotator(table: sa.Table) -> sa.ColumnElement[bool]:
    """Joins the table to `documents`, for the annotator that the parameter of that name gives."""
    return (table.c.document_id == documents.c.id) & (table.c.annotator == ANNOTATOR)

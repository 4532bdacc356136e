"""Projects choose whether links are suggested, proposed spans name their model, and texts have a layout."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("projects", sa.Column("links", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("offers", sa.Column("finder", sa.String(), nullable=False, server_default=sa.text("''")))
    op.add_column("contents", sa.Column("blocks", sa.JSON()))
    # Earlier formats did not record when an imported link was shown to somebody who labelled blind.
    op.execute(
        """
        INSERT INTO sightings (person, fingerprint, first_letter, end_letter, tab, time)
        SELECT DISTINCT author, fingerprint, -1, 0, '', 0
        FROM decisions JOIN documents ON documents.id = decisions.document_id
        WHERE documents.components > 1
        """
    )

"""Since when a failed or cancelled run has kept its checkpoint for a retry."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("runs", sa.Column("resumable_since", sa.DateTime(timezone=True)))
    op.execute(
        "UPDATE runs SET resumable_since = finished_at"
        " WHERE status IN ('failed', 'cancelled') AND begun_attempt > 0"
    )
    kept = sa.text("resumable_since IS NOT NULL")
    op.create_index(
        "runs_resumable", "runs", ["resumable_since"], postgresql_where=kept, sqlite_where=kept
    )

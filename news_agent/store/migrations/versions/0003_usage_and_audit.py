"""Daily usage, the audit trail, and an index of failed runs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "daily_usage",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("step", sa.Text, primary_key=True),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("calls", sa.BigInteger, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("cost", sa.Double),
        sa.Index("daily_usage_by_day", "day"),
    )
    op.create_table(
        "spent_allowances",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("allowance", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("request_id", sa.Text),
        sa.Index("audit_entries_by_time", "at", "id"),
        sa.Index("audit_entries_by_user", "user_id", "at"),
    )
    failed = sa.text("error IS NOT NULL")
    op.create_index(
        "runs_failed", "runs", ["finished_at"], postgresql_where=failed, sqlite_where=failed
    )

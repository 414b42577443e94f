"""Watches, webhook deliveries and their secrets."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "watches",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column(
            "thread_key", sa.Text, sa.ForeignKey("threads.key", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("spec", sa.Text, nullable=False),
        sa.Column("feed_token", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("next_check_at", MOMENT),
        sa.Column("last_check_at", MOMENT),
        sa.Column("last_run_id", sa.Text),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("report_ids", sa.JSON, nullable=False),
        sa.Index("watches_by_user", "user_id", "created_at", "id"),
        sa.Index("watches_by_thread", "thread_key", unique=True),
        sa.Index("watches_by_feed_token", "feed_token", unique=True),
        sa.Index("watches_due", "next_check_at"),
    )
    op.create_table(
        "deliveries",
        sa.Column(
            "run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Index("deliveries_due", "due_at"),
    )
    op.create_table(
        "webhook_secrets",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("secret", sa.Text, nullable=False),
    )

"""What the next release adds to the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _add_allowance_tables()
    _add_upload_tables()


def _add_allowance_tables() -> None:
    op.create_table(
        "token_reservations",
        sa.Column("spender", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("spent", sa.BigInteger, nullable=False),
        sa.Column("reserved", sa.BigInteger, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.Index("token_reservations_by_user", "user_id"),
    )
    op.create_table(
        "user_groups",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("groups", sa.JSON, nullable=False),
    )


def _add_upload_tables() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("format", sa.Text, nullable=False),
        sa.Column("characters", sa.Integer, nullable=False),
        sa.Column("pages", sa.Integer),
        sa.Column("page_starts", sa.JSON, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Index("uploads_by_user", "user_id", "created_at", "id"),
    )
    op.create_table(
        "thread_uploads",
        sa.Column(
            "thread_key",
            sa.Text,
            sa.ForeignKey("threads.key", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column(
            "upload_id", sa.Text, sa.ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("named_at", MOMENT, nullable=False),
        sa.Index("thread_uploads_by_upload", "upload_id"),
    )

"""What the next release adds to the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _add_allowance_tables()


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

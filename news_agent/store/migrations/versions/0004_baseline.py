"""The tables of the first release."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = None

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    failed = sa.text("error IS NOT NULL")
    op.create_table(
        "threads",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("last_position", sa.Integer, nullable=False),
        sa.Column("last_turn", sa.Integer, nullable=False),
        sa.Column("last_source_id", sa.Integer, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Index("threads_by_user", "user_id", "updated_at", "key"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("thread_id", sa.Text, nullable=False),
        sa.Column("thread_key", sa.Text, _part_of("threads.key"), nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("checkpoint_key", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("fingerprint", sa.Text),
        sa.Column("trace", sa.JSON),
        sa.Column("retry_of", sa.Text),
        sa.Column("revision_of", sa.Text),
        sa.Column("place", sa.Integer),
        sa.Column("priority", sa.Integer),
        sa.Column("job_id", sa.BigInteger),
        sa.Column("owner", sa.Text),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("begun_attempt", sa.Integer, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("usage", sa.JSON),
        sa.Column("plan", sa.JSON),
        sa.Column("approved", sa.Boolean, nullable=False),
        sa.Column("waiting_since", MOMENT),
        sa.Column("steering", sa.JSON),
        sa.Column("steering_closed", sa.Boolean, nullable=False),
        sa.Column("steered_seq", sa.Integer, nullable=False),
        sa.Column("turn", sa.Integer),
        sa.Column("answer_seq", sa.Integer),
        sa.Column("private", sa.Boolean, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("partial_text", sa.Text),
        sa.Column("feedback", sa.JSON),
        sa.Column("trial", sa.JSON),
        sa.Column("finished_at", MOMENT),
        sa.Column("resumable_since", MOMENT),
        sa.Index("runs_by_user", "user_id", "created_at", "id"),
        sa.Index("runs_by_thread", "thread_key", "position", unique=True),
        _sparse_index("runs_in_line", "user_id", "place"),
        _sparse_index("runs_by_turn", "thread_key", "turn", unique=True),
        _sparse_index("runs_by_idempotency_key", "user_id", "idempotency_key", unique=True),
        _sparse_index("runs_waiting", "waiting_since"),
        _sparse_index("runs_resumable", "resumable_since"),
        _sparse_index("runs_finished", "finished_at"),
        sa.Index("runs_failed", "finished_at", postgresql_where=failed, sqlite_where=failed),
    )
    op.create_table(
        "events",
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "passages",
        sa.Column("thread_key", sa.Text, primary_key=True),
        sa.Column("source_id", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.Text, _part_of("runs.id"), nullable=False),
        sa.Column("document", sa.Text, nullable=False),
        sa.Index("passages_by_run", "run_id"),
    )
    op.create_table(
        "cache_entries",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("thread_key", sa.Text, _part_of("threads.key"), nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.Index("cache_entries_by_thread", "thread_key"),
        sa.Index("cache_entries_by_expiry", "expires_at"),
    )
    op.create_table(
        "watches",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("thread_key", sa.Text, _part_of("threads.key"), nullable=False),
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
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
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
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("request_id", sa.Text),
        sa.Index("audit_entries_by_time", "at", "id"),
        sa.Index("audit_entries_by_user", "user_id", "at"),
    )


def _part_of(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


def _sparse_index(name: str, *columns: str, unique: bool = False) -> sa.Index:
    present = sa.text(f"{columns[-1]} IS NOT NULL")
    return sa.Index(name, *columns, unique=unique, postgresql_where=present, sqlite_where=present)

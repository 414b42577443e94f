"""Our tables, the same on both databases. Change them together with a migration.

Erasure finds a table by itself: give it a `user_id` column, or a cascading key to one that has.
"""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Date,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)
from sqlalchemy.dialects.postgresql import TSVECTOR


class Moment(TypeDecorator[datetime]):
    """A time that has a zone in Python, although SQLite keeps none."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _sparse_index(name: str, *columns: Column[object], unique: bool = False) -> Index:
    """Make an index that leaves out the rows whose last column is null."""
    present: ColumnElement[bool] = columns[-1].is_not(None)
    return Index(name, *columns, unique=unique, postgresql_where=present, sqlite_where=present)


Json = JSON(none_as_null=True)
metadata = MetaData()

threads = Table(
    "threads",
    metadata,
    Column("key", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("last_position", Integer, nullable=False),
    Column("last_turn", Integer, nullable=False),
    Column("last_source_id", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index("threads_by_user", "user_id", "updated_at", "key"),
)

# `store.runs.RunRow` says what each column means.
runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("thread_id", Text, nullable=False),
    Column("thread_key", ForeignKey(threads.c.key, ondelete="CASCADE"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("request", Text, nullable=False),
    Column("checkpoint_key", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("trace", Json),
    Column("retry_of", Text),
    Column("revision_of", Text),
    Column("place", Integer),
    Column("priority", Integer),
    Column("job_id", BigInteger),
    Column("owner", Text),
    Column("attempt", Integer, nullable=False),
    Column("begun_attempt", Integer, nullable=False),
    Column("crashes", Integer, nullable=False),
    Column("usage", Json),
    Column("plan", Json),
    Column("approved", Boolean, nullable=False),
    Column("waiting_since", Moment),
    Column("steering", Json),
    Column("steering_closed", Boolean, nullable=False),
    Column("steered_seq", Integer, nullable=False),
    Column("turn", Integer),
    Column("answer_seq", Integer),
    Column("private", Boolean, nullable=False),
    Column("error", Json),
    Column("partial_text", Text),
    Column("feedback", Json),
    Column("trial", Json),
    Column("finished_at", Moment),
    Column("resumable_since", Moment),
    Column("first_version", Text),
    Column("edits", Json),
    Column("edited_by", Text),
    Index("runs_by_user", "user_id", "created_at", "id"),
    Index("runs_by_thread", "thread_key", "position", unique=True),
)
_sparse_index("runs_in_line", runs.c.user_id, runs.c.place)
_sparse_index("runs_by_turn", runs.c.thread_key, runs.c.turn, unique=True)
_sparse_index("runs_by_idempotency_key", runs.c.user_id, runs.c.idempotency_key, unique=True)
_sparse_index("runs_waiting", runs.c.waiting_since)
_sparse_index("runs_resumable", runs.c.resumable_since)
_sparse_index("runs_finished", runs.c.finished_at)
_sparse_index("runs_by_editor", runs.c.edited_by)
_FAILED = runs.c.error.is_not(None)
Index("runs_failed", runs.c.finished_at, postgresql_where=_FAILED, sqlite_where=_FAILED)

events = Table(
    "events",
    metadata,
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("type", Text, nullable=False),
    Column("body", Text, nullable=False),
)

passages = Table(
    "passages",
    metadata,
    Column("thread_key", Text, primary_key=True),
    Column("source_id", Integer, primary_key=True),
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), nullable=False),
    Column("document", Text, nullable=False),
    Index("passages_by_run", "run_id"),
)

# The column is not `user_id`, since a sign-off outlives the name of an erased signer.
sign_offs = Table(
    "sign_offs",
    metadata,
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("at", Moment, primary_key=True),
    Column("signer", Text),
    Column("note", Text),
    Column("digest", Text, nullable=False),
    Index("sign_offs_by_signer", "signer"),
)

# `user_id` is whom the document is shared with. Its owner is the thread's.
shares = Table(
    "shares",
    metadata,
    Column("id", Text, primary_key=True),
    Column("thread_key", ForeignKey(threads.c.key, ondelete="CASCADE"), nullable=False),
    Column("first_version", Text, nullable=False),
    Column("user_id", Text),
    Column("group_name", Text),
    Column("role", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("shares_by_document", "thread_key", "first_version"),
    Index("shares_by_user", "user_id"),
    Index("shares_by_group", "group_name"),
)

# Ids rise as runs are accepted. The migration gives `words` each database's full-text index.
search_entries = Table(
    "search_entries",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), nullable=False),
    Column("words", Text().with_variant(TSVECTOR, "postgresql"), nullable=False),
    Index("search_entries_by_run", "run_id", unique=True),
)

cache_entries = Table(
    "cache_entries",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("thread_key", ForeignKey(threads.c.key, ondelete="CASCADE"), nullable=False),
    Column("value", JSON, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Index("cache_entries_by_thread", "thread_key"),
    Index("cache_entries_by_expiry", "expires_at"),
)

watches = Table(
    "watches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("thread_key", ForeignKey(threads.c.key, ondelete="CASCADE"), nullable=False),
    Column("spec", Text, nullable=False),
    Column("feed_token", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("next_check_at", Moment),
    Column("last_check_at", Moment),
    Column("last_run_id", Text),
    Column("memory", Text, nullable=False),
    Column("report_ids", JSON, nullable=False),
    Index("watches_by_user", "user_id", "created_at", "id"),
    Index("watches_by_thread", "thread_key", unique=True),
    Index("watches_by_feed_token", "feed_token", unique=True),
    Index("watches_due", "next_check_at"),
)

# Users' own documents, as text. `page_starts` pairs an offset in it with a page's number.
uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("characters", Integer, nullable=False),
    Column("pages", Integer),
    Column("page_starts", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("text", Text, nullable=False),
    Index("uploads_by_user", "user_id", "created_at", "id"),
)

thread_uploads = Table(
    "thread_uploads",
    metadata,
    Column("thread_key", ForeignKey(threads.c.key, ondelete="CASCADE"), primary_key=True),
    Column("upload_id", ForeignKey(uploads.c.id, ondelete="CASCADE"), primary_key=True),
    Column("named_at", Moment, nullable=False),
    Index("thread_uploads_by_upload", "upload_id"),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("channel", Text, primary_key=True, server_default=""),
    Column("user_id", Text, nullable=False),
    Column("owner", Text),
    Column("url", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Moment, nullable=False),
    Index("deliveries_due", "due_at"),
)

webhook_secrets = Table(
    "webhook_secrets",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("secret", Text, nullable=False),
)

daily_usage = Table(
    "daily_usage",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("calls", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cost", Double),
    Index("daily_usage_by_day", "day"),
)

# The allowance that cut a run short, so that raising the setting lets the user go on.
spent_allowances = Table(
    "spent_allowances",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("day", Date, nullable=False),
    Column("allowance", BigInteger, nullable=False),
)

# What each run or check that is under way has spent, and what its open model calls may still spend.
token_reservations = Table(
    "token_reservations",
    metadata,
    Column("spender", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("spent", BigInteger, nullable=False),
    Column("reserved", BigInteger, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Index("token_reservations_by_user", "user_id"),
)

# The groups that the gateway last named, which set the allowance of work with no request behind it.
user_groups = Table(
    "user_groups",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("groups", JSON, nullable=False),
)

audit_entries = Table(
    "audit_entries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("action", Text, nullable=False),
    Column("user_id", Text),
    Column("target", Text, nullable=False),
    Column("request_id", Text),
    Column("shared_with", Text),
    Column("role", Text),
    Index("audit_entries_by_time", "at", "id"),
    Index("audit_entries_by_user", "user_id", "at"),
)

"""What the next release adds to the tables."""

import json

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

from news_agent.store.search import entry_words

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _add_allowance_tables()
    _add_channels_to_deliveries()
    _add_upload_tables()
    _add_review_tables()
    _link_versions()
    _add_search_index()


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


def _add_review_tables() -> None:
    op.add_column("runs", sa.Column("first_version", sa.Text))
    op.add_column("runs", sa.Column("edits", sa.JSON))
    op.add_column("runs", sa.Column("edited_by", sa.Text))
    edited = sa.text("edited_by IS NOT NULL")
    op.create_index(
        "runs_by_editor", "runs", ["edited_by"], postgresql_where=edited, sqlite_where=edited
    )
    op.add_column("audit_entries", sa.Column("shared_with", sa.Text))
    op.add_column("audit_entries", sa.Column("role", sa.Text))
    op.create_table(
        "sign_offs",
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
        sa.Column("at", MOMENT, primary_key=True),
        sa.Column("signer", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Index("sign_offs_by_signer", "signer"),
    )
    op.create_table(
        "shares",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("thread_key", sa.Text, _part_of("threads.key"), nullable=False),
        sa.Column("first_version", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text),
        sa.Column("group_name", sa.Text),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Index("shares_by_document", "thread_key", "first_version"),
        sa.Index("shares_by_user", "user_id"),
        sa.Index("shares_by_group", "group_name"),
    )


def _part_of(key: str) -> sa.ForeignKey:
    return sa.ForeignKey(key, ondelete="CASCADE")


def _link_versions() -> None:
    """Give each stored revision the run that began its brief."""
    database = op.get_bind()
    query = "SELECT id, revision_of FROM runs WHERE revision_of IS NOT NULL ORDER BY position"
    firsts: dict[str, str] = {}
    for run_id, earlier in database.execute(sa.text(query)).all():
        firsts[run_id] = firsts.get(earlier, earlier)
    if firsts:
        database.execute(
            sa.text("UPDATE runs SET first_version = :first WHERE id = :run"),
            [{"run": run_id, "first": first} for run_id, first in firsts.items()],
        )


def _add_search_index() -> None:
    entries = op.create_table(
        "search_entries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("run_id", sa.Text, _part_of("runs.id"), nullable=False),
        sa.Column("words", sa.Text().with_variant(TSVECTOR, "postgresql"), nullable=False),
        sa.Index("search_entries_by_run", "run_id", unique=True),
    )
    _index_stored_runs(entries)
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE INDEX search_index ON search_entries USING gin (words)")
        return
    op.execute(
        "CREATE VIRTUAL TABLE search_index USING fts5(words, content='search_entries', "
        "content_rowid='id', tokenize='ascii', detail='none', columnsize=0)"
    )
    op.execute("INSERT INTO search_index (search_index) VALUES ('rebuild')")
    add = "INSERT INTO search_index (rowid, words) VALUES (new.id, new.words);"
    take = (
        "INSERT INTO search_index (search_index, rowid, words) "
        "VALUES ('delete', old.id, old.words);"
    )
    for change, steps in {"insert": add, "update": take + add, "delete": take}.items():
        op.execute(
            f"CREATE TRIGGER search_entries_{change} AFTER {change.upper()} ON search_entries "
            f"BEGIN {steps} END"
        )


def _index_stored_runs(entries: sa.Table) -> None:
    database = op.get_bind()
    ids = database.scalars(sa.text("SELECT id FROM runs ORDER BY created_at, id")).all()
    batch = sa.text(
        "SELECT runs.id, runs.user_id, runs.request, events.body FROM runs "
        "LEFT JOIN events ON events.run_id = runs.id AND events.seq = runs.answer_seq "
        "WHERE runs.id IN :ids ORDER BY runs.created_at, runs.id"
    ).bindparams(sa.bindparam("ids", expanding=True))
    for start in range(0, len(ids), 500):
        rows = []
        for run_id, user_id, request, event in database.execute(
            batch, {"ids": ids[start : start + 500]}
        ):
            answer = json.loads(event)["answer"] if event else None
            body = answer["text"][: answer["body_end"]] if answer else ""
            words = entry_words(user_id, json.loads(request)["query"], body=body)
            rows.append({"run_id": run_id, "words": words})
        database.execute(entries.insert(), rows)


def _add_channels_to_deliveries() -> None:
    """Key a delivery by its channel too. SQLite cannot change a key, so the table is made anew."""
    columns = "run_id, user_id, owner, url, attempts, due_at"
    op.execute(f"CREATE TABLE deliveries_owed AS SELECT {columns} FROM deliveries")
    op.drop_table("deliveries")
    op.create_table(
        "deliveries",
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
        sa.Column("channel", sa.Text, primary_key=True, server_default=""),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Index("deliveries_due", "due_at"),
    )
    op.execute(f"INSERT INTO deliveries ({columns}) SELECT {columns} FROM deliveries_owed")
    op.drop_table("deliveries_owed")

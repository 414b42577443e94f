"""Queries on each user's expiring entries."""

from datetime import timedelta

from pydantic import JsonValue
from sqlalchemy import bindparam, delete, select

from news_agent.store.base import Transaction
from news_agent.store.encoding import digest
from news_agent.store.runs import RunRow
from news_agent.store.tables import cache_entries, now

_GET = select(cache_entries.c.value).where(
    cache_entries.c.user_id == bindparam("user"),
    cache_entries.c.key == bindparam("key"),
    cache_entries.c.expires_at > bindparam("now"),
)


def get(tx: Transaction, user_id: str, key: str) -> JsonValue:
    return tx.execute(_GET, {"user": user_id, "key": digest(key), "now": now()}).scalar()


def put(tx: Transaction, writer: RunRow, key: str, value: JsonValue, seconds: float) -> None:
    entry = {
        "user_id": writer.user_id,
        "key": digest(key),
        "thread_key": writer.thread_key,
        "value": value,
        "expires_at": now() + timedelta(seconds=seconds),
    }
    tx.execute(tx.upsert(cache_entries, "thread_key", "value", "expires_at"), entry)


def delete_expired(tx: Transaction) -> int:
    return tx.execute(delete(cache_entries).where(cache_entries.c.expires_at <= now())).rowcount


def delete_of_thread(tx: Transaction, thread_key: str) -> None:
    tx.execute(delete(cache_entries).where(cache_entries.c.thread_key == thread_key))

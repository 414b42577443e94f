"""Queries on watches. Whoever writes one holds its user's lock."""

import json
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, insert, select, update

from news_agent.contract.records import Run
from news_agent.store.base import Transaction
from news_agent.store.encoding import cursor_at, newest_first
from news_agent.store.runs import WITH_ANSWER, RunRow, public
from news_agent.store.tables import runs, threads, watches

_MOST_REPORTS = 50


@dataclass(kw_only=True)
class WatchRow:
    id: str
    """Its thread's id too."""
    user_id: str
    thread_key: str
    spec: str
    feed_token: str
    created_at: datetime
    next_check_at: datetime | None
    last_check_at: datetime | None = None
    last_run_id: str | None = None


# The memory is large, and only a check reads it.
_ROWS = select(*watches.c[*(field.name for field in fields(WatchRow))])
_DUE = (
    select(watches.c.user_id, watches.c.id)
    .where(watches.c.next_check_at <= bindparam("now"))
    .order_by(watches.c.next_check_at)
    .limit(bindparam("limit"))
)


def add(tx: Transaction, watch: WatchRow) -> None:
    tx.execute(insert(watches), {**vars(watch), "memory": "", "report_ids": []})


def get(tx: Transaction, user_id: str, watch_id: str) -> WatchRow | None:
    return _one(tx, watches.c.id == watch_id, watches.c.user_id == user_id)


def with_token(tx: Transaction, token: str) -> WatchRow | None:
    return _one(tx, watches.c.feed_token == token)


def _one(tx: Transaction, *wanted: ColumnElement[bool]) -> WatchRow | None:
    row = tx.execute(_ROWS.where(*wanted)).first()
    return WatchRow(**row._asdict()) if row else None


def count(tx: Transaction, user_id: str) -> int:
    return tx.execute(select(func.count()).where(watches.c.user_id == user_id)).scalar_one()


def page(
    tx: Transaction, user_id: str, *, cursor: str | None, limit: int
) -> tuple[list[WatchRow], str | None]:
    query = _ROWS.where(watches.c.user_id == user_id)
    query = newest_first(query, watches.c.created_at, watches.c.id, cursor)
    rows = [WatchRow(**row._asdict()) for row in tx.execute(query.limit(limit + 1))]
    more = cursor_at(rows[limit - 1].created_at, rows[limit - 1].id) if len(rows) > limit else None
    return rows[:limit], more


def change(tx: Transaction, watch: WatchRow, **values: object) -> None:
    """Save the values, and keep the row in hand up to date."""
    tx.execute(update(watches).where(watches.c.id == watch.id).values(values))
    vars(watch).update(values)


def remove(tx: Transaction, watch: WatchRow) -> None:
    """Delete a watch, and its thread if nothing was ever run in it."""
    tx.execute(delete(watches).where(watches.c.id == watch.id))
    unused = ~exists().where(runs.c.thread_key == watch.thread_key)
    tx.execute(delete(threads).where(threads.c.key == watch.thread_key, unused))


def due(tx: Transaction, moment: datetime, limit: int) -> list[tuple[str, str]]:
    """List the due watches as (user, watch), the longest overdue first."""
    return [(user, id_) for user, id_ in tx.execute(_DUE, {"now": moment, "limit": limit})]


def scheduled_after(tx: Transaction, moment: datetime) -> list[WatchRow]:
    rows = tx.execute(_ROWS.where(watches.c.next_check_at > moment))
    return [WatchRow(**row._asdict()) for row in rows]


def memory(tx: Transaction, thread_key: str) -> str | None:
    return tx.execute(select(watches.c.memory).where(watches.c.thread_key == thread_key)).scalar()


def channels(tx: Transaction, thread_key: str) -> list[str]:
    """Name the channels to which the thread's watch sends its reports."""
    spec = tx.execute(select(watches.c.spec).where(watches.c.thread_key == thread_key)).scalar()
    return list(dict.fromkeys(json.loads(spec).get("channels", []))) if spec else []


def replace_memory(tx: Transaction, thread_key: str, memory: str) -> None:
    tx.execute(update(watches).where(watches.c.thread_key == thread_key).values(memory=memory))


def remember(tx: Transaction, check: RunRow, memory: str, *, reported: bool) -> None:
    its_watch = watches.c.thread_key == check.thread_key
    values: dict[str, object] = {"memory": memory}
    if reported:
        earlier = tx.execute(select(watches.c.report_ids).where(its_watch)).scalar() or []
        values["report_ids"] = [check.id, *earlier][:_MOST_REPORTS]
    tx.execute(update(watches).where(its_watch).values(values))


def reports(tx: Transaction, watch: WatchRow) -> list[Run]:
    """Read the latest checks that found a change, newest first."""
    ids = tx.execute(select(watches.c.report_ids).where(watches.c.id == watch.id)).scalar() or []
    query = WITH_ANSWER.where(runs.c.id.in_(ids)).order_by(runs.c.position.desc())
    return [public(row) for row in tx.execute(query)]

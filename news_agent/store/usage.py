"""What each user has spent, by UTC day. A run is charged as it ends, and outlives its thread here.

Whoever writes holds the user's lock.
"""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from sqlalchemy import ColumnElement, Insert, bindparam, delete, exists, func, select

from news_agent.store.base import Transaction
from news_agent.store.tables import daily_usage, now, runs, spent_allowances

_COUNTS = ("calls", "input_tokens", "output_tokens")
_TOKENS = func.sum(daily_usage.c.input_tokens + daily_usage.c.output_tokens)
_CHARGED = select(_TOKENS).where(
    daily_usage.c.user_id == bindparam("user"), daily_usage.c.day == bindparam("day")
)
_UNDER_WAY = select(func.sum(runs.c.usage["total_tokens"].as_integer())).where(
    runs.c.user_id == bindparam("user"),
    runs.c.created_at > bindparam("since"),
    runs.c.finished_at.is_(None),
)
_RAN_OUT_AT = select(spent_allowances.c.allowance).where(
    spent_allowances.c.user_id == bindparam("user"), spent_allowances.c.day == bindparam("day")
)
_TODAY = select(*(query.scalar_subquery() for query in (_CHARGED, _UNDER_WAY, _RAN_OUT_AT)))


def charge(tx: Transaction, user_id: str, steps: Iterable[dict[str, Any]]) -> None:
    """`steps` are `StepUsage`, as stored with a run."""
    day = now().date()
    if rows := [{**step, "user_id": user_id, "day": day} for step in steps]:
        tx.execute(_adding(type(tx)), rows)


def charge_unfinished(tx: Transaction, user_id: str, chosen: ColumnElement[bool]) -> None:
    """Before runs are deleted that would otherwise never be charged."""
    spent = select(runs.c.usage).where(chosen, runs.c.finished_at.is_(None))
    stored = tx.execute(spent).scalars()
    charge(tx, user_id, [step for usage in stored if usage for step in usage["steps"]])


@cache
def _adding(dialect: type[Transaction]) -> Insert:
    insert = dialect.insert(daily_usage)
    old, new = daily_usage.c, insert.excluded
    sums: dict[str, Any] = {name: old[name] + new[name] for name in _COUNTS}
    sums["cost"] = func.coalesce(old.cost + new.cost, old.cost, new.cost)
    return insert.on_conflict_do_update(index_elements=daily_usage.primary_key.columns, set_=sums)


def tokens_left(tx: Transaction, user_id: str, allowance: int) -> int:
    """Counts the runs that are under way, as far as they have been stored."""
    moment = now()
    asked = {"user": user_id, "day": moment.date(), "since": moment - timedelta(days=1)}
    charged, under_way, ran_out_at = tx.execute(_TODAY, asked).one()
    if ran_out_at is not None and allowance <= ran_out_at:
        return 0
    return max(allowance - int(charged or 0) - int(under_way or 0), 0)


def note_ran_out(tx: Transaction, user_id: str, allowance: int) -> None:
    row = {"user_id": user_id, "day": now().date(), "allowance": allowance}
    tx.execute(tx.upsert(spent_allowances, "day", "allowance"), row)


def is_known(tx: Transaction, user_id: str) -> bool:
    """False once the user has been erased."""
    has_rows = [exists().where(table.c.user_id == user_id) for table in (runs, daily_usage)]
    return any(tx.execute(select(*has_rows)).one())


def totals(
    tx: Transaction, by: Literal["user_id", "step", "model"], since: date, limit: int
) -> list[dict[str, Any]]:
    """The biggest spenders first."""
    sums = [func.sum(daily_usage.c[name]).label(name) for name in (*_COUNTS, "cost")]
    query = (
        select(daily_usage.c[by].label("name"), _TOKENS.label("total_tokens"), *sums)
        .where(daily_usage.c.day >= since)
        .group_by(daily_usage.c[by])
        .order_by(_TOKENS.desc(), daily_usage.c[by])
    )
    return [row._asdict() for row in tx.execute(query.limit(limit))]


def delete_before(tx: Transaction, day: date) -> None:
    tx.execute(delete(daily_usage).where(daily_usage.c.day < day))
    tx.execute(delete(spent_allowances).where(spent_allowances.c.day < now().date()))

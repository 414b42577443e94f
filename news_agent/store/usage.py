"""Count what each user spends, by UTC day.

A run is charged as it ends, and the charge outlives its thread and its user. Whoever writes holds
the user's lock.
"""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Date,
    Insert,
    Text,
    bindparam,
    delete,
    exists,
    func,
    select,
    update,
)

from news_agent.store.base import Transaction
from news_agent.store.tables import (
    daily_usage,
    now,
    runs,
    spent_allowances,
    token_reservations,
    user_groups,
)

ERASED = "erased"
"""The name under which the totals keep what erased users spent."""


class Today(NamedTuple):
    spent: int
    """By ended work and by work under way."""
    reserved: int
    """For the model calls that are open."""
    ran_out_at: int | None
    """The allowance that cut some work short today."""

    def left_of(self, allowance: int) -> int:
        if self.ran_out_at is not None and allowance <= self.ran_out_at:
            return 0
        return max(allowance - self.spent, 0)


_USER, _DAY = bindparam("user", type_=Text), bindparam("day", type_=Date)
_COUNTS = ("calls", "input_tokens", "output_tokens")
_TOKENS = func.sum(daily_usage.c.input_tokens + daily_usage.c.output_tokens)
_OPEN = token_reservations.c.user_id == _USER, token_reservations.c.expires_at > bindparam("now")
_PARTS_OF_TODAY = (
    select(_TOKENS).where(
        daily_usage.c.user_id.in_([_USER, bindparam("pseudonym")]), daily_usage.c.day == _DAY
    ),
    # A run's reservation is more recent than the usage that is stored with the run.
    select(func.sum(runs.c.usage["total_tokens"].as_integer())).where(
        runs.c.user_id == _USER,
        runs.c.created_at > bindparam("since"),
        runs.c.finished_at.is_(None),
        runs.c.id.not_in(select(token_reservations.c.spender).where(*_OPEN)),
    ),
    select(func.sum(token_reservations.c.spent)).where(*_OPEN),
    select(func.sum(token_reservations.c.reserved)).where(*_OPEN),
    select(spent_allowances.c.allowance).where(
        spent_allowances.c.user_id == _USER, spent_allowances.c.day == _DAY
    ),
)
_TODAY = select(*(part.scalar_subquery() for part in _PARTS_OF_TODAY))


def today(tx: Transaction, user_id: str) -> Today:
    moment = now()
    asked = {
        "user": user_id,
        "pseudonym": _pseudonym(user_id),
        "now": moment,
        "day": moment.date(),
        "since": moment - timedelta(days=1),
    }
    *spent, reserved, ran_out_at = tx.execute(_TODAY, asked).one()
    return Today(sum(int(part or 0) for part in spent), int(reserved or 0), ran_out_at)


def charge(tx: Transaction, user_id: str, steps: Iterable[dict[str, Any]]) -> None:
    """Add to today's count. `steps` are `StepUsage`, as stored with a run."""
    day = now().date()
    if rows := [{**step, "user_id": user_id, "day": day} for step in steps]:
        # With RETURNING, SQLAlchemy writes many rows in one statement.
        tx.execute(_adding(type(tx)).returning(daily_usage.c.day), rows)


def charge_erased(tx: Transaction, user_id: str, steps: Iterable[dict[str, Any]]) -> None:
    charge(tx, _pseudonym(user_id), steps)


def charge_unfinished(tx: Transaction, user_id: str, chosen: ColumnElement[bool]) -> None:
    """Charge runs that are about to be deleted before their end."""
    unfinished = select(runs.c.id, runs.c.usage).where(chosen, runs.c.finished_at.is_(None))
    for run_id, usage in tx.execute(unfinished).all():
        charge(tx, user_id, usage["steps"] if usage else ())
        close_reservation(tx, run_id)


def save_reservation(
    tx: Transaction, spender: str, user_id: str, *, spent: int, reserved: int, until: datetime
) -> None:
    counts = {"spent": spent, "reserved": reserved, "expires_at": until}
    row = {"spender": spender, "user_id": user_id, **counts}
    tx.execute(tx.upsert(token_reservations, *counts), row)


def settle_reservation(tx: Transaction, spender: str, *, spent: int, reserved: int) -> None:
    """Update a reservation, unless its work has been charged and it is closed."""
    its_own = token_reservations.c.spender == spender
    tx.execute(update(token_reservations).where(its_own).values(spent=spent, reserved=reserved))


def close_reservation(tx: Transaction, spender: str) -> None:
    tx.execute(delete(token_reservations).where(token_reservations.c.spender == spender))


def note_ran_out(tx: Transaction, user_id: str, allowance: int) -> None:
    row = {"user_id": user_id, "day": now().date(), "allowance": allowance}
    tx.execute(tx.upsert(spent_allowances, "day", "allowance"), row)


def groups(tx: Transaction, user_id: str) -> list[str]:
    query = select(user_groups.c.groups).where(user_groups.c.user_id == user_id)
    return tx.execute(query).scalar() or []


def save_groups(tx: Transaction, user_id: str, names: Sequence[str]) -> None:
    tx.execute(tx.upsert(user_groups, "groups"), {"user_id": user_id, "groups": list(names)})


def is_known(tx: Transaction, user_id: str) -> bool:
    """Tell whether anything is stored under the user's name. False after erasure."""
    has_rows = [exists().where(table.c.user_id == user_id) for table in (runs, daily_usage)]
    return any(tx.execute(select(*has_rows)).one())


def remove_name(tx: Transaction, user_id: str) -> None:
    """Take a user's name off what they spent. Today's count stays findable by a hash."""
    theirs = daily_usage.c.user_id == user_id
    _rename(tx, theirs & (daily_usage.c.day == now().date()), _pseudonym(user_id))
    _rename(tx, theirs, ERASED)


def totals(
    tx: Transaction, by: Literal["user_id", "step", "model"], since: date, limit: int
) -> list[dict[str, Any]]:
    """Sum the usage since a day, with the biggest spenders first."""
    sums = [func.sum(daily_usage.c[name]).label(name) for name in (*_COUNTS, "cost")]
    query = (
        select(daily_usage.c[by].label("name"), _TOKENS.label("total_tokens"), *sums)
        .where(daily_usage.c.day >= since)
        .group_by(daily_usage.c[by])
        .order_by(_TOKENS.desc(), daily_usage.c[by])
    )
    return [row._asdict() for row in tx.execute(query.limit(limit))]


def prune(tx: Transaction, oldest_day: date) -> None:
    moment = now()
    tx.execute(delete(daily_usage).where(daily_usage.c.day < oldest_day))
    tx.execute(delete(spent_allowances).where(spent_allowances.c.day < moment.date()))
    tx.execute(delete(token_reservations).where(token_reservations.c.expires_at < moment))
    hashed = daily_usage.c.user_id.startswith(f"{ERASED}:")
    _rename(tx, hashed & (daily_usage.c.day < moment.date()), ERASED)


def _pseudonym(user_id: str) -> str:
    return f"{ERASED}:{hashlib.sha256(user_id.encode()).hexdigest()}"


def _rename(tx: Transaction, chosen: ColumnElement[bool], name: str) -> None:
    moved = tx.execute(delete(daily_usage).where(chosen).returning(daily_usage)).mappings().all()
    if moved:
        tx.execute(_adding(type(tx)), [{**row, "user_id": name} for row in moved])


@cache
def _adding(dialect: type[Transaction]) -> Insert:
    insert = dialect.insert(daily_usage)
    old, new = daily_usage.c, insert.excluded
    sums: dict[str, Any] = {name: old[name] + new[name] for name in _COUNTS}
    sums["cost"] = func.coalesce(old.cost + new.cost, old.cost, new.cost)
    return insert.on_conflict_do_update(index_elements=daily_usage.primary_key.columns, set_=sums)

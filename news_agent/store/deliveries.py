"""Queries on the deliveries that are still owed, and on the secrets that sign webhooks."""

import base64
import secrets
from collections.abc import Mapping
from datetime import datetime
from itertools import starmap
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select, tuple_, update

from news_agent.store.base import Transaction
from news_agent.store.runs import RunRow
from news_agent.store.tables import deliveries, now, runs, webhook_secrets

SECRET_PREFIX = "whsec_"


class DeliveryKey(NamedTuple):
    run_id: str
    channel: str


class Delivery(NamedTuple):
    run_id: str
    channel: str
    """The name of one of the operator's channels; empty for a webhook."""
    user_id: str
    url: str
    """Of a webhook. A channel's address is never stored."""
    attempts: int
    """The present one included."""


class Attempt(NamedTuple):
    """How one attempt at a delivery went."""

    outcome: int | str | None
    """For the log: a status, or why there was none. It never holds an address."""
    arrived: bool = False
    is_final: bool = False
    """Trying again would not help."""


_KEY = deliveries.c["run_id", "channel"]


def add(tx: Transaction, run: RunRow, *, url: str = "", channel: str = "") -> None:
    if url:
        ensure_secret(tx, run.user_id)
    names = {"run_id": run.id, "channel": channel, "user_id": run.user_id, "owner": run.owner}
    tx.execute(insert(deliveries), {**names, "url": url, "attempts": 0, "due_at": now()})


def due(tx: Transaction, owner: str | None, *, per_user: int) -> list[tuple[str, DeliveryKey]]:
    """List each user's longest overdue deliveries, with the user, the users taking turns.

    With an `owner`, list only that process's runs.
    """
    place = func.row_number().over(partition_by=deliveries.c.user_id, order_by=deliveries.c.due_at)
    owed = select(*_KEY, *deliveries.c["user_id", "due_at"], place.label("place"))
    owed = owed.where(deliveries.c.due_at <= now())
    line = (owed.where(deliveries.c.owner == owner) if owner else owed).subquery()
    first = select(*line.c["user_id", "run_id", "channel"]).where(line.c.place <= per_user)
    rows = tx.execute(first.order_by(line.c.place, line.c.due_at))
    return [(row.user_id, DeliveryKey(row.run_id, row.channel)) for row in rows]


def claim(tx: Transaction, ends: Mapping[DeliveryKey, datetime]) -> list[Delivery]:
    """Take those that nobody else has taken. No other replica sends one before its claim ends."""
    free = select(*_KEY).where(tuple_(*_KEY).in_(list(ends)), deliveries.c.due_at <= now())
    claimed = []
    for key in starmap(DeliveryKey, tx.execute(free.with_for_update(skip_locked=True)).all()):
        taken = (
            update(deliveries)
            .where(*_is(key))
            .values(attempts=deliveries.c.attempts + 1, due_at=ends[key])
            .returning(*deliveries.c[*Delivery._fields])
        )
        claimed.append(Delivery(*tx.execute(taken).one()))
    return claimed


def postpone(tx: Transaction, delivery: Delivery, until: datetime) -> None:
    still_ours = deliveries.c.attempts == delivery.attempts
    tx.execute(update(deliveries).where(*_is(delivery), still_ours).values(due_at=until))


def remove(tx: Transaction, delivery: Delivery) -> None:
    tx.execute(delete(deliveries).where(*_is(delivery)))


def _is(one: Delivery | DeliveryKey) -> tuple[ColumnElement[bool], ...]:
    return deliveries.c.run_id == one.run_id, deliveries.c.channel == one.channel


def remove_for_checks(tx: Transaction, thread_key: str) -> None:
    checks = select(runs.c.id).where(runs.c.thread_key == thread_key, runs.c.kind == "watch")
    tx.execute(delete(deliveries).where(deliveries.c.run_id.in_(checks)))


def secret(tx: Transaction, user_id: str) -> str | None:
    query = select(webhook_secrets.c.secret).where(webhook_secrets.c.user_id == user_id)
    return tx.execute(query).scalar()


def ensure_secret(tx: Transaction, user_id: str) -> None:
    tx.execute(tx.insert(webhook_secrets).on_conflict_do_nothing(), _new_secret(user_id))


def replace_secret(tx: Transaction, user_id: str) -> None:
    tx.execute(tx.upsert(webhook_secrets, "secret"), _new_secret(user_id))


def _new_secret(user_id: str) -> dict[str, str]:
    key = base64.b64encode(secrets.token_bytes(32)).decode()
    return {"user_id": user_id, "secret": SECRET_PREFIX + key}

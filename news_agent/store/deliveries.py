"""Queries on the webhook deliveries that are still owed, and on the secrets that sign them."""

import base64
import secrets
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select, update

from news_agent.store.base import Transaction
from news_agent.store.runs import RunRow
from news_agent.store.tables import deliveries, now, runs, webhook_secrets

SECRET_PREFIX = "whsec_"


class Delivery(NamedTuple):
    run_id: str
    user_id: str
    url: str
    attempts: int
    """The present one included."""


def add(tx: Transaction, run: RunRow, url: str) -> None:
    ensure_secret(tx, run.user_id)
    names = {"run_id": run.id, "user_id": run.user_id, "owner": run.owner}
    tx.execute(insert(deliveries), {**names, "url": url, "attempts": 0, "due_at": now()})


def due(tx: Transaction, owner: str | None, *, per_user: int) -> list[tuple[str, str]]:
    """List each user's longest overdue deliveries, as (user, run), the users taking turns.

    With an `owner`, list only that process's runs.
    """
    place = func.row_number().over(partition_by=deliveries.c.user_id, order_by=deliveries.c.due_at)
    owed = select(*deliveries.c["user_id", "run_id", "due_at"], place.label("place"))
    owed = owed.where(deliveries.c.due_at <= now())
    line = (owed.where(deliveries.c.owner == owner) if owner else owed).subquery()
    first = select(line.c.user_id, line.c.run_id).where(line.c.place <= per_user)
    return [(user, run) for user, run in tx.execute(first.order_by(line.c.place, line.c.due_at))]


def claim(tx: Transaction, run_ids: Collection[str], *, until: datetime) -> list[Delivery]:
    """Take those that nobody else has taken. No other replica sends them before `until`."""
    free = select(deliveries.c.run_id).where(
        deliveries.c.run_id.in_(run_ids), deliveries.c.due_at <= now()
    )
    ids = tx.execute(free.with_for_update(skip_locked=True)).scalars().all()
    claimed = (
        update(deliveries)
        .where(deliveries.c.run_id.in_(ids))
        .values(attempts=deliveries.c.attempts + 1, due_at=until)
        .returning(*deliveries.c[*Delivery._fields])
    )
    return [Delivery(*row) for row in tx.execute(claimed)]


def postpone(tx: Transaction, delivery: Delivery, until: datetime) -> None:
    still_ours = deliveries.c.run_id == delivery.run_id, deliveries.c.attempts == delivery.attempts
    tx.execute(update(deliveries).where(*still_ours).values(due_at=until))


def remove(tx: Transaction, delivery: Delivery) -> None:
    tx.execute(delete(deliveries).where(deliveries.c.run_id == delivery.run_id))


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

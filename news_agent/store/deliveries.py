"""Queries on the webhook deliveries that are still owed, and on the secrets that sign them."""

import base64
import secrets
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Select, bindparam, delete, insert, select, update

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


_DUE = (
    select(deliveries.c.run_id)
    .where(deliveries.c.due_at <= bindparam("now"))
    .order_by(deliveries.c.due_at)
)


def add(tx: Transaction, run: RunRow, url: str) -> None:
    ensure_secret(tx, run.user_id)
    names = {"run_id": run.id, "user_id": run.user_id, "owner": run.owner}
    tx.execute(insert(deliveries), {**names, "url": url, "attempts": 0, "due_at": now()})


def any_due(tx: Transaction, owner: str | None) -> bool:
    return tx.execute(_due(owner).limit(1), {"now": now()}).first() is not None


def claim(tx: Transaction, owner: str | None, *, limit: int, until: datetime) -> list[Delivery]:
    """Nobody else sends these before `until`. With an `owner`, only that process's runs."""
    free = _due(owner).limit(limit).with_for_update(skip_locked=True)
    ids = tx.execute(free, {"now": now()}).scalars().all()
    claimed = (
        update(deliveries)
        .where(deliveries.c.run_id.in_(ids))
        .values(attempts=deliveries.c.attempts + 1, due_at=until)
        .returning(*deliveries.c[*Delivery._fields])
    )
    return [Delivery(*row) for row in tx.execute(claimed)]


def _due(owner: str | None) -> Select[str]:
    return _DUE.where(deliveries.c.owner == owner) if owner else _DUE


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

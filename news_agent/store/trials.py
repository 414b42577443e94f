"""Queries on the turns whose depth the policy chose."""

from typing import Any

from sqlalchemy import select, update

from news_agent.store.base import Transaction
from news_agent.store.tables import runs

_RATINGS = {"up": 1, "down": -1}
_TRIED = runs.c.trial.is_not(None)


def newest(tx: Transaction, limit: int) -> list[dict[str, Any]]:
    query = select(runs.c.trial, runs.c.feedback).where(_TRIED).order_by(runs.c.finished_at.desc())
    return [
        trial | {"rating": _RATINGS[feedback["rating"]] if feedback else 0}
        for trial, feedback in tx.execute(query.limit(limit))
    ]


def forget(tx: Transaction) -> None:
    tx.execute(update(runs).where(_TRIED).values(trial=None))

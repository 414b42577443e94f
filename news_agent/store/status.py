"""Queries across all users, for the operator."""

from pydantic import AwareDatetime, BaseModel
from sqlalchemy import func, select

from news_agent.contract.records import Failure, RunKind
from news_agent.store.base import Transaction
from news_agent.store.tables import now, runs


class Queue(BaseModel, frozen=True):
    queued: int
    """For a worker, for their thread or for their user's share."""
    running: int
    waiting: int
    """For approval."""
    oldest_seconds: float
    """The age of the oldest new run that lacks only a worker."""


class FailedRun(BaseModel, frozen=True):
    id: str
    user_id: str
    thread_id: str
    kind: RunKind
    attempt: int
    finished_at: AwareDatetime
    error: Failure
    request_id: str | None


_QUEUED = runs.c.status == "queued"
_UNTAKEN = _QUEUED & runs.c.priority.is_not(None) & (runs.c.attempt == 1)
_WAITING = select(func.count()).select_from(runs).where(runs.c.waiting_since.is_not(None))
_QUEUE = select(
    func.count().filter(_QUEUED),
    func.count().filter(runs.c.status == "running"),
    _WAITING.correlate(None).scalar_subquery(),
    func.min(runs.c.created_at).filter(_UNTAKEN),
).where(runs.c.place.is_not(None))


def queue(tx: Transaction) -> Queue:
    queued, running, waiting, oldest = tx.execute(_QUEUE).one()
    age = max((now() - oldest).total_seconds(), 0) if oldest else 0
    return Queue(queued=queued, running=running, waiting=waiting, oldest_seconds=round(age, 3))


def failed_runs(tx: Transaction, limit: int) -> list[FailedRun]:
    """List the failed runs, newest first."""
    shown = runs.c[*(name for name in FailedRun.model_fields if name in runs.c), "trace"]
    query = select(*shown).where(runs.c.error.is_not(None)).order_by(runs.c.finished_at.desc())
    return [
        FailedRun(**row._asdict(), request_id=(row.trace or {}).get("request_id"))
        for row in tx.execute(query.limit(limit))
    ]

"""Periodic chores. Every replica does them all, so each must be safe to do twice at once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

import structlog

from news_agent.runs import checkpoint_expiry, lifecycle
from news_agent.settings import Settings
from news_agent.store import (
    Store,
    StoreUnavailable,
    Transaction,
    audit,
    cache,
    erasure,
    runs,
    usage,
)
from news_agent.store.dispatch import Dispatcher, Stall
from news_agent.store.tables import now
from news_agent.telemetry import metrics

log = structlog.get_logger()

PRUNE_SECONDS = 300
RESUME_DAYS = 1
"""How long a retry can continue from where its run stopped."""
RECORD_DAYS = 90
"""How long daily usage and the audit trail are kept."""


@dataclass
class Pruned:
    runs: int = 0
    threads: int = 0
    cache_entries: int = 0
    expired_approvals: int = 0


async def every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except StoreUnavailable:
            pass
        except Exception:
            log.exception("chore_failed", chore=chore.__name__)


@dataclass(frozen=True)
class Upkeep:
    settings: Settings
    store: Store
    dispatcher: Dispatcher

    async def sweep(self) -> None:
        """Offer again the runs that nobody will finish."""
        await asyncio.gather(*map(self._recover, await self.dispatcher.stalled()))

    async def prune(self) -> Pruned:
        pruned = Pruned(cache_entries=await self.store.write(cache.delete_expired))
        await self.store.write(_delete_old_records)
        overdue = _days_ago(self.settings.approval_days)
        for user_id, run_id in await self.store.read(lambda tx: runs.waiting_before(tx, overdue)):
            expire = partial(self._expire, user_id=user_id, run_id=run_id)
            pruned.expired_approvals += await self.store.write(expire)
        stale = _days_ago(RESUME_DAYS)
        for ids in await self.store.read(lambda tx: runs.resumable_before(tx, stale)):
            await checkpoint_expiry.drop(self.store, *ids)
        if self.settings.retention_days:
            await self._apply_retention(_days_ago(self.settings.retention_days), pruned)
        if pruned.runs:
            await self.store.scrub()
        return pruned

    async def _recover(self, stall: Stall) -> None:
        def recover(tx: Transaction) -> bool:
            user_id = runs.user_of(tx, stall.run_id)
            run = user_id and lifecycle.lock_attempt(tx, user_id, stall.run_id, stall.attempt)
            if run:
                crashed = stall.cause == "process_gone"
                owner = None if crashed else self.dispatcher.owner
                lifecycle.requeue(tx, self.settings, run, crashed=crashed, owner=owner)
            return bool(run)

        if await self.store.write(recover):
            metrics.TAKEOVERS.labels(stall.cause).inc()
            log.warning("run_recovered", **stall._asdict())

    def _expire(self, tx: Transaction, user_id: str, run_id: str) -> bool:
        tx.lock_user(user_id)
        run = runs.lock(tx, run_id)
        if run is None or run.status != "waiting":
            return False
        lifecycle.fail(tx, run, lifecycle.approval_expired(self.settings))
        return True

    async def _apply_retention(self, oldest: datetime, pruned: Pruned) -> None:
        for user_id in await self.store.read(lambda tx: erasure.users_with_runs_before(tx, oldest)):
            erase = partial(erasure.erase_some_runs_before, user_id=user_id, moment=oldest)
            while (gone := await self.store.write(erase)).runs:
                pruned.runs += gone.runs
                pruned.threads += gone.threads


def _delete_old_records(tx: Transaction) -> None:
    oldest = _days_ago(RECORD_DAYS)
    usage.prune(tx, oldest.date())
    audit.delete_before(tx, oldest)


def _days_ago(days: float) -> datetime:
    a_century = 36_500
    return now() - timedelta(days=min(days, a_century))

"""Take runs from PostgreSQL's job queue, keep a heartbeat, and find the runs of dead replicas."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog
from sqlalchemy import Text, exists, func, select

from news_agent.settings import Settings
from news_agent.store.base import Store, StoreUnavailable, Transaction
from news_agent.store.dispatch import Dispatcher, Execute, Stall
from news_agent.store.postgres.jobs import JOBS, WORKERS, Manager, Query
from news_agent.store.tables import runs
from news_agent.store.tasks import background

log = structlog.get_logger()

_BEATS_BEFORE_JUDGING = 3


class ProcrastinateDispatcher(Dispatcher):
    def __init__(
        self,
        store: Store,
        query: Query,
        settings: Settings,
        execute: Execute,
        *,
        own_runs_only: bool,
    ) -> None:
        super().__init__(execute, own_runs_only=own_runs_only)
        self.sweep_seconds = min(1, settings.takeover_seconds / 8)
        self._store = store
        self._query = query
        self._settings = settings
        self._manager = Manager(query)
        self._beats_in_a_row = 0
        self._last_beat = time.monotonic()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._manager.join()
        self.name = str(self._manager.worker_id)
        self._worker = self._manager.make_worker(
            self._execute_in_hand, self.owner, self._settings.max_running
        )
        with self._store.subscribed(self._manager.notice):
            async with background(self._beat(), self._supervise()):
                yield
        with suppress(StoreUnavailable):
            await self._manager.leave()

    def stop_taking_work(self) -> None:
        super().stop_taking_work()
        self._worker.stop()  # type: ignore[no-untyped-call]

    async def _suspects(self) -> list[Stall]:
        # After an outage every heartbeat is old: let the others beat again before judging them.
        if self._beats_in_a_row < _BEATS_BEFORE_JUDGING or self._missed_beats():
            return []
        return await self._query(self._find_stalls)

    async def _execute_in_hand(self, run_id: str, attempt: int) -> None:
        self._in_hand.add((run_id, attempt))
        try:
            await self._execute(run_id, attempt)
        finally:
            self._in_hand.discard((run_id, attempt))

    async def _supervise(self) -> None:
        while not self._stopping:
            try:
                await self._worker.run()  # type: ignore[no-untyped-call]
            except Exception:
                log.exception("worker_failed")
                await asyncio.sleep(self.sweep_seconds)

    async def _beat(self) -> None:
        while True:
            try:
                await self._manager.beat()
            except Exception as error:
                if self._beats_in_a_row:
                    log.warning("database_lost", error=type(error).__name__)
                self._beats_in_a_row = 0
            else:
                self._beats_in_a_row = 1 if self._missed_beats() else self._beats_in_a_row + 1
                self._last_beat = time.monotonic()
            await asyncio.sleep(self.sweep_seconds)

    def _missed_beats(self) -> bool:
        return time.monotonic() - self._last_beat > self._settings.takeover_seconds / 2

    def _find_stalls(self, tx: Transaction) -> list[Stall]:
        seconds = self._settings.takeover_seconds
        doing = JOBS.c.status.cast(Text) == "doing"
        holder = func.coalesce(JOBS.c.worker_id.cast(Text), runs.c.owner)
        alive = exists().where(
            WORKERS.c.id.cast(Text) == holder,
            func.extract("epoch", func.now() - WORKERS.c.last_heartbeat) < seconds,
        )
        gone = (doing | runs.c.owner.is_not(None)) & ~alive
        ours = doing & (holder == self.name)
        line = (
            select(runs.c.id, runs.c.attempt, gone, ours, ~doing & self._is_in_our_way())
            .outerjoin(JOBS, JOBS.c.id == runs.c.job_id)
            .where(runs.c.place.is_not(None))
        )
        stalls = []
        for run_id, attempt, is_gone, is_ours, is_in_our_way in tx.execute(line):
            if is_ours:
                stalls.append(Stall(run_id, attempt, "dropped"))
            elif is_gone:
                stalls.append(Stall(run_id, attempt, "process_gone"))
            elif is_in_our_way:
                stalls.append(Stall(run_id, attempt, "in_our_way"))
        return stalls

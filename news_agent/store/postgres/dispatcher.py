"""Procrastinate, with the fencing, the sweep and the supervisor that it leaves to its users.

A job is one attempt at one run. It is added and deleted in the transactions that change the run,
and never retried, so a worker that wakes up late has no job left to finish or to free.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any, Protocol

import structlog
from procrastinate import App, PsycopgConnector
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, NotificationCallback
from procrastinate.worker import Worker
from sqlalchemy import BigInteger, Executable, Text, column, exists, func, select, table
from sqlalchemy.util import await_

from news_agent.settings import Settings
from news_agent.store.base import Changes, Result, Store, StoreUnavailable
from news_agent.store.dispatch import Dispatcher, Execute, Stall
from news_agent.store.postgres.transaction import TASK, PostgresTransaction, queue_of
from news_agent.store.tables import runs
from news_agent.store.tasks import background

log = structlog.get_logger()

_NEVER = 1e9
_FORGET_WORKER_SECONDS = 3600
_BEATS_BEFORE_JUDGING = 3

_jobs = table("procrastinate_jobs", column("id", BigInteger), column("worker_id"), column("status"))
_workers = table("procrastinate_workers", column("id", BigInteger), column("last_heartbeat"))

# An upsert, because the row of a replica that was frozen for long may have been pruned.
_BEAT = """
INSERT INTO procrastinate_workers (id) OVERRIDING SYSTEM VALUE VALUES (%(id)s)
ON CONFLICT (id) DO UPDATE SET last_heartbeat = now()
"""


class Query(Protocol):
    def __call__(self, work: Callable[[PostgresTransaction], Result]) -> Awaitable[Result]: ...


class _Connector(PsycopgConnector):
    """Procrastinate's queries, on connections that outlive a restart of the database."""

    def __init__(self, query: Query) -> None:
        super().__init__()
        self._query = query

    async def execute_query_async(self, query: Any, **arguments: Any) -> None:
        await self.execute_query_all_async(query, **arguments)

    async def execute_query_one_async(self, query: Any, **arguments: Any) -> dict[str, Any]:
        return (await self.execute_query_all_async(query, **arguments))[0]

    async def execute_query_all_async(self, query: Any, **arguments: Any) -> list[dict[str, Any]]:
        execute = self.execute_query_all_async_with_connection
        return list(await self._query(lambda tx: await_(execute(tx.driver, query, **arguments))))


class _Manager(JobManager):
    """Keeps one worker id for the life of the process, and lets no outage stop the worker."""

    worker_id: int

    def __init__(self, query: Query) -> None:
        super().__init__(_Connector(query))
        self._wakeups = 0
        self._woken = asyncio.Event()

    async def join(self) -> None:
        await super().prune_stalled_workers(_FORGET_WORKER_SECONDS)
        self.worker_id = await super().register_worker()

    async def leave(self) -> None:
        await super().unregister_worker(self.worker_id)

    def notice(self, changes: Changes) -> None:
        if changes.new_jobs or changes.unknown:
            self._wakeups += 1
            self._woken.set()

    async def listen_for_jobs(
        self, *, on_notification: NotificationCallback, queues: Iterable[str] | None = None
    ) -> None:
        while await self._woken.wait():
            self._woken.clear()
            await on_notification(channel="", notification={"type": "job_inserted", "job_id": 0})

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        while True:
            wakeups = self._wakeups
            try:
                job = await super().fetch_job(queues, worker_id)
            except StoreUnavailable:
                return None
            # The worker forgets a wake-up that arrives during a fetch.
            if job or wakeups == self._wakeups:
                return job

    async def register_worker(self) -> int:
        return self.worker_id

    async def unregister_worker(self, worker_id: int) -> None:
        """`leave` does this, once."""

    async def prune_stalled_workers(self, seconds_since_heartbeat: float) -> list[int]:
        return []

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        """The transaction that ended the attempt has deleted the job, or the sweep will."""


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
        self._manager = _Manager(query)
        self._beats_in_a_row = 0
        self._last_beat = time.monotonic()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._manager.join()
        self.name = str(self._manager.worker_id)
        self._worker = self._make_worker()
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

    def _make_worker(self) -> Worker:
        logging.getLogger("procrastinate").setLevel(logging.WARNING)
        app = App(connector=self._manager.connector)
        app.job_manager = self._manager

        @app.task(name=TASK)
        async def execute_run(run_id: str, attempt: int) -> None:
            self._in_hand.add((run_id, attempt))
            try:
                await self._execute(run_id, attempt)
            finally:
                self._in_hand.discard((run_id, attempt))

        return Worker(
            app,
            queues=[queue_of(self.owner)],
            concurrency=self._settings.max_running,
            install_signal_handlers=False,
            # Its own heartbeat stops while it drains, and cancelling goes through our table.
            update_heartbeat_interval=_NEVER,
            abort_job_polling_interval=_NEVER,
        )

    async def _supervise(self) -> None:
        while not self._stopping:
            try:
                await self._worker.run()  # type: ignore[no-untyped-call]
            except Exception:
                log.exception("worker_failed")
                await asyncio.sleep(self.sweep_seconds)

    async def _beat(self) -> None:
        worker = {"id": self._manager.worker_id}
        while True:
            try:
                await self._query(lambda tx: await_(tx.driver.execute(_BEAT, worker)))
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

    @cached_property
    def _line_with_doubts(self) -> Executable:
        """Built once: that costs more than running it."""
        seconds = self._settings.takeover_seconds
        doing = _jobs.c.status.cast(Text) == "doing"
        holder = func.coalesce(_jobs.c.worker_id.cast(Text), runs.c.owner)
        alive = exists().where(
            _workers.c.id.cast(Text) == holder,
            func.extract("epoch", func.now() - _workers.c.last_heartbeat) < seconds,
        )
        gone = (doing | runs.c.owner.is_not(None)) & ~alive
        ours = doing & (holder == self.name)
        return (
            select(runs.c.id, runs.c.attempt, gone, ours, ~doing & self._is_in_our_way())
            .outerjoin(_jobs, _jobs.c.id == runs.c.job_id)
            .where(runs.c.place.is_not(None))
        )

    def _find_stalls(self, tx: PostgresTransaction) -> list[Stall]:
        stalls = []
        for run_id, attempt, is_gone, is_ours, is_in_our_way in tx.execute(self._line_with_doubts):
            if is_ours:
                stalls.append(Stall(run_id, attempt, "dropped"))
            elif is_gone:
                stalls.append(Stall(run_id, attempt, "process_gone"))
            elif is_in_our_way:
                stalls.append(Stall(run_id, attempt, "in_our_way"))
        return stalls

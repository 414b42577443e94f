"""Use Procrastinate's jobs and workers in a way that can be fenced.

This is the only module that relies on Procrastinate's insides: its tables, its `Worker`, and the
methods of `JobManager` that the worker calls. `tests/store/test_libraries.py` fails when they
change.

A job is one attempt at one run. It is added and deleted in the transactions that change the run,
and never retried, so a worker that wakes up late has no job left to finish or to free.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Iterable
from typing import Any, Protocol

from procrastinate import App, PsycopgConnector
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, NotificationCallback
from procrastinate.schema import SchemaManager
from procrastinate.worker import Worker
from sqlalchemy import BigInteger, Connection, column, delete, table
from sqlalchemy.util import await_

from news_agent.store.base import Changes, Result, StoreUnavailable, Transaction
from news_agent.store.dispatch import Execute

JOBS = table("procrastinate_jobs", column("id", BigInteger), column("worker_id"), column("status"))
WORKERS = table("procrastinate_workers", column("id", BigInteger), column("last_heartbeat"))

_TASK = "execute_run"
_NEVER = 1e9
_FORGET_WORKER_SECONDS = 3600

# Never opened: it works on the connection that it is handed.
_IN_OUR_TRANSACTION = JobManager(PsycopgConnector())

# An upsert, because the row of a replica that was frozen for long may have been pruned.
_BEAT = """
INSERT INTO procrastinate_workers (id) OVERRIDING SYSTEM VALUE VALUES (%(id)s)
ON CONFLICT (id) DO UPDATE SET last_heartbeat = now()
"""


class Query(Protocol):
    def __call__(self, work: Callable[[Transaction], Result]) -> Awaitable[Result]: ...


def create_tables(connection: Connection) -> None:
    if connection.exec_driver_sql(f"SELECT to_regclass('{JOBS.name}')").scalar() is None:
        verbatim = connection.execution_options(no_parameters=True)
        verbatim.exec_driver_sql(SchemaManager.get_schema())


def add(tx: Transaction, run_id: str, attempt: int, priority: int, owner: str | None) -> int | None:
    job = Job(
        queue=_queue_of(owner),
        task_name=_TASK,
        task_kwargs={"run_id": run_id, "attempt": attempt},
        priority=priority,
        lock=None,
        queueing_lock=None,
    )
    return await_(_IN_OUR_TRANSACTION.defer_job_async(job, connection=tx.driver)).id


def drop(tx: Transaction, job_ids: Collection[int | None]) -> None:
    if ids := [job_id for job_id in job_ids if job_id is not None]:
        tx.execute(delete(JOBS).where(JOBS.c.id.in_(ids)))


def _queue_of(owner: str | None) -> str:
    return f"runs-of-{owner}" if owner else "runs"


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


class Manager(JobManager):
    """Keeps one worker id for the life of the process, and lets no outage stop the worker."""

    worker_id: int

    def __init__(self, query: Query) -> None:
        super().__init__(_Connector(query))
        self._query = query
        self._wakeups = 0
        self._woken = asyncio.Event()

    async def join(self) -> None:
        await super().prune_stalled_workers(_FORGET_WORKER_SECONDS)
        self.worker_id = await super().register_worker()

    async def leave(self) -> None:
        await super().unregister_worker(self.worker_id)

    async def beat(self) -> None:
        worker = {"id": self.worker_id}
        await self._query(lambda tx: tx.connection.exec_driver_sql(_BEAT, worker))

    def make_worker(self, execute: Execute, owner: str | None, concurrency: int) -> Worker:
        logging.getLogger("procrastinate").setLevel(logging.WARNING)
        app = App(connector=self.connector)
        app.job_manager = self

        @app.task(name=_TASK)
        async def execute_run(run_id: str, attempt: int) -> None:
            await execute(run_id, attempt)

        return Worker(
            app,
            queues=[_queue_of(owner)],
            concurrency=concurrency,
            install_signal_handlers=False,
            # Its own heartbeat stops while it drains, and cancelling goes through our table.
            update_heartbeat_interval=_NEVER,
            abort_job_polling_interval=_NEVER,
        )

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
        """Do nothing: `leave` unregisters the worker, once."""

    async def prune_stalled_workers(self, seconds_since_heartbeat: float) -> list[int]:
        return []

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        """Do nothing: the transaction that ends the attempt deletes the job."""

"""What a transaction does differently on PostgreSQL."""

from collections.abc import Collection, Sequence

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from procrastinate import PsycopgConnector
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from sqlalchemy import Connection, Executable, Table
from sqlalchemy.dialects import postgresql
from sqlalchemy.util import await_

from news_agent.store.base import Parameters, Transaction
from news_agent.store.postgres.driver import HoldingConnection
from news_agent.store.recording import Recorder, Statement

TASK = "execute_run"

# Never opened: it works on the connection that it is handed.
_JOBS = JobManager(PsycopgConnector())

# Every part of one statement sees the rows as they were before it, hence `>= head.id`.
_TRIM = """
WITH head AS (
    SELECT max(checkpoint_id) AS id FROM checkpoints
    WHERE thread_id = %(key)s AND checkpoint_ns = ''
), old_writes AS (
    DELETE FROM checkpoint_writes USING head WHERE thread_id = %(key)s AND checkpoint_id < head.id
), old_checkpoints AS (
    DELETE FROM checkpoints USING head WHERE thread_id = %(key)s AND checkpoint_id < head.id
)
DELETE FROM checkpoint_blobs
WHERE thread_id = %(key)s AND (checkpoint_ns, channel, version) NOT IN (
    SELECT checkpoint_ns, used.key, used.value
    FROM checkpoints, head, jsonb_each_text(checkpoint -> 'channel_versions') AS used
    WHERE thread_id = %(key)s AND checkpoint_id >= head.id
)
"""
_DELETE = """
WITH writes AS (DELETE FROM checkpoint_writes WHERE thread_id = ANY(%(keys)s)),
     blobs AS (DELETE FROM checkpoint_blobs WHERE thread_id = ANY(%(keys)s))
DELETE FROM checkpoints WHERE thread_id = ANY(%(keys)s)
"""


def queue_of(owner: str | None) -> str:
    return f"runs-of-{owner}" if owner else "runs"


class PostgresRecorder(Recorder, PostgresSaver):
    _cursor = Recorder.recording  # type: ignore[assignment]


class PostgresTransaction(Transaction):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        driver = connection.connection.driver_connection
        assert isinstance(driver, HoldingConnection)
        self.driver = driver

    def send(self, statement: Executable, parameters: Parameters | None = None) -> None:
        self.driver.holding = True
        try:
            self.execute(statement, parameters)
        finally:
            self.driver.holding = False

    def flush(self) -> None:
        await_(self.driver.flush())

    def _lock_user(self, user_id: str) -> None:
        self.driver.hold(
            "SELECT pg_advisory_xact_lock(hashtextextended(%(user)s, 0))", {"user": user_id}
        )

    @staticmethod
    def insert(table: Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def add_job(self, run_id: str, attempt: int, *, priority: int, owner: str | None) -> int | None:
        job = Job(
            queue=queue_of(owner),
            task_name=TASK,
            task_kwargs={"run_id": run_id, "attempt": attempt},
            priority=priority,
            lock=None,
            queueing_lock=None,
        )
        self.changes.new_jobs = True
        return await_(_JOBS.defer_job_async(job, connection=self.driver)).id

    def drop_jobs(self, job_ids: Collection[int | None]) -> None:
        if ids := [job_id for job_id in job_ids if job_id is not None]:
            self.driver.hold("DELETE FROM procrastinate_jobs WHERE id = ANY(%(ids)s)", {"ids": ids})

    def load_checkpoint(self, config: RunnableConfig) -> CheckpointTuple | None:
        self.flush()  # The saver asks for a binary reply, which a joint trip cannot give.
        return await_(AsyncPostgresSaver(self.driver).aget_tuple(config))

    def write_checkpoint(self, statements: Sequence[Statement]) -> None:
        for sql, rows in statements:
            for row in rows:
                self.driver.hold(sql, row)

    def trim_checkpoints(self, key: str) -> None:
        self.driver.hold(_TRIM, {"key": key})

    def delete_checkpoints(self, keys: Collection[str]) -> None:
        self.driver.hold(_DELETE, {"keys": list(keys)})

"""What a transaction does differently on SQLite."""

import sqlite3
from collections.abc import Collection, Sequence

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import sqlite

from news_agent.store.base import Transaction
from news_agent.store.recording import Recorder, Statement

_SAVER_TABLES = ("writes", "checkpoints")
_HEAD = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :key AND checkpoint_ns = ''"


class SqliteRecorder(Recorder, SqliteSaver):
    cursor = Recorder.recording  # type: ignore[assignment]


class SqliteTransaction(Transaction):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        driver = connection.connection.driver_connection
        assert isinstance(driver, sqlite3.Connection)
        self.driver = driver

    def _lock_user(self, user_id: str) -> None:
        """A writer has the whole file to itself."""

    @staticmethod
    def insert(table: Table) -> sqlite.Insert:
        return sqlite.insert(table)

    def add_job(self, run_id: str, attempt: int, *, priority: int, owner: str | None) -> None:
        # The run's own row is the job.
        self.changes.new_jobs = True

    def drop_jobs(self, job_ids: Collection[int | None]) -> None:
        """There are none apart from the runs."""

    def load_checkpoint(self, config: RunnableConfig) -> CheckpointTuple | None:
        saver = SqliteSaver(self.driver)
        saver.is_setup = True
        return saver.get_tuple(config)

    def write_checkpoint(self, statements: Sequence[Statement]) -> None:
        for sql, rows in statements:
            self.driver.executemany(sql, rows)

    def trim_checkpoints(self, key: str) -> None:
        for table in _SAVER_TABLES:
            old = f"DELETE FROM {table} WHERE thread_id = :key AND checkpoint_id < ({_HEAD})"
            self.driver.execute(old, {"key": key})

    def delete_checkpoints(self, keys: Collection[str]) -> None:
        for table in _SAVER_TABLES:
            self.driver.executemany(f"DELETE FROM {table} WHERE thread_id = ?", zip(keys))

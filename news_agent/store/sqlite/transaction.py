"""What a transaction does differently on SQLite."""

from collections.abc import Collection, Sequence

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from sqlalchemy import ColumnElement, Table
from sqlalchemy.dialects import sqlite

from news_agent.store.base import Transaction
from news_agent.store.checkpoints import SQLITE_DELETE, SQLITE_TRIM, sqlite_reader
from news_agent.store.sqlite import search


class SqliteTransaction(Transaction):
    def _lock_user(self, user_id: str) -> None:
        """Do nothing: a writer has the whole file to itself."""

    @staticmethod
    def insert(table: Table) -> sqlite.Insert:
        return sqlite.insert(table)

    @staticmethod
    def has_words(words: Sequence[str]) -> ColumnElement[bool]:
        return search.has_words(words)

    def newest_with_words(
        self, words: Sequence[str], chosen: Sequence[ColumnElement[bool]], limit: int
    ) -> list[str]:
        return search.newest_with_words(self, words, chosen, limit)

    def add_job(self, run_id: str, attempt: int, *, priority: int, owner: str | None) -> None:
        # The run's own row is the job.
        self.changes.new_jobs = True

    def drop_jobs(self, job_ids: Collection[int | None]) -> None:
        """Do nothing: there are no jobs apart from the runs."""

    def load_checkpoint(self, config: RunnableConfig) -> CheckpointTuple | None:
        return sqlite_reader(self.driver).get_tuple(config)

    def trim_checkpoints(self, key: str) -> None:
        for statement in SQLITE_TRIM:
            self.driver.execute(statement, {"key": key})

    def delete_checkpoints(self, keys: Collection[str]) -> None:
        for statement in SQLITE_DELETE:
            self.driver.executemany(statement, [{"key": key} for key in keys])

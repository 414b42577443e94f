"""What a transaction does differently on PostgreSQL."""

from collections.abc import Collection, Sequence

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from sqlalchemy import ColumnElement, Table, text
from sqlalchemy.dialects import postgresql
from sqlalchemy.util import await_

from news_agent.store.base import Transaction
from news_agent.store.checkpoints import POSTGRES_DELETE, POSTGRES_TRIM
from news_agent.store.postgres import jobs, search

_LOCK_USER = text("SELECT pg_advisory_xact_lock(hashtextextended(:user, 0))")


class PostgresTransaction(Transaction):
    def _lock_user(self, user_id: str) -> None:
        self.execute(_LOCK_USER, {"user": user_id})

    @staticmethod
    def insert(table: Table) -> postgresql.Insert:
        return postgresql.insert(table)

    @staticmethod
    def has_words(words: Sequence[str]) -> ColumnElement[bool]:
        return search.has_words(words)

    def newest_with_words(
        self, words: Sequence[str], chosen: Sequence[ColumnElement[bool]], limit: int
    ) -> list[str]:
        return search.newest_with_words(self, words, chosen, limit)

    def add_job(self, run_id: str, attempt: int, *, priority: int, owner: str | None) -> int | None:
        self.changes.new_jobs = True
        return jobs.add(self, run_id, attempt, priority, owner)

    def drop_jobs(self, job_ids: Collection[int | None]) -> None:
        jobs.drop(self, job_ids)

    def load_checkpoint(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await_(AsyncPostgresSaver(self.driver).aget_tuple(config))

    def trim_checkpoints(self, key: str) -> None:
        self.connection.exec_driver_sql(POSTGRES_TRIM, {"key": key})

    def delete_checkpoints(self, keys: Collection[str]) -> None:
        self.connection.exec_driver_sql(POSTGRES_DELETE, {"keys": list(keys)})

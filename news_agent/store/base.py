"""What both databases offer.

A transaction is a plain function of a `Transaction`. It cannot await, so no lock is ever held
across a call to a model, and it may be run again after a broken connection, so it must have no
effect outside the database.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from sqlalchemy import ColumnElement, Connection, Insert, Table, select
from sqlalchemy.dialects import postgresql, sqlite

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import LoggedEvent
from news_agent.store.checkpoints import Recorder, Statement
from news_agent.store.dispatch import Dispatcher, Execute

Result = TypeVar("Result")

_SILENT_SECONDS = 3


class StoreUnavailable(NewsAgentError):
    def __init__(self, problem: str = "is not answering", *, maybe_committed: bool = False) -> None:
        super().__init__(
            ErrorCode.STORE_UNAVAILABLE,
            f"The database {problem}. Try again in a moment.",
            retry_after=2,
        )
        self.maybe_committed = maybe_committed


@dataclass
class Changes:
    """What a commit did, told to every process that shares the store."""

    runs: dict[str, list[LoggedEvent]] = field(default_factory=dict)
    """Each run with its new events. An empty list means: read the store to see what changed."""
    new_jobs: bool = False
    unknown: bool = False
    """Anything may have changed."""


class Transaction(ABC):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.execute = connection.execute
        self.driver: Any = connection.connection.driver_connection
        """The psycopg or sqlite3 connection, for the libraries that want one."""
        self.changes = Changes()
        self._locked_users: set[str] = set()

    def announce(self, run_id: str, events: Sequence[LoggedEvent] = ()) -> None:
        self.changes.runs.setdefault(run_id, []).extend(events)

    def lock_user(self, user_id: str) -> None:
        """Take the lock for starting, ending or erasing a user's runs, before any row's."""
        if user_id not in self._locked_users:
            self._lock_user(user_id)
            self._locked_users.add(user_id)

    @abstractmethod
    def _lock_user(self, user_id: str) -> None: ...

    @staticmethod
    @abstractmethod
    def insert(table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_update` and `excluded`."""

    @classmethod
    @cache
    def upsert(cls, table: Table, *updated: str) -> Insert:
        """An INSERT that, where the primary key is taken, updates these columns."""
        insert = cls.insert(table)
        return insert.on_conflict_do_update(
            index_elements=table.primary_key.columns,
            set_={name: insert.excluded[name] for name in updated},
        )

    @staticmethod
    @abstractmethod
    def has_words(words: Sequence[str]) -> ColumnElement[bool]:
        """Make the condition on search entries that have all these words."""

    @abstractmethod
    def newest_with_words(
        self, words: Sequence[str], chosen: Sequence[ColumnElement[bool]], limit: int
    ) -> list[str]:
        """Find the ids of the newest of one user's `chosen` runs that have all these words."""

    @abstractmethod
    def add_job(self, run_id: str, attempt: int, *, priority: int, owner: str | None) -> int | None:
        """Offer an attempt to the dispatchers. Returns the job's id, where jobs have one."""

    @abstractmethod
    def drop_jobs(self, job_ids: Collection[int | None]) -> None: ...

    @abstractmethod
    def load_checkpoint(self, config: RunnableConfig) -> CheckpointTuple | None: ...

    def write_checkpoint(self, statements: Sequence[Statement]) -> None:
        for sql, row in statements:
            self.connection.exec_driver_sql(sql, tuple(row))

    @abstractmethod
    def trim_checkpoints(self, key: str) -> None:
        """Keep the latest checkpoint, and what its unfinished step has saved."""

    @abstractmethod
    def delete_checkpoints(self, keys: Collection[str]) -> None: ...


class Store(ABC):
    description: str
    """Where the data is, without any password."""
    recorder: Recorder

    def __init__(self) -> None:
        self._subscribers: list[Callable[[Changes], None]] = []
        self._in_flight: set[asyncio.Task[Any]] = set()
        self._answers = 0

    async def read(self, work: Callable[[Transaction], Result]) -> Result:
        """Run a read that takes no lock. Each statement sees what was committed before it."""
        return await self._see_through(work, writing=False)

    async def write(self, work: Callable[[Transaction], Result]) -> Result:
        """Run one transaction. Cancelling the caller does not stop it."""
        return await self._see_through(work, writing=True)

    async def probe(self) -> None:
        """Raise `StoreUnavailable` unless the database is fit for work."""
        await self.read(lambda tx: tx.execute(select(1)).all())

    @abstractmethod
    async def scrub(self) -> None:
        """Clear what a deletion left in the database's files, where those are ours."""

    @contextmanager
    def subscribed(self, subscriber: Callable[[Changes], None]) -> Iterator[None]:
        self._subscribers.append(subscriber)
        try:
            yield
        finally:
            self._subscribers.remove(subscriber)

    def publish(self, changes: Changes) -> None:
        for subscriber in self._subscribers:
            subscriber(changes)

    @abstractmethod
    def dispatcher(self, execute: Execute, *, own_runs_only: bool) -> Dispatcher: ...

    @abstractmethod
    async def _transact(
        self, work: Callable[[Transaction], Result], *, writing: bool
    ) -> tuple[Result, Changes]: ...

    async def _see_through(self, work: Callable[[Transaction], Result], *, writing: bool) -> Result:
        async def transact() -> Result:
            result, changes = await self._transact(work, writing=writing)
            if changes.runs or changes.new_jobs:
                self.publish(changes)
            return result

        return await self._unless_silent(asyncio.create_task(transact()))

    async def _unless_silent(self, task: asyncio.Task[Result]) -> Result:
        """Await a transaction while the database is busy, but not once it answers nobody."""
        self._in_flight.add(task)
        task.add_done_callback(self._note_end)
        silent_seconds = 0
        while silent_seconds < _SILENT_SECONDS:
            answers = self._answers
            await asyncio.wait([task], timeout=1)
            if task.done():
                return task.result()
            silent_seconds = silent_seconds + 1 if self._answers == answers else 0
        task.cancel()
        raise StoreUnavailable(maybe_committed=True)

    def _note_end(self, task: asyncio.Task[Any]) -> None:
        self._in_flight.discard(task)
        if not task.cancelled() and not isinstance(task.exception(), StoreUnavailable):
            self._answers += 1

    async def _let_transactions_end(self) -> None:
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=_SILENT_SECONDS)
        for task in self._in_flight:
            task.cancel()

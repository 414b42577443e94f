"""Transactions on a pool of psycopg connections."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import psycopg
import structlog
from psycopg import errors
from psycopg.abc import Params
from sqlalchemy import Connection, text
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from news_agent.settings import Settings
from news_agent.store.base import Changes, Result, Store, StoreUnavailable, Transaction
from news_agent.store.checkpoints import PostgresRecorder
from news_agent.store.dispatch import Dispatcher, Execute
from news_agent.store.postgres.dispatcher import ProcrastinateDispatcher
from news_agent.store.postgres.notices import Notices
from news_agent.store.postgres.setup import describe, read_address, set_up
from news_agent.store.postgres.transaction import PostgresTransaction
from news_agent.store.tasks import background
from news_common.shares import Shares

log = structlog.get_logger()

_DISPATCHER_CONNECTIONS = 2


@asynccontextmanager
async def open_postgres(uri: str, settings: Settings) -> AsyncIterator[Store]:
    variable = "POSTGRES_CHECKPOINTER_URI"
    pooled = direct = read_address(uri, variable)
    if settings.postgres_listen_uri:
        variable = "NEWS_AGENT_POSTGRES_LISTEN_URI"
        direct = read_address(settings.postgres_listen_uri.get_secret_value(), variable)
    await asyncio.to_thread(set_up, direct, variable)
    store = PostgresStore(pooled, direct, settings)
    try:
        async with background(store.notices.listen(), store.notices.poll()):
            yield store
    finally:
        await store.close()


class PostgresStore(Store):
    def __init__(self, pooled: str, direct: str, settings: Settings) -> None:
        super().__init__()
        self.description = describe(pooled)
        self.recorder = PostgresRecorder()
        self.notices = Notices(direct, self.publish)
        self._settings = settings
        # Not every pooler keeps prepared statements.
        options = {"prepare_threshold": None} if settings.postgres_listen_uri else {}
        self._engine = _engine(pooled, settings.postgres_pool_size, options)
        size = settings.postgres_pool_size
        self._connections = Shares(size, per_user=max(size // 3, 1))
        # Apart, so that a heartbeat never waits behind a burst of work.
        self._dispatch_engine = _engine(pooled, _DISPATCHER_CONNECTIONS, options)
        # The server frees a frozen replica's locks before its runs are due to be taken over.
        idle_ms = int(settings.takeover_seconds * 1000 / 2)
        self._limit_idling = text(f"SET LOCAL idle_in_transaction_session_timeout = {idle_ms}")

    def dispatcher(self, execute: Execute, *, own_runs_only: bool) -> Dispatcher:
        return ProcrastinateDispatcher(
            self, self._dispatch, self._settings, execute, own_runs_only=own_runs_only
        )

    async def scrub(self) -> None:
        """Do nothing: the server's files are left to its own vacuum."""

    async def close(self) -> None:
        await self._let_transactions_end()
        await self._engine.dispose()
        await self._dispatch_engine.dispose()

    async def _transact(
        self, work: Callable[[Transaction], Result], *, writing: bool
    ) -> tuple[Result, Changes]:
        async with self._connections.place():
            return await self._with_retries(self._engine, work, writing=writing)

    async def _dispatch(self, work: Callable[[Transaction], Result]) -> Result:
        attempt = self._with_retries(self._dispatch_engine, work, writing=False)
        result, _ = await self._unless_silent(asyncio.create_task(attempt))
        return result

    async def _with_retries(
        self, engine: AsyncEngine, work: Callable[[Transaction], Result], *, writing: bool
    ) -> tuple[Result, Changes]:
        # After a restart of the server, every idle connection may turn out to be closed.
        for _ in range(self._settings.postgres_pool_size + 2):
            try:
                async with engine.connect() as connection:
                    if done := await connection.run_sync(self._try, work, writing):
                        return done
            except Exception as error:
                cause = getattr(error, "orig", error)
                if isinstance(cause, errors.DeadlockDetected):
                    continue
                if isinstance(cause, psycopg.OperationalError | errors.ReadOnlySqlTransaction):
                    log.debug("store_unavailable", error=type(cause).__name__)
                    raise StoreUnavailable from None
                raise
        raise StoreUnavailable

    def _try(
        self, connection: Connection, work: Callable[[Transaction], Result], writing: bool
    ) -> tuple[Result, Changes] | None:
        """Run the work once. Returns None if the connection broke before anything was written."""
        tx = PostgresTransaction(connection)
        committing = False
        try:
            if writing:
                tx.execute(self._limit_idling)
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            result = work(tx)
            if writing:
                self.notices.send(tx)
                committing = True
                connection.commit()
        except Exception as error:
            cause = getattr(error, "orig", error)
            if tx.driver.closed:
                connection.invalidate()
                if committing and not isinstance(cause, errors.IdleInTransactionSessionTimeout):
                    raise StoreUnavailable(maybe_committed=True) from None
                return None
            if isinstance(cause, errors.ReadOnlySqlTransaction):
                # After a failover, this connection leads to what is now a standby.
                connection.invalidate()
            raise
        except BaseException:
            connection.invalidate()
            raise
        return result, tx.changes


class _CursorWithoutPipeline(psycopg.AsyncCursor[Any]):
    """Sends rows one by one, where psycopg would use its pipeline mode.

    The server's idle timeout does not apply inside a pipeline, so a replica that froze there would
    keep its locks, and its runs could not be taken over.
    """

    async def executemany(self, query: Any, params_seq: Iterable[Params], **_: Any) -> None:
        for params in params_seq:
            await self.execute(query, params)


def _engine(conninfo: str, size: int, options: dict[str, Any]) -> AsyncEngine:
    return create_async_engine(
        "postgresql+psycopg://",
        async_creator=partial(
            psycopg.AsyncConnection.connect,
            conninfo,
            cursor_factory=_CursorWithoutPipeline,
            **options,
        ),
        isolation_level="READ COMMITTED",
        pool_size=size,
        max_overflow=0,
        pool_timeout=None,
        pool_use_lifo=True,
        hide_parameters=True,
        use_native_hstore=False,
    )

"""One file in the data folder, which several processes may share."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import structlog
from filelock import FileLock
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection, NullPool, create_engine, delete
from sqlalchemy.exc import DBAPIError

from news_agent.settings import Settings
from news_agent.store import audit
from news_agent.store.base import Changes, Result, Store, StoreUnavailable, Transaction
from news_agent.store.checkpoints import SqliteRecorder
from news_agent.store.dispatch import Dispatcher, Execute
from news_agent.store.schema import migrate
from news_agent.store.sqlite import search
from news_agent.store.sqlite.dispatcher import TaskGroupDispatcher
from news_agent.store.sqlite.transaction import SqliteTransaction
from news_agent.store.tables import audit_entries
from news_agent.store.tasks import background
from news_common.files import ConfigError

log = structlog.get_logger()

LOCKS_FOLDER = "locks"
MIGRATION_LOCK = "migration"

_WATCH_SECONDS = 0.05
_BUSY_SECONDS = 3
_BUSY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED}
_DISK_FAULTS = {
    sqlite3.SQLITE_FULL: "its disk is full",
    sqlite3.SQLITE_IOERR: "its disk is full or failing",
    sqlite3.SQLITE_READONLY: "its file is read-only",
    sqlite3.SQLITE_CANTOPEN: "its file cannot be opened",
}
# About what one run writes.
_ROOM_TO_RECOVER_BYTES = 256 * 1024


def database_path(settings: Settings) -> Path:
    return settings.data_dir.expanduser().absolute() / "news-agent.sqlite"


@asynccontextmanager
async def open_sqlite(settings: Settings) -> AsyncIterator[Store]:
    path = database_path(settings)
    try:
        store = await asyncio.to_thread(SqliteStore, path, settings)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
        raise ConfigError(f"NEWS_AGENT_DATA_DIR: cannot use {path}: {cause}.") from None
    try:
        async with background(store.watch_other_processes()):
            yield store
    finally:
        await store.close()


class SqliteStore(Store):
    """A store with one thread for writing, and another so that reads never wait."""

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__()
        self.description = f"SQLite at {path}"
        self.recorder = SqliteRecorder()
        self._settings = settings
        self._disk_fault: str | None = None
        self._locks = path.with_name(LOCKS_FOLDER)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._locks.mkdir(exist_ok=True)
        path.touch(mode=0o600)
        with FileLock(self._locks / MIGRATION_LOCK):
            self._writer = _connect(path)
            try:
                _commit(self._writer, lambda _: migrate(self._writer, self.description))
                SqliteSaver(SqliteTransaction(self._writer).driver).setup()
            except BaseException:
                self._writer.close()
                raise
        self._reader = _connect(path)
        self._writing = ThreadPoolExecutor(1, "sqlite-writer")
        self._reading = ThreadPoolExecutor(1, "sqlite-reader")

    def dispatcher(self, execute: Execute, *, own_runs_only: bool) -> Dispatcher:
        return TaskGroupDispatcher(
            self, self._locks, self._settings.max_running, execute, own_runs_only=own_runs_only
        )

    async def watch_other_processes(self) -> None:
        """Poll `data_version`, which moves only when another connection commits."""
        seen = None
        while True:
            if (version := await self._pragma("data_version")) != seen:
                seen = version
                self.publish(Changes(unknown=True))
            await asyncio.sleep(_WATCH_SECONDS)

    async def probe(self) -> None:
        """Try a write, since a full disk can still be read. After a fault, try a large one."""
        fault = self._disk_fault
        entry = audit.entry("probe", None, " " * (_ROOM_TO_RECOVER_BYTES if fault else 1))

        def write_and_delete(tx: Transaction) -> None:
            audit.add(tx, entry)
            tx.execute(delete(audit_entries).where(audit_entries.c.id == entry.id))

        await self.write(write_and_delete)
        if fault and self._disk_fault:
            self._disk_fault = None
            log.warning("database_writable_again")

    async def scrub(self) -> None:
        with suppress(StoreUnavailable):
            has_more = await self.write(lambda tx: search.merge_some(tx, is_first=True))
            while has_more:
                has_more = await self.write(lambda tx: search.merge_some(tx, is_first=False))
        await self._pragma("wal_checkpoint(TRUNCATE)")

    async def _pragma(self, pragma: str) -> object:
        """Run a pragma on the writing connection. Return None if the file is busy."""

        def ask() -> object:
            with suppress(sqlite3.OperationalError):
                return SqliteTransaction(self._writer).driver.execute(f"PRAGMA {pragma}").fetchall()
            return None

        return await asyncio.wrap_future(self._writing.submit(ask))

    async def close(self) -> None:
        await self._let_transactions_end()
        for thread, connection in (self._reading, self._reader), (self._writing, self._writer):
            await asyncio.wrap_future(thread.submit(connection.close))
            thread.shutdown()

    async def _transact(
        self, work: Callable[[Transaction], Result], *, writing: bool
    ) -> tuple[Result, Changes]:
        loop = asyncio.get_running_loop()
        try:
            if writing:
                return await loop.run_in_executor(self._writing, _commit, self._writer, work)
            reading = SqliteTransaction(self._reader)
            return await loop.run_in_executor(self._reading, work, reading), Changes()
        except (sqlite3.Error, DBAPIError) as error:
            code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
            if code & 0xFF in _BUSY:
                raise StoreUnavailable from None
            if fault := _DISK_FAULTS.get(code & 0xFF):
                if fault != self._disk_fault:
                    log.error("database_unwritable", cause=fault)
                self._disk_fault = fault
                raise StoreUnavailable(f"cannot be written: {fault}") from None
            raise


def _connect(path: Path) -> Connection:
    def connect() -> sqlite3.Connection:
        driver = sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
        driver.executescript(
            # A commit waits for the disk. On macOS only `fullfsync` makes the disk comply.
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
        )
        return driver

    engine = create_engine(
        "sqlite://",
        creator=connect,
        poolclass=NullPool,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
    )
    return engine.connect()


def _commit(
    connection: Connection, work: Callable[[Transaction], Result]
) -> tuple[Result, Changes]:
    tx = SqliteTransaction(connection)
    tx.driver.execute("BEGIN IMMEDIATE")
    with tx.driver:
        return work(tx), tx.changes

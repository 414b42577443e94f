"""Results kept on disk, and work shared between callers who ask at the same time."""

import asyncio
import hashlib
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import diskcache
import structlog

from mcp_tools.settings import VERSION, Settings
from news_common.outcomes import note_outcome

T = TypeVar("T")
log = structlog.get_logger()

_DISK_ERRORS = (OSError, sqlite3.Error, diskcache.Timeout)
_DAMAGE = ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_CORRUPT_INDEX")


class SharedWork(Generic[T]):
    """One task for each key. A caller who gives up does not stop it for the others."""

    def __init__(self) -> None:
        self._tasks: dict[object, asyncio.Task[T]] = {}

    async def run(self, key: object, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
            self._tasks[key].add_done_callback(lambda _: self._forget(key))
        return await asyncio.shield(self._tasks[key])

    def _forget(self, key: object) -> None:
        task = self._tasks.pop(key)
        if not task.cancelled():
            task.exception()  # Marks it as seen, in case every caller has left.


class Cache:
    """Keeps results on disk. A full, locked or damaged one makes calls slower, never fail."""

    def __init__(self, settings: Settings) -> None:
        # Servers share the folder: none may be handed a page that its own guard would refuse.
        self._scope = f"{VERSION} {settings.allow_networks}"
        self._shared = SharedWork[bytes]()
        self._thread = ThreadPoolExecutor(1, "cache")
        self._folder = settings.cache_dir / "results"
        self._size_limit = settings.cache_megabytes * 2**20
        self._disk: Any = None
        try:
            settings.cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._with_disk(lambda _: None)
        except _DISK_ERRORS as error:
            log.warning("cache_unusable", setting="NEWS_TOOLS_CACHE_DIR", error=str(error))

    async def get(
        self,
        name: str,
        compute: Callable[[], Coroutine[Any, Any, tuple[bytes, float]]],
        *,
        fresh: bool,
    ) -> bytes:
        """Return the kept value, or call `compute` for one and the seconds to keep it.

        What it raises is not kept. The first word of `name` is the kind of entry, by which hits
        are counted.
        """
        key = hashlib.sha256(f"{self._scope} {name}".encode()).hexdigest()

        async def look_up() -> bytes:
            if not fresh:
                kept = _intact(await self._on_disk(lambda disk: disk.get(key)))
                note_outcome("cache", name.partition(" ")[0], "hit" if kept else "miss")
                if kept:
                    return kept
            value, seconds = await compute()
            if seconds > 0:
                await self._on_disk(lambda disk: disk.set(key, _sealed(value), expire=seconds))
            return value

        return await self._shared.run((key, fresh), look_up)

    async def _on_disk(self, action: Callable[[Any], Any]) -> Any:
        if self._disk is None:
            return None
        try:
            return await asyncio.wrap_future(self._thread.submit(self._with_disk, action))
        except _DISK_ERRORS as error:
            log.warning("cache_failed", error=repr(error))
            return None

    def _with_disk(self, action: Callable[[Any], Any]) -> Any:
        """Run `action` on the store, and start an empty one if its database is damaged."""
        try:
            if self._disk is None:
                self._disk = self._open()
            return action(self._disk)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") not in _DAMAGE:
                raise
        log.warning("cache_rebuilt", folder=str(self._folder))
        if self._disk is not None:
            self._disk.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._disk = self._open()
        return action(self._disk)

    def _open(self) -> Any:
        return diskcache.Cache(self._folder, timeout=0.5, size_limit=self._size_limit)

    def close(self) -> None:
        if self._disk is not None:
            self._thread.submit(self._disk.close)
            self._disk.close()
        self._thread.shutdown()


def _sealed(value: bytes) -> bytes:
    return zlib.crc32(value).to_bytes(4) + value


def _intact(kept: object) -> bytes | None:
    """Return a stored value if it still matches its checksum."""
    return kept[4:] if isinstance(kept, bytes) and kept == _sealed(kept[4:]) else None

"""Results kept on disk, and work shared between callers who ask at the same time."""

import asyncio
import hashlib
import sqlite3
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
    """A full, locked or read-only disk makes calls slower, never fail."""

    def __init__(self, settings: Settings) -> None:
        # Servers share the folder: none may be handed a page that its own guard would refuse.
        self._scope = f"{VERSION} {settings.allow_networks}"
        self._shared = SharedWork[bytes]()
        self._thread = ThreadPoolExecutor(1, "cache")
        self._disk = None
        try:
            settings.cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._disk = diskcache.Cache(
                settings.cache_dir / "results",
                timeout=0.5,
                size_limit=settings.cache_megabytes * 2**20,
            )
        except _DISK_ERRORS as error:
            log.warning("cache_unusable", setting="NEWS_TOOLS_CACHE_DIR", error=str(error))

    async def get(
        self,
        name: str,
        compute: Callable[[], Coroutine[Any, Any, tuple[bytes, float]]],
        *,
        fresh: bool,
    ) -> bytes:
        """`compute` returns a value and the seconds to keep it. What it raises is not kept.

        The first word of `name` is the kind of entry, by which hits are counted.
        """
        key = hashlib.sha256(f"{self._scope} {name}".encode()).hexdigest()

        async def look_up() -> bytes:
            if not fresh:
                kept = await self._on_disk(lambda disk: disk.get(key))
                note_outcome("cache", name.partition(" ")[0], "hit" if kept else "miss")
                if kept:
                    return bytes(kept)
            value, seconds = await compute()
            if seconds > 0:
                await self._on_disk(lambda disk: disk.set(key, value, expire=seconds))
            return value

        return await self._shared.run((key, fresh), look_up)

    async def _on_disk(self, action: Callable[[Any], Any]) -> Any:
        if self._disk is None:
            return None
        try:
            return await asyncio.wrap_future(self._thread.submit(action, self._disk))
        except _DISK_ERRORS as error:
            log.warning("cache_failed", error=repr(error))
            return None

    def close(self) -> None:
        if self._disk is not None:
            self._thread.submit(self._disk.close)
            self._disk.close()
        self._thread.shutdown()

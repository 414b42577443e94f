"""Runs that need another look at the store, looked at together."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

import structlog

from news_agent.store import StoreUnavailable

log = structlog.get_logger()

_RETRY_SECONDS = 0.25


class Backlog:
    def __init__(self, look_at: Callable[[set[str]], Awaitable[None]]) -> None:
        self._look_at = look_at
        self._run_ids: set[str] = set()
        self._filled = asyncio.Event()

    def add(self, run_ids: Iterable[str]) -> None:
        self._run_ids.update(run_ids)
        if self._run_ids:
            self._filled.set()

    async def work_off(self) -> None:
        while await self._filled.wait():
            self._filled.clear()
            run_ids, self._run_ids = self._run_ids, set()
            try:
                await self._look_at(run_ids)
            except Exception as error:
                if not isinstance(error, StoreUnavailable):
                    log.exception("backlog_failed")
                self.add(run_ids)
                await asyncio.sleep(_RETRY_SECONDS)

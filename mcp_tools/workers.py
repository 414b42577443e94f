"""Warm child processes for parsing, so that a hang or a crash costs one call."""

import asyncio
import json
import pickle
import sys
from contextlib import suppress
from typing import Self

from mcp_tools.errors import ToolError
from mcp_tools.worker_main import FRAME

# A job this slow stops counting against the pool, so that it holds up nobody else.
_SLOW_SECONDS = 1.0
_MOST_SLOW_JOBS = 6


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    @classmethod
    async def start(cls, *preload: str) -> Self:
        pipe = asyncio.subprocess.PIPE
        # -P keeps the client's working folder off the import path.
        command = (sys.executable, "-P", "-m", "mcp_tools.worker_main", *preload)
        return cls(await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe))

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    async def call(self, function: str, *arguments: object, seconds: float | None) -> bytes:
        """The JSON of `module:function`'s result. It is named so that we need not import it."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            async with asyncio.timeout(seconds):
                requests.write(pickle.dumps((function, arguments, seconds)))
                succeeded, size = FRAME.unpack(await replies.readexactly(FRAME.size))
                payload = await replies.readexactly(size)
        except TimeoutError as error:
            await self.stop()
            message = f"Parsing took more than {seconds:g} s (NEWS_TOOLS_PARSE_SECONDS)."
            raise ToolError("unreadable", message) from error
        except asyncio.IncompleteReadError as error:
            await self.stop()
            raise ToolError("unreadable", "The parser crashed on it.") from error
        except asyncio.CancelledError:
            await self.stop()
            raise
        if not succeeded:
            raise ToolError(*json.loads(payload))
        return payload

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()


class Parsers:
    def __init__(self, count: int, seconds: float) -> None:
        self._count = count
        self._seconds = seconds
        self._quick_slots = asyncio.Semaphore(count)
        self._all_slots = asyncio.Semaphore(count + _MOST_SLOW_JOBS)
        self._idle: list[Worker] = []

    async def __aenter__(self) -> Self:
        self._idle = [await self._start() for _ in range(self._count)]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._count = 0
        while self._idle:
            await self._idle.pop().stop()

    async def run(self, function: str, *arguments: object) -> bytes:
        async with self._all_slots:
            await self._quick_slots.acquire()
            loop = asyncio.get_running_loop()
            slow = asyncio.Event()
            timer = loop.call_later(_SLOW_SECONDS, self._release_early, slow)
            try:
                return await self._run(function, arguments)
            finally:
                timer.cancel()
                if not slow.is_set():
                    self._quick_slots.release()

    def _release_early(self, slow: asyncio.Event) -> None:
        slow.set()
        self._quick_slots.release()

    async def _run(self, function: str, arguments: tuple[object, ...]) -> bytes:
        self._idle = [worker for worker in self._idle if worker.alive]
        worker = self._idle.pop() if self._idle else await self._start()
        try:
            return await worker.call(function, *arguments, seconds=self._seconds)
        finally:
            if worker.alive and len(self._idle) < self._count:
                self._idle.append(worker)
            elif worker.alive:
                await worker.stop()

    @staticmethod
    async def _start() -> Worker:
        return await Worker.start("mcp_tools.pages.parse")

"""A pool of child processes for work that can hang, crash or hold the GIL.

Page parsers, exporters and document converters each run in one, so a bad input costs one call.
"""

import asyncio
import json
import os
import pickle
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from news_common.shares import Shares, current_user
from news_common.worker_main import FRAME

_SLOW_SECONDS = 1.0
# A worker handles text from the web with native code, so it gets none of our keys.
_INHERITED = (
    *("PATH", "HOME", "PYTHON", "LD_LIBRARY_PATH", "DYLD_", "XDG_", "FONTCONFIG_"),
    *("LANG", "LC_", "TZ", "TMP", "TEMP", "SYSTEMROOT", "WINDIR", "USERPROFILE"),
)


class WorkerDied(Exception):
    """The process ended in the middle of a call."""


class CallFailed(Exception):
    """The called function raised. The text names only the class and the place, so it can be logged.

    `message` and `code` are the original exception's, and may quote the input.
    """

    def __init__(self, classes: list[str], place: str, message: str, code: Any) -> None:
        super().__init__(f"{classes[0]} at {place}")
        self.class_name = classes[0]
        self.message = message
        self.code = code
        self._classes = classes

    def is_a(self, expected: type[Exception]) -> bool:
        return expected.__name__ in self._classes


class WorkerPool:
    """Runs functions in up to `size` processes, which start on first use and are kept.

    A call that takes over a second stops counting against `size`, so that it holds up nobody;
    there may be `slow_calls` of those. Users take turns, and none holds over half the places.
    """

    def __init__(
        self,
        size: int,
        *,
        seconds: float | None,
        slow_calls: int = 0,
        memory_bytes: int | None = None,
        preload: Sequence[str] = (),
    ) -> None:
        self._size = size
        self._seconds = seconds
        self._memory_bytes = memory_bytes
        self._preload = preload
        self._places = Shares(size + slow_calls, per_user=max(1, (size + slow_calls) // 2))
        self._quick_places = Shares(size)
        self._slow: Counter[str] = Counter()
        self._keeps_warm = False
        self._idle: list[asyncio.subprocess.Process] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def warm_up(self) -> None:
        """Start the processes now, and replace any that a slow call keeps, so that none waits."""
        self._keeps_warm = True
        while len(self._idle) < self._size:
            await self._add_idle()

    async def close(self) -> None:
        self._size = 0
        while self._idle:
            await _stop(self._idle.pop())

    async def run(self, function: str, *arguments: object) -> bytes:
        """Call `module:function`, and return the bytes that it returns, or else its result as JSON.

        The function is named so that this process need not import it. Raises `CallFailed`,
        `WorkerDied`, or `TimeoutError` after `seconds`. Cancelling the call kills its process.
        """
        request = pickle.dumps((function, arguments, self._seconds, self._memory_bytes))
        user = current_user()
        async with self._places.place():
            call = None
            try:
                async with self._quick_places.place():
                    # After several slow calls, a user leaves the warm processes to the others.
                    is_suspect = bool(user) and self._slow[user] >= max(self._size, 1)
                    call = asyncio.create_task(self._call(request, may_reuse=not is_suspect))
                    await asyncio.wait([call], timeout=0 if is_suspect else _SLOW_SECONDS)
                    if not call.done():
                        self._count_as_slow(call, user)
                        if self._keeps_warm and len(self._idle) < self._size and not is_suspect:
                            await self._add_idle()
                return await call
            finally:
                if call and call.cancel():
                    await asyncio.gather(call, return_exceptions=True)

    def _count_as_slow(self, call: asyncio.Task[bytes], user: str) -> None:
        def forget(_: object) -> None:
            self._slow -= Counter([user])

        self._slow[user] += 1
        call.add_done_callback(forget)

    async def _add_idle(self) -> None:
        worker = await self._start()
        if len(self._idle) < self._size:
            # The last in the list is taken first, and this one still has its imports to do.
            self._idle.insert(0, worker)
        else:
            await _stop(worker)

    async def _call(self, request: bytes, *, may_reuse: bool) -> bytes:
        async with asyncio.timeout(self._seconds):
            if self._idle and may_reuse:
                # It may have died while idle, through no fault of this call.
                with suppress(WorkerDied):
                    return await self._exchange(self._idle.pop(), request)
            return await self._exchange(await self._start(), request)

    async def _exchange(self, worker: asyncio.subprocess.Process, request: bytes) -> bytes:
        assert worker.stdin and worker.stdout
        reusable = False
        try:
            if worker.returncode is not None:
                raise WorkerDied
            worker.stdin.write(request)
            succeeded, size = FRAME.unpack(await worker.stdout.readexactly(FRAME.size))
            payload = await worker.stdout.readexactly(size)
            reusable = len(self._idle) < self._size
        except (asyncio.IncompleteReadError, ConnectionError):
            raise WorkerDied from None
        finally:
            # After a cancellation, the reply left in the pipe would go to the next caller.
            if reusable:
                self._idle.append(worker)
            else:
                await _stop(worker)
        if not succeeded:
            raise CallFailed(**json.loads(payload))
        return payload

    async def _start(self) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            # -P keeps the working folder, which may have a `json.py`, off the import path.
            *(sys.executable, "-P", "-m", "news_common.worker_main", *self._preload),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
        )


async def _stop(worker: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()

"""Replies that take long: they get through gateways, and cost two tasks however many events."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing

from pydantic import BaseModel
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

NDJSON = "application/x-ndjson"
SSE = "text/event-stream"
JSON = "application/json"

_UNBUFFERED = {"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"}
_PATIENCE_IN_KEEPALIVES = 3


class KeptAlive(Response):
    """Sends `chunks` as they come and `filler` during silence, until the client hangs up."""

    def __init__(
        self,
        chunks: AsyncGenerator[bytes, None],
        *,
        media_type: str,
        filler: bytes,
        every: float,
        headers: Mapping[str, str],
    ) -> None:
        self.status_code = 200
        self.media_type = media_type
        self.background = None
        self.init_headers({**_UNBUFFERED, **headers})
        self._chunks = chunks
        self._filler = filler
        self._every = every
        self._filler_due = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        clock = asyncio.get_running_loop().time

        async def write(chunk: bytes) -> None:
            self._filler_due = clock() + self._every
            await send({"type": "http.response.body", "body": chunk, "more_body": True})

        async def pump() -> None:
            async with aclosing(self._chunks) as chunks:
                async for chunk in chunks:
                    await write(chunk)

        async def hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        self._filler_due = clock() + self._every
        tasks = [asyncio.create_task(pump()), asyncio.create_task(hang_up())]
        try:
            ended: set[asyncio.Task[None]] = set()
            while not ended:
                if clock() >= self._filler_due:
                    await write(self._filler)
                ended, _ = await asyncio.wait(
                    tasks, timeout=self._filler_due - clock(), return_when=asyncio.FIRST_COMPLETED
                )
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        for task in ended:
            task.result()
        await send({"type": "http.response.body", "body": b""})


async def patient_json(
    result: Callable[[], Awaitable[BaseModel]],
    late_result: Callable[[], Awaitable[BaseModel]],
    *,
    every: float,
    headers: Mapping[str, str],
) -> Response:
    """An ordinary reply if `result` comes before a gateway would give up.

    After that the status is 200, and spaces, which JSON parsers skip, lead up to `late_result`.
    """
    try:
        async with asyncio.timeout(every * _PATIENCE_IN_KEEPALIVES):
            return Response((await result()).model_dump_json(), 200, headers, JSON)
    except TimeoutError:

        async def chunks() -> AsyncGenerator[bytes, None]:
            yield b" "
            yield (await late_result()).model_dump_json().encode()

        return KeptAlive(chunks(), media_type=JSON, filler=b" ", every=every, headers=headers)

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
_MOST_UNSENT_BYTES = 32_768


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
        self._unsent = bytearray()
        self._wake = asyncio.Event()
        self._taken = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        reading = asyncio.create_task(self._read())
        hung_up = asyncio.create_task(_hang_up(receive))
        for task in (reading, hung_up):
            task.add_done_callback(lambda _: self._wake.set())
        try:
            while not hung_up.done() and (self._unsent or not reading.done()):
                body = await self._take() or (b"" if reading.done() else self._filler)
                await send({"type": "http.response.body", "body": body, "more_body": True})
        finally:
            reading.cancel()
            hung_up.cancel()
            await asyncio.wait((reading, hung_up))
        if not reading.cancelled():
            reading.result()
            await send({"type": "http.response.body", "body": b""})

    async def _read(self) -> None:
        """Chunks that are ready together go out together: a write costs more than an event."""
        async with aclosing(self._chunks) as chunks:
            async for chunk in chunks:
                self._unsent += chunk
                self._wake.set()
                if len(self._unsent) >= _MOST_UNSENT_BYTES:
                    self._taken.clear()
                    await self._taken.wait()

    async def _take(self) -> bytes:
        """What is unsent, or nothing once the silence has lasted long enough."""
        silence = asyncio.get_running_loop().call_later(self._every, self._wake.set)
        await self._wake.wait()
        silence.cancel()
        self._wake.clear()
        self._taken.set()
        body = bytes(self._unsent)
        self._unsent.clear()
        return body


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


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

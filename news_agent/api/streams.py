"""Send replies that take long, with filler so that no gateway drops them as idle."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from time import monotonic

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
        self._sent_at = monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        sending = asyncio.create_task(self._send_chunks(send))
        tasks = (
            sending,
            asyncio.create_task(self._fill_silence(send)),
            asyncio.create_task(_hang_up(receive)),
        )
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        if not sending.cancelled():
            sending.result()
            await send({"type": "http.response.body", "body": b""})

    async def _send_chunks(self, send: Send) -> None:
        async with aclosing(self._chunks) as chunks:
            async for chunk in chunks:
                await self._send(send, chunk)

    async def _fill_silence(self, send: Send) -> None:
        while True:
            await asyncio.sleep(self._sent_at + self._every - monotonic())
            if monotonic() >= self._sent_at + self._every:
                await self._send(send, self._filler)

    async def _send(self, send: Send, body: bytes) -> None:
        self._sent_at = monotonic()
        await send({"type": "http.response.body", "body": body, "more_body": True})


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
    """Send `result` as an ordinary reply if it comes before a gateway would give up.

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

"""Further sessions with one HTTP server, opened once its first has a queue.

A session hands over one reply for every two turns of the event loop. On a busy replica the turns
are long, and calls that the server has answered would wait in that queue until they timed out.
"""

import asyncio

from news_agent.tools.connection import Connection

_CALLS_OF_A_QUEUE = 16
_SPARES = 7


class SpareSessions:
    def __init__(self, first: Connection, seconds: float) -> None:
        self._first = first
        self._seconds = seconds
        self._spares: list[Connection] = []

    def least_busy(self) -> Connection:
        """Choose the connection for a call. A spare that is down is passed over."""
        first = self._first
        # Over stdio, another session would be another process, with its own pace and quotas.
        if first.server.url and first.open_calls >= _CALLS_OF_A_QUEUE and not self._spares:
            self._spares = [
                Connection(first.name, first.server, self._seconds) for _ in range(_SPARES)
            ]
        up = (spare for spare in self._spares if spare.tools)
        return min([first, *up], key=lambda connection: connection.open_calls)

    async def aclose(self) -> None:
        await asyncio.gather(*(spare.aclose() for spare in self._spares))

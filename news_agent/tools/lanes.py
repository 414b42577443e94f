"""More connections to one HTTP server while it is busy.

An MCP session passes on one reply for every two turns of the event loop. When a loaded replica's
turns grow long, one session becomes a queue that every run's searches wait in.
"""

import asyncio
from collections.abc import Callable

from news_agent.tools.connection import Connection

_CALLS_IN_A_LANE = 4
_MOST_LANES = 16


class Lanes:
    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self.first = connect()
        self._all = [self.first]

    def freest(self) -> Connection:
        """The first, if none is up: it knows whether the server is only restarting."""
        up = [lane for lane in self._all if lane.tools]
        freest = min(up, key=lambda lane: lane.calls_under_way, default=self.first)
        # Another connection to a command would be another process.
        may_add = freest.server.url and len(up) == len(self._all) < _MOST_LANES
        if may_add and freest.calls_under_way >= _CALLS_IN_A_LANE:
            self._all.append(self._connect())
        return freest

    async def aclose(self) -> None:
        await asyncio.gather(*(lane.aclose() for lane in self._all))

"""Keep all callers together under a provider's limit."""

import asyncio
import math
import time
from collections import deque
from typing import NamedTuple

from mcp_tools.errors import ToolError

_LONGEST_REST_SECONDS = 3600


class Rate(NamedTuple):
    calls: int
    seconds: float


class Pacer:
    def __init__(self, rate: Rate, longest_wait: float) -> None:
        self._rate = rate
        self._longest_wait = longest_wait
        self._starts = deque[float](maxlen=rate.calls)
        self._resting_until = 0.0

    async def wait(self) -> None:
        """Takes the next free turn, or refuses at once when that is too far off."""
        now = time.monotonic()
        start = max(now, self._resting_until)
        if len(self._starts) == self._rate.calls:
            start = max(start, self._starts[0] + self._rate.seconds)
        if start - now > self._longest_wait:
            raise ToolError("throttled", f"Its rate limit is spent for {math.ceil(start - now)} s.")
        self._starts.append(start)
        await asyncio.sleep(start - now)

    def rest(self, seconds: float) -> None:
        until = time.monotonic() + min(seconds, _LONGEST_REST_SECONDS)
        self._resting_until = max(self._resting_until, until)

"""Keep all callers together under a model's or a provider's rate limit."""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple


class Rate(NamedTuple):
    calls: int
    seconds: float


class Pacer:
    """No more starts than `rate`, if there is one, and none while the server asks for a rest."""

    def __init__(self, rate: Rate | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate = rate
        self._clock = clock
        self._starts = deque[float](maxlen=rate.calls if rate else 0)
        self._rest_until = 0.0

    def rest(self, seconds: float) -> None:
        self._rest_until = max(self._rest_until, self._clock() + seconds)

    def next_turn(self) -> float:
        """The seconds until a new caller could start."""
        return self._wait_from(self._clock())

    def book(self, within: float) -> float | None:
        """The seconds until the caller may start; None, and no place taken, if not `within`."""
        now = self._clock()
        wait = self._wait_from(now)
        if wait >= within:
            return None
        self._starts.append(now + wait)
        return wait

    def _wait_from(self, now: float) -> float:
        start = max(now, self._rest_until)
        if self._rate and len(self._starts) == self._rate.calls:
            start = max(start, self._starts[0] + self._rate.seconds)
        return start - now

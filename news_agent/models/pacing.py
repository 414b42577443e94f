"""Keep to a model's rate limit."""

import time
from collections import deque
from collections.abc import Callable


class Pacer:
    """At most `per_minute` starts in any minute, and none while the server has asked for a rest."""

    def __init__(self, per_minute: int | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._starts: deque[float] = deque(maxlen=per_minute or 0)
        self._rest_until = 0.0

    def rest(self, seconds: float) -> None:
        self._rest_until = max(self._rest_until, self._clock() + seconds)

    def book(self, within: float) -> float | None:
        """The seconds until the caller may start; None, and no place taken, if not `within`."""
        now = self._clock()
        start = max(now, self._rest_until)
        if self._starts and len(self._starts) == self._starts.maxlen:
            start = max(start, self._starts[0] + 60)
        if start - now >= within:
            return None
        self._starts.append(start)
        return start - now

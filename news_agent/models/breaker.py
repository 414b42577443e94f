"""Stop waiting for a model that keeps failing."""

import time
from collections.abc import Callable
from typing import Literal

BreakerState = Literal["closed", "open", "half_open"]

_FAILURES_TO_OPEN = 5
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 2.0, 30.0


class Breaker:
    """Once open, lets one trial through after each pause. Each trial doubles the pause."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures = 0
        self._pause = _FIRST_PAUSE_SECONDS
        self._next_trial = 0.0

    @property
    def state(self) -> BreakerState:
        if self._failures < _FAILURES_TO_OPEN:
            return "closed"
        return "open" if self._clock() < self._next_trial else "half_open"

    def admit(self) -> bool:
        state = self.state
        if state == "half_open":
            self._pause = min(self._pause * 2, _LONGEST_PAUSE_SECONDS)
            self._next_trial = self._clock() + self._pause
        return state != "open"

    def succeeded(self) -> None:
        self._failures = 0
        self._pause = _FIRST_PAUSE_SECONDS

    def failed(self) -> None:
        self._failures += 1
        self._next_trial = self._clock() + self._pause

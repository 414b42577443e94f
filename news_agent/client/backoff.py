"""Space out the attempts during an outage."""

import random
import time

from news_agent.contract.errors import NewsAgentError

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3


class Backoff:
    """Gives growing pauses, with jitter, until the outage has lasted too long."""

    def __init__(self, longest_seconds: float) -> None:
        self._longest_seconds = longest_seconds
        self.reset()

    def reset(self) -> None:
        self._deadline: float | None = None
        self._seconds = _FIRST_PAUSE_SECONDS

    def next_pause(self, error: NewsAgentError) -> float:
        """Return the seconds to wait before the next attempt, or raise `error` if time is up."""
        now = time.monotonic()
        self._deadline = self._deadline or now + self._longest_seconds
        if now >= self._deadline:
            raise error
        seconds = max(self._seconds * random.uniform(0.5, 1), error.retry_after or 0)
        self._seconds = min(self._seconds * 2, _LONGEST_PAUSE_SECONDS)
        return min(seconds, self._deadline - now)

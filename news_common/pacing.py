"""Keep all callers together under a model's or a provider's rate limit."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from news_common.shares import Shares, current_user

# A user may have used three times what is still free. One user alone so gets three quarters of a
# quota, and however many are busy, some of it is left for the next.
_USED_PER_FREE = 3


class Rate(NamedTuple):
    calls: int
    seconds: float


class Pacer:
    """Lets calls start no faster than `rate`, and lets none start during a rest.

    Users who are waiting take turns, and none can use up a period's calls alone.
    """

    def __init__(self, rate: Rate | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate = rate
        self._clock = clock
        self._starts = deque[tuple[float, str]](maxlen=rate.calls if rate else 0)
        self._rest_until = 0.0
        self._line = Shares(1)
        self._waiting = Counter[str]()

    def rest(self, seconds: float) -> None:
        """Hold every call back, including those that are already waiting."""
        self._rest_until = max(self._rest_until, self._clock() + seconds)

    def next_turn(self) -> float:
        """Return the seconds until a new caller could start, behind those who are waiting."""
        own = self._waiting[current_user()]
        ahead = sum(min(calls, own + 1) for calls in self._waiting.values())
        return max(self._wait_behind(ahead), self._wait_for_share())

    async def take_turn(self, within: float) -> bool:
        """Wait until the caller may start. Return False as soon as that is not `within` seconds.

        A place is used only when the turn comes, so a caller who gives up costs the others nothing.
        """
        if self.next_turn() > max(within, 0):
            return False
        caller = Counter([current_user()])
        self._waiting += caller
        until = self._clock() + within
        try:
            async with asyncio.timeout(within):
                while True:
                    async with self._line.place():
                        while (wait := self._wait_behind(0)) > 0:
                            if self._clock() + wait > until:
                                return False
                            await asyncio.sleep(wait)
                        if not (wait := self._wait_for_share()):
                            self._starts.append((self._clock(), current_user()))
                            return True
                    if self._clock() + wait > until:
                        return False
                    # Outside the line, so that other users pass.
                    await asyncio.sleep(wait)
        except TimeoutError:
            return False
        finally:
            self._waiting -= caller

    def _wait_for_share(self) -> float:
        """Return the seconds until the current user is back within their share of the period."""
        if not self._rate or not (user := current_user()):
            return 0
        now = start = self._clock()
        own = sum(name == user for _, name in self._starts)
        free = self._rate.calls - len(self._starts)
        for moment, name in self._starts:
            if own < _USED_PER_FREE * free:
                break
            start = max(now, moment + self._rate.seconds)
            own, free = own - (name == user), free + 1
        return start - now

    def _wait_behind(self, callers: int) -> float:
        now = self._clock()
        start = max(now, self._rest_until)
        if self._rate:
            periods, place = divmod(callers, self._rate.calls)
            unused = self._rate.calls - len(self._starts)
            if place >= unused:
                start = max(start, self._starts[place - unused][0] + self._rate.seconds)
            start += periods * self._rate.seconds
        return start - now

"""Do long computations beside the event loop, in slices, with users taking turns."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import TypeVar
from weakref import WeakKeyDictionary

from news_common.shares import Shares

Item = TypeVar("Item")
Result = TypeVar("Result")

_SLICE_SECONDS = 0.02
# Python runs one thread at a time, so a second for the same user would only slow the others.
_THREADS, _THREADS_PER_USER = 4, 1
_shares = WeakKeyDictionary[asyncio.AbstractEventLoop, Shares]()


async def map_in_thread(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `function` to each item. Cancelling stops the work after its present slice."""
    remaining, results = iter(items), list[Result]()

    def work_a_slice() -> bool:
        until = time.monotonic() + _SLICE_SECONDS
        for item in remaining:
            results.append(function(item))
            if time.monotonic() > until:
                return False
        return True

    while not await in_thread(work_a_slice):
        pass
    return results


async def in_thread(function: Callable[[], Result]) -> Result:
    """Call `function` in the current user's turn. It cannot be stopped, so it should be short."""
    fresh = Shares(_THREADS, per_user=_THREADS_PER_USER)
    async with _shares.setdefault(asyncio.get_running_loop(), fresh).place():
        return await asyncio.to_thread(function)

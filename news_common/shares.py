"""Divide something scarce fairly between users: threads, workers, search quota, connections.

Work is marked once, where it enters a program, with `acting_for(user)`. Whatever is scarce is
guarded by a `Shares`, which reads that mark, so the code in between need not pass the user on.
"""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Work = TypeVar("Work")

USER_META_KEY = "news-agent/user"
"""The key in an MCP request's `_meta` under which the agent gives a pseudonym for its user."""

_user: ContextVar[str] = ContextVar("user", default="")


@contextmanager
def acting_for(user: str) -> Iterator[None]:
    """Count this block, and the tasks and threads that it starts, against this user's shares."""
    token = _user.set(user)
    try:
        yield
    finally:
        _user.reset(token)


def current_user() -> str:
    """Return the user of the enclosing `acting_for`, or an empty string outside one."""
    return _user.get()


class Shares:
    """A semaphore that gives each free place to the waiting user who holds the fewest.

    Users who hold equally many take turns, and each user's own work keeps its order. With
    `per_user` below `places`, one user's slow work always leaves a place free for the next person.
    Work that is done for no known user is held to `places` alone.
    """

    def __init__(self, places: int, *, per_user: int | None = None) -> None:
        self._places = places
        self._per_user = per_user or places
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    @property
    def free(self) -> int:
        return self._places - self._held.total()

    def room_for(self, user: str) -> int:
        """Count the places that this user could take without waiting."""
        return min(self.free, self._per_user - self._held[user]) if user else self.free

    def admissible(self, queued: Iterable[tuple[str, Work]]) -> list[Work]:
        """Choose from a queue kept elsewhere, of (user, work), what would get a place at once."""
        load, ranked = self._held.copy(), []
        for user, work in queued:
            load[user] += 1
            if load[user] <= self._per_user:
                ranked.append((load[user], work))
        ranked.sort(key=lambda entry: entry[0])
        return [work for _, work in ranked[: self.free]]

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Wait for the current user's turn, and hold a place until the block ends."""
        user = current_user()
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(user, deque()).append(turn)
        self._hand_out()
        try:
            await turn
            yield
        finally:
            turn.cancel()
            if not turn.cancelled():
                self._held -= Counter([user])
                self._send_to_back(user)
            self._hand_out()

    def _hand_out(self) -> None:
        while ready := [user for user in self._waiting if self.room_for(user)]:
            user = min(ready, key=self._held.__getitem__)
            turn = self._waiting[user].popleft()
            if not turn.cancelled():
                self._held[user] += 1
                turn.set_result(None)
                self._send_to_back(user)
            if not self._waiting.get(user):
                self._waiting.pop(user, None)

    def _send_to_back(self, user: str) -> None:
        if user in self._waiting:
            self._waiting[user] = self._waiting.pop(user)

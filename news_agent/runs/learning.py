"""The depth policy, worked out from the stored runs, so that every replica has the same one."""

import asyncio
import time

from news_agent.store import Store, trials
from news_agent.workflows.chat.policy import Policy, Trial

_REMEMBERED_TRIALS = 5000
_FRESH_SECONDS = 30


class Learner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._policy = Policy()
        self._stale_at = 0.0
        self._refreshing = asyncio.Lock()

    async def policy(self) -> Policy:
        async with self._refreshing:
            return await self.refresh() if time.monotonic() >= self._stale_at else self._policy

    async def refresh(self) -> Policy:
        newest = await self._store.read(lambda tx: trials.newest(tx, _REMEMBERED_TRIALS))
        self._policy = Policy.of(Trial(**row) for row in newest)
        self._stale_at = time.monotonic() + _FRESH_SECONDS
        return self._policy

    async def reset(self) -> None:
        """The ratings stay with their runs, but no longer count."""
        await self._store.write(trials.forget)
        self._stale_at = 0

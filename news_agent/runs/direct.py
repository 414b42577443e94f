"""Limit the work that is done inside a request and not as a run, such as `/v1/checks`."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.models.metering import Meter
from news_agent.runs import allowance
from news_agent.runs.feeds import shutting_down
from news_agent.runs.intake import new_id
from news_agent.runs.journal import AttemptOver
from news_agent.settings import Settings
from news_agent.store import Store, StoreUnavailable, Transaction
from news_common.shares import Shares, acting_for

_AT_ONCE, _AT_ONCE_PER_USER = 64, 4
_UNWIND_SECONDS = 2


class DirectWork:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._shares = Shares(_AT_ONCE, per_user=_AT_ONCE_PER_USER)
        self._unanswered: Counter[str] = Counter()
        self._deadlines: set[asyncio.Timeout] = set()
        self._idle = asyncio.Event()
        self._idle.set()
        self._draining = False

    @asynccontextmanager
    async def metered(self, user_id: str) -> AsyncIterator[Meter]:
        """Run a block in the user's turn, within a run's deadline and on their allowance."""
        if self._draining:
            raise shutting_down()
        if self._unanswered[user_id] >= self._settings.max_queued_checks:
            raise self._too_many()
        self._unanswered[user_id] += 1
        self._idle.clear()
        try:
            with acting_for(user_id):
                async with self._deadline(), self._shares.place(), self._meter(user_id) as meter:
                    yield meter
        except AttemptOver:
            raise StoreUnavailable from None
        finally:
            self._unanswered -= Counter([user_id])
            if not self._unanswered:
                self._idle.set()

    async def drain(self) -> None:
        """Take no more work, and end what does not finish in the time allowed for a shutdown."""
        self._draining = True
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), self._settings.shutdown_seconds)
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), _UNWIND_SECONDS)

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[None]:
        seconds = self._settings.run_deadline_seconds
        deadline = asyncio.timeout(seconds)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                yield
        except TimeoutError:
            if self._draining:
                raise shutting_down() from None
            message = f"The check took longer than {seconds:g} s (NEWS_AGENT_RUN_DEADLINE_SECONDS)."
            raise NewsAgentError(ErrorCode.DEADLINE_EXCEEDED, message) from None
        finally:
            self._deadlines.discard(deadline)

    @asynccontextmanager
    async def _meter(self, user_id: str) -> AsyncIterator[Meter]:
        settings, spender = self._settings, new_id("check")
        left = ledger = None
        if settings.has_allowances:
            left = await self._store.read(lambda tx: allowance.require_some(tx, settings, user_id))
        if left is not None:
            ledger = allowance.StoredLedger(
                self._store, settings, user_id, spender, seconds=settings.run_deadline_seconds
            )
        meter = Meter(settings.run_token_budget, allowance_left=left, ledger=ledger)

        def charge(tx: Transaction) -> None:
            allowance.charge(tx, user_id, spender, meter.usage().steps)
            allowance.note_if_spent(tx, settings, user_id, meter)

        try:
            yield meter
        finally:
            if ledger or meter.usage().steps:
                with suppress(StoreUnavailable):
                    await self._store.write(charge)

    def _too_many(self) -> NewsAgentError:
        return NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"You have {self._settings.max_queued_checks} checks unanswered, which is the limit "
            "(NEWS_AGENT_MAX_QUEUED_CHECKS). Wait for one to end.",
            status=429,
            retry_after=5,
        )

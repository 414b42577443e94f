"""Send what is owed to webhooks and channels, and try again until it has arrived.

A delivery is stored in the transaction that ends its run, so it arrives at least once.
"""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from datetime import timedelta

import structlog

from news_agent.runs.channels import SEND_SECONDS, Channels
from news_agent.runs.upkeep import every
from news_agent.runs.webhooks import REPLY_SECONDS, Webhooks
from news_agent.store import Store, StoreUnavailable, deliveries
from news_agent.store.deliveries import Attempt, Delivery
from news_agent.store.dispatch import Dispatcher
from news_agent.store.tables import now
from news_agent.store.tasks import background
from news_common.shares import Shares, acting_for

log = structlog.get_logger()

_POLL_SECONDS = 0.5
_WEBHOOK_CLAIM = timedelta(seconds=REPLY_SECONDS + 5)
_CHANNEL_CLAIM = timedelta(seconds=SEND_SECONDS + 5)
_CLOSING_SECONDS = 2
_AT_ONCE, _AT_ONCE_PER_USER = 200, 20
_MOST_ATTEMPTS = 36
_LONGEST_PAUSE_SECONDS = 3600


class Deliveries:
    def __init__(
        self, store: Store, dispatcher: Dispatcher, webhooks: Webhooks, channels: Channels
    ) -> None:
        self._store = store
        self._dispatcher = dispatcher
        self._webhooks = webhooks
        self._channels = channels
        self._in_flight: dict[asyncio.Task[None], Delivery] = {}
        self._shares = Shares(_AT_ONCE, per_user=_AT_ONCE_PER_USER)
        self._polling: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with aclosing(self._webhooks):
            try:
                async with background(every(_POLL_SECONDS, self._poll)):
                    yield
            finally:
                await self._close()

    async def _poll(self) -> None:
        # Cancelled after its claim, it would leave deliveries that nobody sends until it runs out.
        self._polling = asyncio.create_task(self._send_due())
        await asyncio.shield(self._polling)

    async def _send_due(self) -> None:
        """Claim only what can be sent at once, since a claim runs out while its delivery waits."""
        owner = self._dispatcher.owner
        due = await self._store.read(
            lambda tx: deliveries.due(tx, owner, per_user=_AT_ONCE_PER_USER)
        )
        chosen = self._shares.admissible(due)
        if not chosen:
            return
        ends = {key: now() + (_CHANNEL_CLAIM if key.channel else _WEBHOOK_CLAIM) for key in chosen}
        for delivery in await self._store.write(lambda tx: deliveries.claim(tx, ends)):
            with acting_for(delivery.user_id):
                task = asyncio.create_task(self._attempt(delivery))
            self._in_flight[task] = delivery
            task.add_done_callback(self._in_flight.pop)

    async def _close(self) -> None:
        """Give the attempts under way time to end. One that is cut short is made again later."""
        if self._polling:
            await asyncio.gather(self._polling, return_exceptions=True)
        if self._dispatcher.owner:
            # A command that works alone ends with its run, and may have no successor.
            with suppress(StoreUnavailable):
                await self._send_due()
        # A receiver can drop a webhook that it has had before. A person gets the e-mail twice.
        if messages := [task for task, delivery in self._in_flight.items() if delivery.channel]:
            await asyncio.wait(messages, timeout=_CHANNEL_CLAIM.total_seconds())
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=_CLOSING_SECONDS)
        for task in self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def _attempt(self, delivery: Delivery) -> None:
        with suppress(StoreUnavailable):
            async with self._shares.place():
                sender = self._channels if delivery.channel else self._webhooks
                attempt = await sender.send(delivery)
            if self._is_over(delivery, attempt):
                await self._store.write(lambda tx: deliveries.remove(tx, delivery))
            else:
                until = now() + _pause(delivery.attempts)
                await self._store.write(lambda tx: deliveries.postpone(tx, delivery, until))

    def _is_over(self, delivery: Delivery, attempt: Attempt) -> bool:
        """Log how an attempt went, and say whether it was the last."""
        fields = {"run_id": delivery.run_id, "attempts": delivery.attempts}
        fields |= {"channel": delivery.channel} if delivery.channel else {}
        kind = "channel" if delivery.channel else "webhook"
        if attempt.arrived:
            log.info(f"{kind}_delivered", **fields, outcome=attempt.outcome)
        elif attempt.is_final or delivery.attempts >= _MOST_ATTEMPTS:
            log.warning(f"{kind}_given_up", **fields, outcome=attempt.outcome)
        else:
            log.info(f"{kind}_failed", **fields, outcome=attempt.outcome)
            return False
        return True


def _pause(attempts: int) -> timedelta:
    seconds = min(2 ** (attempts - 1), _LONGEST_PAUSE_SECONDS)
    return timedelta(seconds=seconds * random.uniform(0.8, 1))

"""Tell a caller's address that a run has ended, signed by the Standard Webhooks scheme.

The delivery is stored in the transaction that ends the run, so it arrives at least once.
"""

import asyncio
import base64
import hmac
import json
import random
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta

import structlog

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.runs import limits
from news_agent.runs.upkeep import every
from news_agent.settings import Settings
from news_agent.store import Store, StoreUnavailable, Transaction, deliveries, runs
from news_agent.store.deliveries import SECRET_PREFIX, Delivery
from news_agent.store.dispatch import Dispatcher
from news_agent.store.tables import now
from news_agent.store.tasks import background
from news_common.guard import FetchError, GuardedHttp, deadline
from news_common.shares import Shares, acting_for

log = structlog.get_logger()

_POLL_SECONDS = 0.5
_LOOK_UP_SECONDS = 2
_REPLY_SECONDS = 10
_CLAIM = timedelta(seconds=_REPLY_SECONDS + 5)
_CLOSING_SECONDS = 2
_AT_ONCE, _AT_ONCE_PER_USER = 200, 20
_MOST_ATTEMPTS = 36
_LONGEST_PAUSE_SECONDS = 3600
_GONE = 410


class Webhooks:
    def __init__(self, settings: Settings, store: Store, dispatcher: Dispatcher) -> None:
        self._settings = settings
        self._store = store
        self._dispatcher = dispatcher
        rotating = settings.webhook_secret, settings.webhook_secret_old
        self._shared_secrets = [secret.get_secret_value() for secret in rotating if secret]
        self._connections = AsyncExitStack()
        self._guarded: GuardedHttp | None = None
        self._in_flight: set[asyncio.Task[None]] = set()
        self._shares = Shares(_AT_ONCE, per_user=_AT_ONCE_PER_USER)
        self._polling: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def delivering(self) -> AsyncIterator[None]:
        async with self._connections:
            try:
                async with background(every(_POLL_SECONDS, self._poll)):
                    yield
            finally:
                await self._close()

    async def check_address(self, url: str) -> None:
        """Refuse a forbidden address. A name that does not resolve yet is accepted."""
        http = await self._http()
        try:
            async with deadline(_LOOK_UP_SECONDS):
                await http.check(url)
        except FetchError as error:
            if error.code == "invalid_url":
                raise NewsAgentError(ErrorCode.INVALID_REQUEST, f"webhook: {error}") from None
            if error.code == "blocked_address":
                remedy = "The operator can allow it with NEWS_AGENT_WEBHOOK_ALLOW_NETWORKS."
                message = f"webhook: {error} {remedy}"
                raise NewsAgentError(ErrorCode.INVALID_REQUEST, message) from None

    async def secret(self, user_id: str, *, replace: bool = False) -> str | None:
        def make(tx: Transaction) -> str | None:
            tx.lock_user(user_id)
            (deliveries.replace_secret if replace else deliveries.ensure_secret)(tx, user_id)
            return self.shown_secret(tx, user_id)

        limits.check_id(self._settings, "user_id", user_id)
        return await self._store.write(make)

    def shown_secret(self, tx: Transaction, user_id: str) -> str | None:
        """Return the user's secret, but never the operator's, which would let them forge."""
        return None if self._shared_secrets else deliveries.secret(tx, user_id)

    async def _http(self) -> GuardedHttp:
        if self._guarded is None:
            networks = self._settings.webhook_allow_networks or self._settings.tools_allow_networks
            self._guarded = await self._connections.enter_async_context(
                GuardedHttp(user_agent="news-agent-webhooks", allow_networks=networks)
            )
        return self._guarded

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
        for delivery in await self._store.write(
            lambda tx: deliveries.claim(tx, chosen, until=now() + _CLAIM)
        ):
            with acting_for(delivery.user_id):
                task = asyncio.create_task(self._attempt(delivery))
            self._in_flight.add(task)
            task.add_done_callback(self._in_flight.discard)

    async def _close(self) -> None:
        """Let open deliveries finish briefly. The rest are sent again when their claims end."""
        if self._polling:
            await asyncio.gather(self._polling, return_exceptions=True)
        if self._dispatcher.owner:
            # A command that works alone ends with its run, and may have no successor.
            with suppress(StoreUnavailable):
                await self._send_due()
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=_CLOSING_SECONDS)
        for task in self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def _attempt(self, delivery: Delivery) -> None:
        with suppress(StoreUnavailable):
            async with self._shares.place():
                outcome = await self._post(delivery)
            fields = {"run_id": delivery.run_id, "attempts": delivery.attempts, "outcome": outcome}
            if isinstance(outcome, int) and 200 <= outcome < 300:
                log.info("webhook_delivered", **fields)
            elif outcome in (None, _GONE) or delivery.attempts >= _MOST_ATTEMPTS:
                log.warning("webhook_given_up", **fields)
            else:
                log.info("webhook_failed", **fields)
                until = now() + _pause(delivery.attempts)
                await self._store.write(lambda tx: deliveries.postpone(tx, delivery, until))
                return
            await self._store.write(lambda tx: deliveries.remove(tx, delivery))

    async def _post(self, delivery: Delivery) -> int | str | None:
        """Send a delivery. Return the status or why there is none, or None for an erased run."""
        run, own_secret = await self._store.read(
            lambda tx: (
                runs.get(tx, delivery.user_id, delivery.run_id),
                deliveries.secret(tx, delivery.user_id),
            )
        )
        secrets = self._shared_secrets or ([own_secret] if own_secret else [])
        if run is None or not secrets:
            return None
        body = _payload(run)
        headers = _signed(f"msg_{run.id.removeprefix('run_')}", body, secrets)
        http = await self._http()
        try:
            reply = await http.post(
                delivery.url, body=body, headers=headers, seconds=_REPLY_SECONDS, max_bytes=1024
            )
        except FetchError as error:
            return error.code
        return reply.status


def _pause(attempts: int) -> timedelta:
    seconds = min(2 ** (attempts - 1), _LONGEST_PAUSE_SECONDS)
    return timedelta(seconds=seconds * random.uniform(0.8, 1))


def _payload(run: Run) -> bytes:
    # A rating may come between two attempts, which must carry the same body.
    data = run.model_dump(mode="json") | {"feedback": None}
    message = {"type": f"run.{run.status}", "timestamp": data["finished_at"], "data": data}
    return json.dumps(message, separators=(",", ":")).encode()


def _signed(message_id: str, body: bytes, secrets: list[str]) -> dict[str, str]:
    """Return the headers, with one signature for each secret, since a receiver may know either."""
    timestamp = str(int(time.time()))
    signed = f"{message_id}.{timestamp}.".encode() + body
    macs = [hmac.digest(_key(secret), signed, "sha256") for secret in secrets]
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{base64.b64encode(mac).decode()}" for mac in macs),
    }


def _key(secret: str) -> bytes:
    """Decode a secret from Base64. An operator's secret in another form is used as it is."""
    encoded = secret.removeprefix(SECRET_PREFIX)
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return secret.encode()

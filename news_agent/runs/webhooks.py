"""Tell a caller's address that a run has ended, signed by the Standard Webhooks scheme."""

import base64
import hmac
import json
import time
from contextlib import AsyncExitStack

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.runs import limits
from news_agent.settings import Settings
from news_agent.store import Store, Transaction, deliveries, runs
from news_agent.store.deliveries import SECRET_PREFIX, Attempt, Delivery
from news_common.guard import FetchError, GuardedHttp, deadline

_LOOK_UP_SECONDS = 2
REPLY_SECONDS = 10
_GONE = 410


class Webhooks:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        rotating = settings.webhook_secret, settings.webhook_secret_old
        self._shared_secrets = [secret.get_secret_value() for secret in rotating if secret]
        self._connections = AsyncExitStack()
        self._guarded: GuardedHttp | None = None

    async def aclose(self) -> None:
        await self._connections.aclose()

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

    async def send(self, delivery: Delivery) -> Attempt:
        run, own_secret = await self._store.read(
            lambda tx: (
                runs.get(tx, delivery.user_id, delivery.run_id),
                deliveries.secret(tx, delivery.user_id),
            )
        )
        secrets = self._shared_secrets or ([own_secret] if own_secret else [])
        if run is None or not secrets:
            return Attempt(None, is_final=True)
        body = _payload(run)
        headers = _signed(f"msg_{run.id.removeprefix('run_')}", body, secrets)
        http = await self._http()
        try:
            reply = await http.post(
                delivery.url, body=body, headers=headers, seconds=REPLY_SECONDS, max_bytes=1024
            )
        except FetchError as error:
            return Attempt(error.code)
        return Attempt(reply.status, 200 <= reply.status < 300, is_final=reply.status == _GONE)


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

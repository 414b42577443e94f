"""One model, shared by every run: its deadline, retries, pacing and breaker."""

import asyncio
import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import structlog

from news_agent.contract.errors import NewsAgentError
from news_agent.models.breaker import Breaker
from news_agent.models.calls import Completion, OnText, Request
from news_agent.models.dialect import Concessions, Dialect
from news_agent.models.errors import (
    ContentRefused,
    ContextOverflow,
    ModelMisconfigured,
    ModelTimedOut,
    ModelUnavailable,
    ToolsUnsupported,
    UnusableReply,
)
from news_agent.models.faults import Fault
from news_agent.models.prices import Price
from news_agent.models.servers import ModelServer
from news_agent.settings import Settings
from news_common.pacing import Pacer, Rate
from news_common.text import one_line, storable

if TYPE_CHECKING:
    from news_agent.models.wire import Wire

log = structlog.get_logger()

_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 8
# A server that asks for longer is asked again after this, in case it has changed its mind.
_LONGEST_REST_SECONDS = 120


class Endpoint:
    def __init__(
        self, server: ModelServer, wire: "Wire", price: Price | None, settings: Settings
    ) -> None:
        self.server = server
        self.model = server.model
        self.price = price
        effort = settings.reasoning_effort
        self.dialect = Dialect(server, effort, temperature=wire.takes_temperature)
        self.breaker = Breaker()
        self._timeout = settings.model_timeout_seconds
        self._wire = wire
        self._retries = settings.model_retries
        per_minute = settings.model_requests_per_minute
        self._pacer = Pacer(Rate(per_minute, 60) if per_minute else None)

    def timeout_for(self, request: Request) -> float:
        return self._timeout / 3 if request.urgent else self._timeout

    async def call(self, request: Request, on_spent: Callable[[Completion], None]) -> Completion:
        """`on_spent` gets each attempt that may be billed, even a failed or cancelled one."""
        if not self.breaker.admit():
            raise ModelUnavailable(f"The model {self.model} keeps failing, and is being rested.")
        concessions = Concessions()
        # One deadline for all attempts, so that a silent model costs a run one wait.
        timeout = self.timeout_for(request)
        deadline = asyncio.get_running_loop().time() + timeout
        failures = 0
        while True:
            await self._wait_for_turn(deadline)
            body = self.dialect.body(request, concessions)
            if request.tools and "tools" not in body:
                self.dialect.learn(request, concessions)
                raise ToolsUnsupported(f"The model {self.model} cannot call tools.")
            try:
                cap = self.dialect.cap(request, concessions)
                reply = await self._attempt(request, body, cap, deadline, on_spent)
            except TimeoutError:
                self.breaker.failed()
                log.warning("model_timed_out", model=self.model)
                raise ModelTimedOut(
                    f"The model {self.model} gave no answer within {timeout:.3g} s "
                    "(NEWS_AGENT_MODEL_TIMEOUT_SECONDS)."
                ) from None
            except Fault as fault:
                log.info(
                    "model_attempt_failed", model=self.model, status=fault.status, kind=fault.kind
                )
                if self.dialect.adapt(request, body, fault, concessions):
                    continue
                failures += 1
                if fault.kind == "passing" and await self._back_off(fault, failures, deadline):
                    continue
                raise self._give_up(fault) from None
            if reply.ending == "broken":
                self.breaker.failed()
                return reply
            self.breaker.succeeded()
            self.dialect.learn(request, concessions)
            if reply.ending == "filtered" and not (request.on_text and reply.pieces):
                raise ContentRefused(self.model)
            if not self.dialect.make_room(request, body, reply, concessions):
                return reply
            if request.on_text and reply.pieces:
                request.on_text(None)

    async def _wait_for_turn(self, deadline: float) -> None:
        if not await self._pacer.take_turn(within=deadline - asyncio.get_running_loop().time()):
            raise ModelUnavailable(
                f"The model {self.model} is at its rate limit (the server's own, "
                "or NEWS_AGENT_MODEL_REQUESTS_PER_MINUTE)."
            )

    async def _attempt(
        self,
        request: Request,
        body: dict[str, Any],
        cap: int,
        deadline: float,
        on_spent: Callable[[Completion], None],
    ) -> Completion:
        reply, billed = Completion(), True
        try:
            if request.on_text and "stream" in body:
                await self._stream(body, reply, cap, request.on_text, deadline)
            else:
                async with asyncio.timeout_at(deadline):
                    await self._wire.complete(body, reply)
                if request.on_text and reply.pieces:
                    request.on_text(reply.text)
        except Fault:
            billed = bool(reply.thought_chars)
            raise
        finally:
            if billed:
                on_spent(reply)
        return reply

    async def _stream(
        self, body: dict[str, Any], reply: Completion, cap: int, on_text: OnText, deadline: float
    ) -> None:
        """While the model writes or thinks, the deadline measures only its silences."""
        clock = asyncio.get_running_loop().time

        def on_progress() -> None:
            nonlocal deadline
            # Moving a timer for every chunk would cost more than reading the chunk.
            if (wanted := clock() + self._timeout) - deadline > self._timeout / 20:
                deadline = wanted
                timer.reschedule(deadline)

        try:
            async with asyncio.timeout_at(deadline) as timer:
                await self._wire.stream(
                    body, reply, cap=cap, on_text=on_text, on_progress=on_progress
                )
        except (Fault, TimeoutError) as error:
            # Once there is text, it is for the caller to keep it or to have it written again.
            if not reply.pieces:
                raise
            if isinstance(error, Fault) and error.kind == "filtered":
                reply.ending = "filtered"
            elif reply.ending == "broken":
                log.warning("model_stream_broke", model=self.model)

    async def _back_off(self, fault: Fault, failures: int, deadline: float) -> bool:
        """Waits for the next attempt. False when there is to be none."""
        if fault.retry_after is not None:
            self._pacer.rest(min(fault.retry_after, _LONGEST_REST_SECONDS))
        backoff = min(_FIRST_BACKOFF_SECONDS * 4 ** (failures - 1), _LONGEST_BACKOFF_SECONDS)
        wait = (fault.retry_after or 0) + random.uniform(backoff / 2, backoff)
        if failures > self._retries or asyncio.get_running_loop().time() + wait >= deadline:
            return False
        await asyncio.sleep(wait)
        return True

    def _give_up(self, fault: Fault) -> NewsAgentError:
        """The server's own words are left out: they may quote the key, the account or a prompt."""
        if fault.kind in ("passing", "quota", "tls", "proxy"):
            self.breaker.failed()
        log.warning("model_call_failed", model=self.model, status=fault.status, kind=fault.kind)
        server, said = self.server, fault.message
        if server.key:
            said = said.replace(server.key.get_secret_value(), "[key]")
        log.debug("model_server_said", text=one_line(storable(said), 500))
        status = f"HTTP {fault.status}"
        match fault.kind:
            case "key":
                return ModelMisconfigured(
                    f"The model server refused the key ({status}). Check {server.key_setting}, "
                    f"and that it may use {self.model}."
                )
            case "model":
                return ModelMisconfigured(
                    f"The model server has no model {self.model} for this key. "
                    f"Set {server.model_setting} to one that it serves."
                )
            case "address":
                hint = ", which usually ends in /v1," if server.provider == "openai" else ""
                return ModelMisconfigured(
                    f"The model server has no chat completions for {self.model} there ({status}). "
                    f"Check {server.url_setting}{hint} and {server.model_setting}."
                )
            case "overflow":
                return ContextOverflow(
                    f"The prompt is too long for {self.model}. Lower NEWS_AGENT_CONTEXT_TOKENS, "
                    "or give the model a longer context."
                )
            case "quota":
                return ModelUnavailable(f"The account's quota for {self.model} is spent.")
            case "request":
                return UnusableReply(f"The model {self.model} refused the request ({status}).")
            case "filtered":
                return ContentRefused(self.model)
            case "tls":
                return ModelUnavailable(
                    f"TLS failed with the server of {self.model}: {said.rstrip('.')}. Check "
                    f"{server.url_setting}, or name your authority's certificate in SSL_CERT_FILE."
                )
            case "proxy":
                return ModelUnavailable(
                    f"The proxy refused the connection to the server of {self.model}. "
                    "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY."
                )
            case "passing" | "no_stream":
                cause = status if fault.status else "no usable reply from its server"
                return ModelUnavailable(f"The model {self.model} is unavailable ({cause}).")

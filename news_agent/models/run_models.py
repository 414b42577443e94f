"""The models as one run uses them: within its budget, and counted on its meter."""

import hashlib
import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, JsonValue

from news_agent.contract.answers import StepUsage
from news_agent.contract.errors import WarningCode
from news_agent.models.calls import (
    Completion,
    Format,
    JsonSchema,
    Message,
    OnText,
    Request,
    ToolCall,
)
from news_agent.models.endpoint import Endpoint
from news_agent.models.errors import (
    ContentRefused,
    ContextOverflow,
    ModelMisconfigured,
    ModelTimedOut,
    ModelUnavailable,
    ToolsUnsupported,
    UnusableReply,
)
from news_agent.models.json_replies import parse_as, parse_json
from news_agent.models.metering import BudgetSpent, Meter, Reservation
from news_agent.models.schemas import format_of
from news_agent.models.servers import Role
from news_agent.models.text_stream import TextStream
from news_agent.telemetry import steps
from news_agent.text.words import count_tokens

if TYPE_CHECKING:
    from news_agent.models.cache import Cache

Warn = Callable[[str, str], None]
S = TypeVar("S", bound=BaseModel)
T = TypeVar("T")

_SHORTEST_USEFUL_REPLY = 200
_TOOL_CALL_TOKENS = 500


class RunModels:
    def __init__(
        self,
        endpoints: Mapping[Role, Endpoint],
        meter: Meter,
        cache: "Cache | None",
        cache_seconds: float,
        warn: Warn,
    ) -> None:
        self._endpoints = endpoints
        self._meter = meter
        self._cache = cache if cache_seconds else None
        self._cache_seconds = cache_seconds
        self._warn = warn
        self._timed_out: dict[Endpoint, tuple[float, str]] = {}

    @property
    def tokens_left(self) -> int:
        """Less what the calls now under way may spend."""
        return self._meter.tokens_free

    async def structured(
        self,
        schema: type[S],
        messages: Sequence[Message],
        *,
        step: str,
        role: Role = "small",
        max_tokens: int,
        cached: bool = False,
        urgent: bool = False,
    ) -> S:
        """`urgent` shortens the deadline, for a call that holds up the run and has a fallback."""
        wanted = format_of(schema)
        request = Request(messages=messages, max_tokens=max_tokens, format=wanted, urgent=urgent)
        parse = partial(parse_as, schema)
        return await self._ask(role, partial(self._parsed, request, parse, step, cached))

    async def json(
        self,
        name: str,
        schema: JsonSchema,
        messages: Sequence[Message],
        *,
        step: str,
        max_tokens: int,
    ) -> JsonValue:
        """For a schema that is not ours. The caller validates the result."""
        wanted = Format(name, schema, strict=False)
        request = Request(messages=messages, max_tokens=max_tokens, format=wanted)
        parse: Callable[[str], JsonValue] = partial(parse_json, schema)
        return await self._ask("small", partial(self._parsed, request, parse, step, False))

    async def choose_tools(
        self, messages: Sequence[Message], tools: Sequence[dict[str, Any]], *, step: str
    ) -> list[ToolCall]:
        """Empty when the model wants none. Raises ToolsUnsupported if it cannot call any."""
        request = Request(messages=messages, max_tokens=_TOOL_CALL_TOKENS, tools=tools)
        reply = await self._ask("small", partial(self._call, request, step))
        offered = {tool["function"]["name"] for tool in tools}
        return [call for call in reply.tool_calls if call.name in offered]

    def stream(self, messages: Sequence[Message], *, step: str, max_tokens: int) -> TextStream:
        request = Request(messages=messages, max_tokens=max_tokens)
        return TextStream(partial(self._write, request, step))

    async def _ask(self, role: Role, attempt: Callable[[Endpoint], Awaitable[T]]) -> T:
        """Make `attempt` with the role's model, and with the fallback if that one is down."""
        endpoint = self._endpoints[role]
        try:
            return await attempt(endpoint)
        except (ContextOverflow, ContentRefused, ToolsUnsupported):
            raise
        except ModelUnavailable as error:
            if not (fallback := self._fallback_for(endpoint)):
                raise
            failure = error.message
        try:
            result = await attempt(fallback)
        except ContextOverflow:
            raise
        except (ModelUnavailable, ModelMisconfigured) as error:
            raise ModelUnavailable(f"{failure} The fallback failed too. {error.message}") from None
        self._warn(
            WarningCode.MODEL_FALLBACK, f"{failure} The fallback, {fallback.model}, stood in."
        )
        return result

    def _fallback_for(self, endpoint: Endpoint) -> Endpoint | None:
        fallback = self._endpoints.get("fallback")
        return None if fallback is endpoint else fallback

    async def _write(self, request: Request, step: str, on_text: OnText) -> Completion:
        broken: Completion | None = None
        """A text that broke off. It stands until the fallback has some to put in its place."""

        def give(text: str | None) -> None:
            nonlocal broken
            if broken:
                broken = None
                on_text(None)
            on_text(text)

        async def attempt(endpoint: Endpoint) -> Completion:
            nonlocal broken
            reply = await self._call(replace(request, on_text=give), step, endpoint)
            if not reply.pieces:
                raise UnusableReply(f"The model {endpoint.model} wrote nothing.")
            if reply.ending == "filtered":
                self._warn(WarningCode.CONTENT_FILTERED, ContentRefused(endpoint.model).message)
            elif reply.ending == "broken" and self._fallback_for(endpoint):
                broken = reply
                raise ModelUnavailable(f"The model {endpoint.model} broke off.")
            return reply

        try:
            return await self._ask("main", attempt)
        except (ModelUnavailable, BudgetSpent) as error:
            if not broken:
                raise
            self._warn(error.code, error.message)
            return broken

    async def _parsed(
        self,
        request: Request,
        parse: Callable[[str], T],
        step: str,
        cached: bool,
        endpoint: Endpoint,
    ) -> T:
        cache = self._cache if cached else None
        key = _cache_key(endpoint.model, request) if cache is not None else ""
        if cache is not None:
            saved = await cache.get(key)
            steps.cache_lookup("model", hit=isinstance(saved, str))
            if isinstance(saved, str):
                return parse(saved)
        for _ in range(2):
            reply = await self._call(request, step, endpoint)
            # Repaired, a reply that was cut off would pass for a whole one that says less.
            if reply.cut_off and not _is_json(reply.text):
                problem = "was cut off before the end of its reply"
                request = replace(request, max_tokens=request.max_tokens * 2)
                continue
            try:
                value = parse(reply.text)
            except ValueError:
                problem = "did not give the JSON asked for"
                request = replace(request, show_schema=True)
                continue
            if request.show_schema:
                endpoint.dialect.ignores_format = True
            if cache is not None:
                await cache.put(key, reply.text, seconds=self._cache_seconds)
            return value
        raise UnusableReply(f"The model {endpoint.model} {problem}.")

    async def _call(self, request: Request, step: str, endpoint: Endpoint) -> Completion:
        # Several waits in a row would use up the run's deadline. The writer is worth a second
        # one only if no other model can write.
        until, message = self._timed_out.get(endpoint, (0, ""))
        if time.monotonic() < until and (not request.on_text or self._fallback_for(endpoint)):
            raise ModelTimedOut(message)
        prompt_tokens = request.prompt_tokens
        least = prompt_tokens + min(request.max_tokens, _SHORTEST_USEFUL_REPLY)
        most, thought = prompt_tokens + request.max_tokens, endpoint.dialect.room_for_thought
        try:
            async with self._meter.reserve(least, most, thought=thought) as held:
                room = held.tokens - held.thought - prompt_tokens
                max_thought = held.thought if held.thought < thought else None
                request = replace(request, max_tokens=room, max_thought=max_thought)
                count = partial(self._count, step, endpoint, prompt_tokens, held)
                provider, streamed = endpoint.server.provider, bool(request.on_text)
                with steps.model_call(provider, endpoint.model, step, room, streamed=streamed):
                    return await endpoint.call(request, count)
        except ModelTimedOut as error:
            until = time.monotonic() + endpoint.timeout_for(request)
            self._timed_out[endpoint] = (until, error.message)
            raise

    def _count(
        self,
        step: str,
        endpoint: Endpoint,
        prompt_tokens: int,
        held: Reservation,
        reply: Completion,
    ) -> None:
        read = reply.tokens.input or prompt_tokens
        written = reply.tokens.output
        # A stream that broke has at most the count that it began with.
        if not written or reply.ending == "broken":
            written = max(written, count_tokens(reply.text) + reply.thought_chars // 4)
        tokens = replace(reply.tokens, input=read, output=written)
        spent = StepUsage(
            step=step,
            model=endpoint.model,
            calls=1,
            input_tokens=read,
            output_tokens=written,
            cost=endpoint.price.cost(tokens) if endpoint.price else None,
        )
        held.spent += read + written
        self._meter.add(spent)
        steps.model_spent(spent)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _cache_key(model: str, request: Request) -> str:
    asked = json.dumps([model, request.format, request.messages], default=vars, sort_keys=True)
    return "model:" + hashlib.sha256(asked.encode()).hexdigest()

"""The models as one run uses them: within its budget, and counted on its meter."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import BaseModel, JsonValue

from news_agent.contract.answers import StepUsage
from news_agent.models.calls import Format, JsonSchema, Message, OnText, Reply, Request, ToolCall
from news_agent.models.endpoint import Endpoint
from news_agent.models.errors import ModelTimedOut, UnusableReply
from news_agent.models.json_replies import parse_as, parse_json
from news_agent.models.metering import Meter, Reservation
from news_agent.models.schemas import format_of
from news_agent.models.text_stream import TextStream
from news_agent.telemetry import steps
from news_agent.text.words import count_tokens

if TYPE_CHECKING:
    from news_agent.models.cache import Cache

Role = Literal["main", "small"]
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
    ) -> None:
        self._endpoints = endpoints
        self._meter = meter
        self._cache = cache if cache_seconds else None
        self._cache_seconds = cache_seconds
        self._timed_out: dict[str, tuple[float, str]] = {}

    @property
    def tokens_left(self) -> int:
        """Less what the calls now under way may spend."""
        return self._meter.tokens_free

    def model_name(self, role: Role) -> str:
        return self._endpoints[role].model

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
        return await self._parsed(request, partial(parse_as, schema), step, role, cached)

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
        return await self._parsed(request, parse, step, "small", cached=False)

    async def choose_tools(
        self, messages: Sequence[Message], tools: Sequence[dict[str, Any]], *, step: str
    ) -> list[ToolCall]:
        """Empty when the model wants none, or its server cannot call tools."""
        request = Request(messages=messages, max_tokens=_TOOL_CALL_TOKENS, tools=tools)
        reply = await self._call(request, step, "small")
        offered = {tool["function"]["name"] for tool in tools}
        return [call for call in reply.tool_calls if call.name in offered]

    def stream(self, messages: Sequence[Message], *, step: str, max_tokens: int) -> TextStream:
        async def write(on_text: OnText) -> Reply:
            request = Request(messages=messages, max_tokens=max_tokens, on_text=on_text)
            reply = await self._call(request, step, "main")
            if not reply.pieces:
                raise UnusableReply(f"The model {self.model_name('main')} wrote nothing.")
            return reply

        return TextStream(write)

    async def _parsed(
        self, request: Request, parse: Callable[[str], T], step: str, role: Role, cached: bool
    ) -> T:
        endpoint = self._endpoints[role]
        cache = self._cache if cached else None
        key = _cache_key(endpoint.model, request) if cache is not None else ""
        if cache is not None:
            saved = await cache.get(key)
            steps.cache_lookup("model", hit=isinstance(saved, str))
            if isinstance(saved, str):
                return parse(saved)
        for show_schema in (False, True):
            reply = await self._call(replace(request, show_schema=show_schema), step, role)
            try:
                value = parse(reply.text)
            except ValueError:
                if reply.cut_off:
                    break
                continue
            if show_schema:
                endpoint.dialect.ignores_format = True
            if cache is not None and not reply.cut_off:
                await cache.put(key, reply.text, seconds=self._cache_seconds)
            return value
        raise UnusableReply(f"The model {endpoint.model} did not give the JSON asked for.")

    async def _call(self, request: Request, step: str, role: Role) -> Reply:
        endpoint = self._endpoints[role]
        # Several waits in a row would use up the run's deadline, and with it the fallback.
        until, message = self._timed_out.get(endpoint.model, (0, ""))
        if not request.on_text and time.monotonic() < until:
            raise ModelTimedOut(message)
        prompt_tokens = _estimate_prompt(request)
        least = prompt_tokens + min(request.max_tokens, _SHORTEST_USEFUL_REPLY)
        try:
            async with self._meter.reserve(least, prompt_tokens + request.max_tokens) as held:
                room = held.tokens - prompt_tokens
                count = partial(self._count, step, endpoint, prompt_tokens, held)
                with steps.model_call(endpoint.model, step, room, streamed=bool(request.on_text)):
                    return await endpoint.call(replace(request, max_tokens=room), count)
        except ModelTimedOut as error:
            until = time.monotonic() + endpoint.timeout_for(request)
            self._timed_out[endpoint.model] = (until, error.message)
            raise

    def _count(
        self, step: str, endpoint: Endpoint, prompt_tokens: int, held: Reservation, reply: Reply
    ) -> None:
        read = reply.input_tokens or prompt_tokens
        written = reply.output_tokens or count_tokens(reply.text) + reply.thought_chars // 4
        spent = StepUsage(
            step=step,
            model=endpoint.model,
            calls=1,
            input_tokens=read,
            output_tokens=written,
            cost=endpoint.price.cost(read, written) if endpoint.price else None,
        )
        held.spent += read + written
        self._meter.add(spent)
        steps.model_spent(spent)


def _estimate_prompt(request: Request) -> int:
    texts = [str(message.get("content") or "") for message in request.messages]
    return sum(count_tokens(text) + 4 for text in [*texts, *map(json.dumps, request.tools)])


def _cache_key(model: str, request: Request) -> str:
    asked = json.dumps([model, request.format, request.messages], default=vars, sort_keys=True)
    return "model:" + hashlib.sha256(asked.encode()).hexdigest()

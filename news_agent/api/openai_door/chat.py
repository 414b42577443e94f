"""`POST /v1/chat/completions`."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, JsonValue

from news_agent.api.dependencies import Running, Trace
from news_agent.api.identity import Caller
from news_agent.api.openai_door.errors import ErrorReply
from news_agent.api.openai_door.exchange import JSON_OR_STREAM, AnswerDetails, Exchange, data_line
from news_agent.api.openai_door.message import GrowingMessage, UrlCitation
from news_agent.api.openai_door.requests import (
    ChatMessage,
    JsonSchemaFormat,
    OpenAIRequest,
    output_schema,
)
from news_agent.api.routes.starting import IdempotencyKey
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.requests import Items
from news_agent.contract.users import LOCAL_USER

router = APIRouter()


class StreamOptions(BaseModel, frozen=True):
    include_usage: bool | None = None


class ResponseFormat(BaseModel, frozen=True):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: JsonSchemaFormat | None = None


class CompletionRequest(OpenAIRequest, frozen=True):
    messages: Items[ChatMessage] = Field(min_length=1)
    stream_options: StreamOptions | None = None
    response_format: ResponseFormat | None = None


class Annotation(BaseModel, frozen=True):
    type: Literal["url_citation"] = "url_citation"
    url_citation: UrlCitation


class AssistantMessage(BaseModel, frozen=True):
    role: Literal["assistant"] = "assistant"
    content: str
    refusal: str | None = Field(None, description="Why a `response_format` could not be filled.")
    annotations: list[Annotation]


class Choice(BaseModel, frozen=True):
    index: int = 0
    message: AssistantMessage
    logprobs: None = None
    finish_reason: Literal["stop", "length"]


class TokenUsage(BaseModel, frozen=True):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel, frozen=True):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: TokenUsage
    metadata: dict[str, JsonValue] = {}
    news_agent: AnswerDetails | None = None


@router.post("/chat/completions", response_model=Completion | ErrorReply, responses=JSON_OR_STREAM)
async def create_chat_completion(
    body: CompletionRequest,
    request: Request,
    caller: Caller,
    service: Running,
    trace: Trace,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Answer the last user message. `news-agent-brief` writes a brief."""
    user = caller.user_or(body.user or LOCAL_USER)
    wanted = body.response_format
    schema = output_schema(wanted.type, wanted.json_schema) if wanted else None
    asked = body.run_request(body.messages, "messages", output_schema=schema)
    run = await service.runs.start(
        user, asked, idempotency_key=idempotency_key or None, trace=trace
    )
    exchange = Exchange(
        service=service,
        user=user,
        run=run,
        model=body.model,
        as_data=schema is not None,
        ignored=body.ignored(body.messages),
    )
    if not body.stream:
        return await exchange.reply(request, partial(_completion, exchange), ErrorReply.of)
    with_usage = bool(body.stream_options and body.stream_options.include_usage)
    # Clients that time the gap between chunks don't count comments.
    return exchange.stream(_chunks(exchange, with_usage), _delta(exchange, {"content": ""}))


def _completion(exchange: Exchange, message: GrowingMessage) -> Completion:
    usage = message.answer.usage
    said = AssistantMessage(
        content=message.content,
        refusal=message.refusal,
        annotations=[Annotation(url_citation=citation) for citation in message.citations()],
    )
    return Completion(
        **_envelope(exchange),
        choices=[Choice(message=said, finish_reason="length" if message.is_cut_off else "stop")],
        usage=TokenUsage(
            prompt_tokens=usage.input_tokens,
            completion_tokens=usage.output_tokens,
            total_tokens=usage.total_tokens,
        ),
        metadata=exchange.run.metadata,
        news_agent=exchange.details(message),
    )


async def _chunks(exchange: Exchange, with_usage: bool) -> AsyncGenerator[bytes, None]:
    message = exchange.new_message(streamed=True)
    yield _delta(exchange, {"role": "assistant", "content": ""})
    try:
        async with aclosing(exchange.fill(message)) as texts:
            async for text in texts:
                yield _delta(exchange, {"content": text})
    except NewsAgentError as error:
        yield data_line(ErrorReply.of(error).model_dump())
    else:
        whole = _completion(exchange, message).model_dump(mode="json")
        [choice] = whole["choices"]
        for name in ("refusal", "annotations"):
            if choice["message"][name]:
                yield _delta(exchange, {name: choice["message"][name]})
        extra = {name: whole[name] for name in ("metadata", "news_agent")}
        yield _delta(exchange, {}, choice["finish_reason"], **extra)
        if with_usage:
            yield _chunk(exchange, choices=[], usage=whole["usage"])
    yield b"data: [DONE]\n\n"


def _delta(
    exchange: Exchange, delta: dict[str, Any], finish_reason: str | None = None, **extra: Any
) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return _chunk(exchange, choices=[choice], **extra)


def _chunk(exchange: Exchange, **fields: Any) -> bytes:
    return data_line({**_envelope(exchange), "object": "chat.completion.chunk", **fields})


def _envelope(exchange: Exchange) -> dict[str, Any]:
    created = int(exchange.run.created_at.timestamp())
    return {"id": f"chatcmpl-{exchange.run.id}", "created": created, "model": exchange.model}

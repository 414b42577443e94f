"""`/v1/chat/completions` and `/v1/models`."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response

from news_agent.api.dependencies import Running, Trace
from news_agent.api.identity import Caller
from news_agent.api.openai_door.conversation import MODELS, run_request, unknown_model
from news_agent.api.openai_door.reply import Reply
from news_agent.api.openai_door.wire import (
    AssistantMessage,
    Choice,
    Completion,
    CompletionRequest,
    ErrorReply,
    FinishReason,
    Model,
    ModelList,
    TokenUsage,
)
from news_agent.api.openapi import RUN_ID_HEADER
from news_agent.api.problems import error_response
from news_agent.api.routes.starting import IdempotencyKey
from news_agent.api.streams import SSE, KeptAlive, patient_json
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.users import LOCAL_USER
from news_agent.runs import Runs

router = APIRouter(prefix="/v1", tags=["OpenAI-compatible"])


@router.get("/models")
async def list_models() -> ModelList:
    return ModelList(data=[Model(id=name) for name in MODELS])


@router.get("/models/{model}")
async def get_model(model: str) -> Model:
    if model not in MODELS:
        raise unknown_model()
    return Model(id=model)


@router.post(
    "/chat/completions",
    response_model=Completion | ErrorReply,
    responses={
        200: {
            "description": "The completion, or with `stream` its chunks. "
            "A run that fails once the reply has begun gives `error` in the body.",
            "headers": RUN_ID_HEADER,
            "content": {SSE: {}},
        }
    },
)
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
    wanted = run_request(body, service.settings.max_query_chars)
    run = await service.runs.start(
        user, wanted, idempotency_key=idempotency_key or None, trace=trace
    )
    completing = _Completing(service.runs, user, run, body)
    headers = {"X-Run-Id": run.id}
    every = service.settings.keepalive_seconds
    if body.stream:
        # Clients that time the gap between chunks don't count comments.
        filler = completing.delta({"content": ""})
        return KeptAlive(
            completing.chunks(), media_type=SSE, filler=filler, every=every, headers=headers
        )
    try:
        return await patient_json(
            completing.whole, completing.whole_or_error, every=every, headers=headers
        )
    except NewsAgentError as error:
        response = error_response(error, request.scope)
        # The run has had its own retries, and the SDKs would start it twice more.
        retry = error.code == ErrorCode.SERVICE_UNAVAILABLE
        response.headers.update({**headers, "X-Should-Retry": json.dumps(retry)})
        return response


@dataclass(frozen=True)
class _Completing:
    runs: Runs
    user: str
    run: Run
    body: CompletionRequest

    async def whole(self) -> Completion:
        reply = Reply(live=False)
        async with aclosing(self.runs.follow(self.user, self.run.id)) as events:
            async for event in events:
                reply.add(event)
        message = AssistantMessage(content=reply.content, annotations=reply.annotations())
        return Completion(
            **self._envelope(),
            choices=[Choice(message=message, finish_reason=reply.finish_reason)],
            usage=TokenUsage.of(reply.answer.usage),
        )

    async def whole_or_error(self) -> Completion | ErrorReply:
        try:
            return await self.whole()
        except NewsAgentError as error:
            return ErrorReply.of(error)

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        # A brief may be rewritten after its review, so its draft is held back.
        reply = Reply(live=self.run.kind == "chat")
        yield self.delta({"role": "assistant", "content": ""})
        try:
            async with aclosing(self.runs.follow(self.user, self.run.id)) as events:
                async for event in events:
                    if text := reply.add(event):
                        yield self.delta({"content": text})
        except NewsAgentError as error:
            yield _data(ErrorReply.of(error).model_dump())
        else:
            if annotations := reply.annotations():
                yield self.delta({"annotations": [each.model_dump() for each in annotations]})
            yield self.delta({}, reply.finish_reason)
            if self.body.stream_options and self.body.stream_options.include_usage:
                yield self._chunk(choices=[], usage=TokenUsage.of(reply.answer.usage).model_dump())
        yield b"data: [DONE]\n\n"

    def delta(self, delta: dict[str, Any], finish_reason: FinishReason | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _chunk(self, **fields: Any) -> bytes:
        return _data({**self._envelope(), "object": "chat.completion.chunk", **fields})

    def _envelope(self) -> dict[str, Any]:
        created = int(self.run.created_at.timestamp())
        return {"id": f"chatcmpl-{self.run.id}", "created": created, "model": self.body.model}


def _data(payload: dict[str, Any]) -> bytes:
    return b"data: %b\n\n" % json.dumps(payload, separators=(",", ":")).encode()

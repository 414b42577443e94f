"""`POST /v1/responses`."""

import itertools
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic_core import to_jsonable_python

from news_agent.api.dependencies import Running, Trace
from news_agent.api.identity import Caller
from news_agent.api.openai_door.errors import ErrorReply
from news_agent.api.openai_door.exchange import JSON_OR_STREAM, Exchange, data_line
from news_agent.api.openai_door.message import GrowingMessage
from news_agent.api.openai_door.requests import ChatMessage, output_schema
from news_agent.api.openai_door.response_shapes import (
    ModelResponse,
    OutputMessage,
    OutputRefusal,
    OutputText,
    ResponseRequest,
    ResponseStatus,
    ResponseUsage,
    TextAnnotation,
)
from news_agent.api.problems import InvalidFields
from news_agent.api.routes.starting import IdempotencyKey
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.users import LOCAL_USER
from news_agent.runs import Runs
from news_agent.text.numbering import Numbering

router = APIRouter()

# A response and its message are named after their run.
_RESPONSE, _MESSAGE = "resp_", "msg_"


@router.post("/responses", response_model=ModelResponse, responses=JSON_OR_STREAM)
async def create_response(
    body: ResponseRequest,
    request: Request,
    caller: Caller,
    service: Running,
    trace: Trace,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Answer the last user message of `input`. `news-agent-brief` writes a brief."""
    user = caller.user_or(body.user or LOCAL_USER)
    wanted = body.text.format if body.text else None
    schema = output_schema(wanted.type, wanted) if wanted else None
    options: dict[str, Any] = {"output_schema": schema, **_site_filters(body)}
    if body.previous_response_id:
        run_id = body.previous_response_id.removeprefix(_RESPONSE)
        previous = await _earlier_run(service.runs, user, run_id, "previous_response_id")
        if body.thread_id not in (None, previous.thread_id):
            raise InvalidFields.of("thread_id", "is not the thread of previous_response_id")
        options["thread_id"] = previous.thread_id
    messages = await _messages(service.runs, user, body)
    asked = body.run_request(messages, "input", **options)
    run = await service.runs.start(
        user, asked, idempotency_key=idempotency_key or None, trace=trace
    )
    unused_tools = ["tools"] if any(not tool.is_search for tool in body.tools or ()) else []
    exchange = Exchange(
        service=service,
        user=user,
        run=run,
        model=body.model,
        as_data=schema is not None,
        ignored=body.ignored(messages) + unused_tools,
    )
    writer = _ResponseWriter(exchange, body.previous_response_id)
    if body.stream:
        return exchange.stream(writer.events(), b": keep-alive\n\n")
    return await exchange.reply(request, writer.finished, writer.failed)


def _site_filters(body: ResponseRequest) -> dict[str, list[str]]:
    """Return the request's domain lists, with those of its web search tools added."""
    include, exclude = list(body.include_domains or ()), list(body.exclude_domains or ())
    for tool in body.tools or ():
        if tool.is_search and tool.filters:
            include += tool.filters.allowed_domains or ()
            exclude += tool.filters.blocked_domains or ()
    return {"include_domains": include, "exclude_domains": exclude}


async def _messages(runs: Runs, user: str, body: ResponseRequest) -> list[ChatMessage]:
    """Return the input as messages, with each earlier reply that it names written out."""
    if isinstance(body.input, str):
        return [ChatMessage(role="user", content=body.input)]
    replies: dict[str | None, ChatMessage] = {}
    for item_id in {item.id for item in body.input if item.id and item.is_reference}:
        answer = (await _earlier_run(runs, user, item_id.removeprefix(_MESSAGE), "input")).answer
        text = Numbering().renumber_answer(answer).text if answer else ""
        replies[item_id] = ChatMessage(role="assistant", content=text)
    # Popped, so that a short request cannot have one long reply written out many times.
    return [replies.pop(item.id, item) if item.is_reference else item for item in body.input]


async def _earlier_run(runs: Runs, user: str, run_id: str, field: str) -> Run:
    try:
        return await runs.get(user, run_id)
    except NewsAgentError as error:
        if error.code != ErrorCode.NOT_FOUND:
            raise
        message = f"{field} names a response that does not exist, or is another user's."
        raise NewsAgentError(ErrorCode.NOT_FOUND, message) from None


class _ResponseWriter:
    """Words a run as a response, or as the events that build one."""

    def __init__(self, exchange: Exchange, previous_id: str | None) -> None:
        self._exchange = exchange
        self._previous_id = previous_id
        self._item_id = _MESSAGE + exchange.run.id
        self._sequence = itertools.count()

    def finished(self, message: GrowingMessage) -> ModelResponse:
        status: ResponseStatus = "incomplete" if message.is_cut_off else "completed"
        annotations = [TextAnnotation(**dict(citation)) for citation in message.citations()]
        text = OutputText(text=message.content, annotations=annotations)
        part = OutputRefusal(refusal=message.refusal) if message.refusal else text
        return self._response(
            status,
            output=[OutputMessage(id=self._item_id, status=status, content=[part])],
            incomplete_details={"reason": "max_output_tokens"} if message.is_cut_off else None,
            usage=ResponseUsage.model_validate(message.answer.usage, from_attributes=True),
            news_agent=self._exchange.details(message),
        )

    def failed(self, error: NewsAgentError) -> ModelResponse:
        return self._response("failed", error=ErrorReply.of(error).error)

    async def events(self) -> AsyncGenerator[bytes, None]:
        message = self._exchange.new_message(streamed=True)
        for name in ("response.created", "response.in_progress"):
            yield self._event(name, response=self._response("in_progress"))
        has_begun = False
        try:
            async with aclosing(self._exchange.fill(message)) as texts:
                async for text in texts:
                    if not has_begun:
                        has_begun = True
                        yield self._opening(OutputText(text=""))
                    yield self._part_event("output_text.delta", delta=text, logprobs=[])
        except NewsAgentError as error:
            detail = ErrorReply.of(error).error
            # OpenAI documents these fields at the top, and its SDK raises on the nested ones.
            yield self._event("error", **detail.model_dump(exclude={"type"}), error=detail)
            yield self._event("response.failed", response=self.failed(error))
        else:
            if not has_begun:
                empty = OutputRefusal(refusal="") if message.refusal else OutputText(text="")
                yield self._opening(empty)
            yield b"".join(self._closing(self.finished(message)))

    def _opening(self, part: OutputText | OutputRefusal) -> bytes:
        item = OutputMessage(id=self._item_id, status="in_progress", content=[])
        added = self._event("response.output_item.added", output_index=0, item=item)
        return added + self._part_event("content_part.added", part=part)

    def _closing(self, response: ModelResponse) -> Iterator[bytes]:
        [item] = response.output
        [part] = item.content
        if isinstance(part, OutputRefusal):
            yield self._part_event("refusal.delta", delta=part.refusal)
            yield self._part_event("refusal.done", refusal=part.refusal)
        else:
            for index, annotation in enumerate(part.annotations):
                yield self._part_event(
                    "output_text.annotation.added", annotation_index=index, annotation=annotation
                )
            yield self._part_event("output_text.done", text=part.text, logprobs=[])
        yield self._part_event("content_part.done", part=part)
        yield self._event("response.output_item.done", output_index=0, item=item)
        yield self._event(f"response.{response.status}", response=response)

    def _part_event(self, name: str, **fields: Any) -> bytes:
        place = {"item_id": self._item_id, "output_index": 0, "content_index": 0}
        return self._event(f"response.{name}", **place, **fields)

    def _event(self, name: str, **fields: Any) -> bytes:
        payload = {"type": name, "sequence_number": next(self._sequence), **fields}
        return b"event: %b\n%b" % (name.encode(), data_line(to_jsonable_python(payload)))

    def _response(self, status: ResponseStatus, **fields: Any) -> ModelResponse:
        run = self._exchange.run
        return ModelResponse(
            id=_RESPONSE + run.id,
            created_at=int(run.created_at.timestamp()),
            model=self._exchange.model,
            status=status,
            previous_response_id=self._previous_id,
            metadata=run.metadata,
            **fields,
        )

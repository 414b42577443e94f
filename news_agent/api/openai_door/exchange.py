"""One request and its run: what both doors do between reading the one and wording the reply."""

import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, Field

from news_agent.api.openai_door.message import GrowingMessage
from news_agent.api.openapi import RUN_ID_HEADER
from news_agent.api.problems import error_response
from news_agent.api.streams import SSE, KeptAlive, patient_json
from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run, RunWarning
from news_agent.service import Service

JSON_OR_STREAM: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The reply, or with `stream` its parts as server-sent events. "
        "A run that fails once the reply has begun gives `error` in the body.",
        "headers": RUN_ID_HEADER,
        "content": {SSE: {"schema": {"type": "string"}}},
    }
}


class AnswerDetails(Answer, frozen=True):
    """What OpenAI's shapes have no place for. Sources have the numbers that the reply uses."""

    run_id: str
    thread_id: str
    warnings: list[RunWarning]
    ignored: list[str] = Field(description="The parameters and message parts that had no effect.")


@dataclass(frozen=True, kw_only=True)
class Exchange:
    service: Service
    user: str
    run: Run
    model: str
    as_data: bool
    ignored: list[str]

    def new_message(self, *, streamed: bool) -> GrowingMessage:
        # A brief may be rewritten after its review, so its draft is held back.
        return GrowingMessage(live=streamed and self.run.kind == "chat", as_data=self.as_data)

    async def fill(self, message: GrowingMessage) -> AsyncGenerator[str, None]:
        """Follow the run to its end, and yield each text that the message gains."""
        async with aclosing(self.service.runs.follow(self.user, self.run.id)) as events:
            async for event in events:
                if text := message.add(event):
                    yield text

    def details(self, message: GrowingMessage) -> AnswerDetails:
        return AnswerDetails(
            **dict(message.answer),
            run_id=self.run.id,
            thread_id=self.run.thread_id,
            warnings=message.warnings,
            ignored=self.ignored,
        )

    def stream(self, chunks: AsyncGenerator[bytes, None], filler: bytes) -> Response:
        every, headers = self.service.settings.keepalive_seconds, {"X-Run-Id": self.run.id}
        return KeptAlive(chunks, media_type=SSE, filler=filler, every=every, headers=headers)

    async def reply(
        self,
        request: Request,
        finished: Callable[[GrowingMessage], BaseModel],
        failed: Callable[[NewsAgentError], BaseModel],
    ) -> Response:
        """Send the whole reply. `failed` words an error that comes after the status was sent."""

        async def whole() -> BaseModel:
            message = self.new_message(streamed=False)
            async for _ in self.fill(message):
                pass
            return finished(message)

        async def whole_or_failed() -> BaseModel:
            try:
                return await whole()
            except NewsAgentError as error:
                return failed(error)

        every, headers = self.service.settings.keepalive_seconds, {"X-Run-Id": self.run.id}
        try:
            return await patient_json(whole, whole_or_failed, every=every, headers=headers)
        except NewsAgentError as error:
            response = error_response(error, request.scope)
            # The run has had its own retries, and the SDKs would start it twice more.
            retry = error.code == ErrorCode.SERVICE_UNAVAILABLE
            response.headers.update({**headers, "X-Should-Retry": json.dumps(retry)})
            return response


def data_line(payload: dict[str, Any]) -> bytes:
    """Encode the data of a server-sent event, and end the event."""
    return b"data: %b\n\n" % json.dumps(payload, separators=(",", ":")).encode()

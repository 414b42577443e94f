"""OpenAI's shapes, as far as they apply. Other parameters are accepted and ignored."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel, Field

from news_agent.contract.answers import Usage
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.requests import Depth, Domains, Id, Text, Zone
from news_common.text import storable

OPENAI_PATHS = ("/v1/chat/", "/v1/models")

FinishReason = Literal["stop", "length"]

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ContentPart(BaseModel, frozen=True):
    text: Text | None = Field(None, description="Parts with no text, such as images, are skipped.")


class ChatMessage(BaseModel, frozen=True):
    role: str
    content: Text | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text).strip()
        return (self.content or "").strip()


class StreamOptions(BaseModel, frozen=True):
    include_usage: bool | None = None


class ResearchOptions(BaseModel, frozen=True):
    """Fields of a run request that a client may add, as the SDKs' `extra_body` does."""

    as_of: date | None = None
    days: int | None = None
    depth: Depth | None = None
    timezone: Zone | None = None
    include_domains: Domains | None = None
    exclude_domains: Domains | None = None
    language: Text | None = None
    checking: Literal["mark", "strict"] | None = None
    fresh: bool | None = None


class CompletionRequest(ResearchOptions, frozen=True):
    model: Text = Field("news-agent", examples=["news-agent", "news-agent-brief"])
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    user: Id | Literal[""] | None = Field(None, description="The user, if no `X-User-Id` comes.")


class UrlCitation(BaseModel, frozen=True):
    url: str
    title: str
    start_index: int
    end_index: int


class Annotation(BaseModel, frozen=True):
    type: Literal["url_citation"] = "url_citation"
    url_citation: UrlCitation


class AssistantMessage(BaseModel, frozen=True):
    role: Literal["assistant"] = "assistant"
    content: str
    refusal: None = None
    annotations: list[Annotation]


class Choice(BaseModel, frozen=True):
    index: int = 0
    message: AssistantMessage
    logprobs: None = None
    finish_reason: FinishReason


class TokenUsage(BaseModel, frozen=True):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int

    @classmethod
    def of(cls, usage: Usage) -> Self:
        return cls(
            prompt_tokens=usage.input_tokens,
            completion_tokens=usage.output_tokens,
            total_tokens=usage.total_tokens,
        )


class Completion(BaseModel, frozen=True):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: TokenUsage


class Model(BaseModel, frozen=True):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "news-agent"


class ModelList(BaseModel, frozen=True):
    object: Literal["list"] = "list"
    data: list[Model]


class ErrorDetail(BaseModel, frozen=True):
    message: str
    type: str
    param: str | None
    code: str


class ErrorReply(BaseModel, frozen=True):
    error: ErrorDetail

    @classmethod
    def of(cls, error: NewsAgentError, param: str | None = None) -> Self:
        usual = "server_error" if error.status >= 500 else "invalid_request_error"
        kind = _ERROR_TYPES.get(error.status, usual)
        message = storable(error.message)
        return cls(error=ErrorDetail(message=message, type=kind, param=param, code=error.code))


def openai_status(error: NewsAgentError) -> int:
    """OpenAI answers an invalid request with 400, and its clients expect that."""
    return 400 if error.status == 422 else error.status

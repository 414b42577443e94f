"""The request and the reply of OpenAI's Responses API, as far as they apply."""

from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from news_agent.api.openai_door.errors import ErrorDetail
from news_agent.api.openai_door.exchange import AnswerDetails
from news_agent.api.openai_door.message import UrlCitation
from news_agent.api.openai_door.requests import ChatMessage, JsonSchemaFormat, OpenAIRequest
from news_agent.contract.requests import Domains, Items, Text

ResponseStatus = Literal["in_progress", "completed", "incomplete", "failed"]


class InputItem(ChatMessage, frozen=True):
    """A message, or the `id` of an earlier reply's message. Other items are skipped."""

    role: str = ""
    type: Text | None = None
    id: Text | None = None

    @property
    def is_reference(self) -> bool:
        return bool(self.id) and not self.role and self.type in (None, "item_reference")

    @property
    def skipped(self) -> list[str]:
        return [self.type] if self.type and not self.role else super().skipped


class TextFormat(JsonSchemaFormat, frozen=True):
    type: Literal["text", "json_object", "json_schema"]


class TextOptions(BaseModel, frozen=True):
    format: TextFormat | None = None


class SearchFilters(BaseModel, frozen=True):
    allowed_domains: Domains | None = None
    blocked_domains: Domains | None = None


class ClientTool(BaseModel, frozen=True):
    """The `filters` of a `web_search` tool are honoured. No other tool is called."""

    type: Text
    filters: SearchFilters | None = None

    @property
    def is_search(self) -> bool:
        return self.type.startswith("web_search")


class ResponseRequest(OpenAIRequest, frozen=True):
    input: Text | Items[InputItem]
    previous_response_id: Text | None = Field(None, description="Continue that reply's thread.")
    text: TextOptions | None = None
    tools: Items[ClientTool] | None = Field(None, max_length=128)


class TextAnnotation(UrlCitation, frozen=True):
    type: Literal["url_citation"] = "url_citation"


class OutputText(BaseModel, frozen=True):
    type: Literal["output_text"] = "output_text"
    text: str
    annotations: list[TextAnnotation] = []
    logprobs: list[JsonValue] = []


class OutputRefusal(BaseModel, frozen=True):
    type: Literal["refusal"] = "refusal"
    refusal: str = Field(description="Why `text.format` could not be filled.")


class OutputMessage(BaseModel, frozen=True):
    type: Literal["message"] = "message"
    id: str
    role: Literal["assistant"] = "assistant"
    status: ResponseStatus
    content: list[OutputText | OutputRefusal]


class ResponseUsage(BaseModel, frozen=True):
    input_tokens: int
    output_tokens: int
    total_tokens: int
    # Clients require these. The run's own model calls are not broken down in this way.
    input_tokens_details: dict[str, int] = {"cached_tokens": 0, "cache_write_tokens": 0}
    output_tokens_details: dict[str, int] = {"reasoning_tokens": 0}


class ModelResponse(BaseModel, frozen=True):
    id: str
    object: Literal["response"] = "response"
    created_at: int
    model: str
    status: ResponseStatus
    output: list[OutputMessage] = []
    error: ErrorDetail | None = None
    incomplete_details: dict[str, str] | None = None
    previous_response_id: str | None
    metadata: dict[str, JsonValue]
    usage: ResponseUsage | None = None
    store: bool = True
    tools: list[JsonValue] = []
    tool_choice: Literal["auto"] = "auto"
    parallel_tool_calls: bool = False
    news_agent: AnswerDetails | None = None

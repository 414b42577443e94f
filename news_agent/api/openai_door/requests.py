"""What the requests of both doors share, and how one becomes a run request."""

from collections.abc import Callable, Sequence
from datetime import date
from difflib import get_close_matches
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from news_agent.api.openai_door.models import run_kind
from news_agent.api.problems import InvalidFields
from news_agent.contract.requests import (
    Depth,
    Domains,
    Id,
    Items,
    JsonObject,
    RunRequest,
    Text,
    Zone,
)
from news_common.text import one_line, storable

_MOST_OTHER_FIELDS = 100
_NAME_CHARS = 60
_MISSPELLING_LIKENESS = 0.85


def _forces_a_call(choice: Any) -> bool:
    return choice not in ("auto", "none")


# Parameters of OpenAI's and Perplexity's that ask for another result than a run can give.
_REFUSED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "n": (lambda count: count != 1, "a request has one answer"),
    "stop": (bool, "an answer is checked whole, and cannot end at a stop sequence"),
    "tool_choice": (_forces_a_call, "the agent calls none of the client's tools"),
    "function_call": (_forces_a_call, "the agent calls none of the client's functions"),
    "logprobs": (bool, "there are no log probabilities"),
    "audio": (bool, "an answer is text"),
    "modalities": (lambda kinds: kinds != ["text"], "an answer is text"),
    "background": (bool, 'use POST /v1/runs with reply: "background"'),
    "conversation": (bool, "continue with previous_response_id or thread_id"),
    "prompt": (bool, "there are no stored prompts; send instructions"),
    "search_domain_filter": (bool, "use include_domains and exclude_domains"),
    "search_recency_filter": (bool, "use days"),
}


class ContentPart(BaseModel, frozen=True):
    type: Text | None = None
    text: Text | None = Field(None, description="Images, audio and files are refused.")


class ChatMessage(BaseModel, frozen=True):
    role: str
    content: Text | Items[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text).strip()
        return (self.content or "").strip()

    @property
    def skipped(self) -> list[str]:
        """The types of the parts that are not read."""
        parts = self.content if isinstance(self.content, list) else []
        return [part.type for part in parts if part.type and part.text is None]


class ResearchOptions(BaseModel, frozen=True):
    """Fields of a run request that a client may add, as the SDKs' `extra_body` does."""

    as_of: date | None = None
    days: int | None = None
    depth: Depth | None = None
    timezone: Zone | None = None
    include_domains: Domains | None = None
    exclude_domains: Domains | None = None
    documents: Items[Id] | None = None
    language: Text | None = None
    checking: Literal["mark", "strict"] | None = None
    fresh: bool | None = None
    search: bool | None = None
    nodes: list[Text] | None = Field(None, max_length=20)
    metadata: JsonObject | None = None
    webhook: Text | None = None
    thread_id: Id | None = None
    instructions: Text | None = None


class OpenAIRequest(ResearchOptions, frozen=True, extra="allow"):
    model: Text = Field("news-agent", examples=["news-agent", "news-agent-brief"])
    stream: bool | None = None
    user: Id | Literal[""] | None = Field(None, description="The user, if no `X-User-Id` comes.")

    def run_request(self, messages: Sequence[ChatMessage], field: str, **more: Any) -> RunRequest:
        """Ask the last user message. `field` names the messages, and `more` adds options."""
        kind = run_kind(self.model)
        self._refuse_other_results()
        _refuse_attachments(messages, field)
        system = [m.text for m in messages if m.role in ("system", "developer")]
        turns = [message for message in messages if message.role in ("user", "assistant")]
        if system and not turns:
            turns = [ChatMessage(role="user", content=system.pop())]
        while turns and turns[-1].role != "user":
            turns.pop()
        if not (turns and (query := turns.pop().text)):
            raise InvalidFields.of(field, "the last user message has no text")
        fields = self.model_dump(include=set(ResearchOptions.model_fields), exclude_none=True)
        fields |= more | {
            "query": query,
            "kind": kind,
            "approve_plan": False,
            "instructions": "\n\n".join([self.instructions or "", *system]).strip() or None,
            "history": [{"role": turn.role, "content": turn.text} for turn in turns if turn.text],
        }
        if "thread_id" in fields:
            # By default a message would steer a brief that is under way, and get no answer.
            fields["if_busy"] = "enqueue"
        try:
            return RunRequest.model_validate(fields)
        except ValidationError as error:
            raise InvalidFields(error.errors()) from None

    def ignored(self, messages: Sequence[ChatMessage]) -> list[str]:
        """Name the parameters, and the types of message parts, that have no effect."""
        names = [*self._others(), *(kind for message in messages for kind in message.skipped)]
        return [_shown(name) for name in list(dict.fromkeys(names))[:_MOST_OTHER_FIELDS]]

    def _others(self) -> dict[str, Any]:
        given = self.model_extra or {}
        return {name: value for name, value in given.items() if value not in (None, [], {})}

    def _refuse_other_results(self) -> None:
        """Refuse what would change the result. Front ends add many fields that would not."""
        others = self._others()
        if len(others) > _MOST_OTHER_FIELDS:
            raise InvalidFields.of("body", f"has over {_MOST_OTHER_FIELDS} unknown fields")
        own = type(self).model_fields
        known = {_letters(name): name for name in [*RunRequest.model_fields, *own]}
        for name, value in others.items():
            if name in _REFUSED:
                applies, why = _REFUSED[name]
                if applies(value):
                    raise InvalidFields.of(name, f"is not supported: {why}")
            elif name in RunRequest.model_fields and name != "user_id":
                raise InvalidFields.of(name, "is a field of POST /v1/runs, and not of this route")
            elif like := get_close_matches(_letters(name), known, 1, _MISSPELLING_LIKENESS):
                meant = "user" if known[like[0]] == "user_id" else known[like[0]]
                raise InvalidFields.of(name, f"there is no such field. Did you mean {meant!r}?")


class JsonSchemaFormat(BaseModel, frozen=True):
    json_schema: JsonObject | None = Field(None, alias="schema")


def output_schema(format_type: str, given: JsonSchemaFormat | None) -> dict[str, Any] | None:
    """Return the JSON Schema that a response format stands for, or None for text."""
    if format_type == "text":
        return None
    return (given and given.json_schema) or {"type": "object"}


def _refuse_attachments(messages: Sequence[ChatMessage], field: str) -> None:
    """Refuse images, audio and files, since the answer would pass over them in silence."""
    for message in messages:
        if message.role in ("user", "system", "developer") and message.skipped:
            kind = _shown(message.skipped[0])
            advice = "Upload a file to POST /v1/documents, and name its id in `documents`"
            raise InvalidFields.of(
                field, f"has a part of type {kind!r}, but only text is read. {advice}"
            )


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name[:_NAME_CHARS].lower()))


def _shown(name: str) -> str:
    return one_line(storable(name), _NAME_CHARS)

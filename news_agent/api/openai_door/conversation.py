"""Turn a chat completion request into a run request."""

from typing import Literal

from pydantic import ValidationError

from news_agent.api.openai_door.housekeeping import is_housekeeping
from news_agent.api.openai_door.wire import CompletionRequest, ResearchOptions
from news_agent.api.problems import InvalidFields
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.requests import RunRequest

MODELS: dict[str, Literal["chat", "brief"]] = {"news-agent": "chat", "news-agent-brief": "brief"}


def unknown_model() -> NewsAgentError:
    message = f"There is no such model. Use {' or '.join(MODELS)}."
    return NewsAgentError(ErrorCode.MODEL_NOT_FOUND, message)


def run_request(body: CompletionRequest, max_chars: int) -> RunRequest:
    system = "\n\n".join(m.text for m in body.messages if m.role in ("system", "developer"))
    turns = [message for message in body.messages if message.role in ("user", "assistant")]
    while turns and turns[-1].role != "user":
        turns.pop()
    query = turns.pop().text if turns else ""
    fields = {
        "query": query,
        "instructions": system.strip() or None,
        "history": [{"role": turn.role, "content": turn.text} for turn in turns if turn.text],
    }
    # Front ends send these prompts under whichever model name they were built with.
    if is_housekeeping(query, system):
        fields["query"] = _both_ends(query or system, max_chars)
        fields["instructions"] = _both_ends(system, max_chars) or None
        return RunRequest.model_validate(fields | {"search": False})
    if body.model not in MODELS:
        raise unknown_model()
    if not query:
        raise InvalidFields(
            [{"loc": ["messages"], "type": "missing", "msg": "the last user message has no text"}]
        )
    options = body.model_dump(include=set(ResearchOptions.model_fields), exclude_none=True)
    try:
        return RunRequest.model_validate(
            fields | options | {"kind": MODELS[body.model], "approve_plan": False}
        )
    except ValidationError as error:
        raise InvalidFields(error.errors()) from None


def _both_ends(prompt: str, limit: int) -> str:
    """A long conversation is pasted into the middle, and nobody is there to shorten it."""
    if len(prompt) <= limit:
        return prompt
    half = (limit - 1) // 2
    return f"{prompt[:half]}…{prompt[len(prompt) - half :]}"

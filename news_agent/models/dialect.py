"""Word a request for one model, and learn which options its server refuses."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from news_agent.models.calls import Format, Message, Request
from news_agent.models.faults import Fault

_REASONING_TOKENS = 4000
_OPENAI_REASONING_MODEL = re.compile(r"(gpt-([5-9]|[1-9]\d)(?!-turbo)|o[3-9])\b(?!.*chat)")
# In the order in which they are given up when a refusal names none.
_OPTIONS = {
    "max_completion_tokens": re.compile(r"max_completion_tokens"),
    "reasoning_effort": re.compile(r"reasoning|thinking"),
    "stream_options": re.compile(r"stream_options|include_usage"),
    "response_format": re.compile(r"response.format|json.schema|json_validate|structured output"),
    "tools": re.compile(r"\btool|function.call"),
    "max_tokens": re.compile(r"max_tokens"),
}
_ABOUT_THIS_REQUEST = re.compile(r"invalid schema|json_validate_failed|tool_use_failed|too large")
_CAP_COUNTED = re.compile(r"in the completion|max_(completion_|new_)?tokens|output tokens")
_NO_SYSTEM_ROLE = re.compile(r"system (role|message|prompt)|roles must alternate")


@dataclass
class Concessions:
    """What one call has given up so far."""

    dropped: set[str] = field(default_factory=set)
    lasting: set[str] = field(default_factory=set)
    guess: str | None = None


class Dialect:
    def __init__(self, model: str, effort: str | None, *, at_openai: bool) -> None:
        self._model = model
        self._openai_model = bool(_OPENAI_REASONING_MODEL.match(model))
        self._effort = effort or ("low" if self._openai_model else None)
        self.reasons = self._effort not in (None, "none")
        """Also set once the model is seen to think."""
        self.ignores_format = False
        # OpenAI takes only the new name of the cap, and Ollama reads only the old one.
        refused = {"max_tokens"} if at_openai else set()
        # Apart for calls with tools, with which a model may refuse what it otherwise takes.
        self._refused = {False: set(refused), True: set(refused)}

    def cap(self, request: Request) -> int:
        return request.max_tokens + (_REASONING_TOKENS if self.reasons else 0)

    def body(self, request: Request, concessions: Concessions) -> dict[str, Any]:
        left_out = self._refused[bool(request.tools)] | concessions.dropped
        cap = self.cap(request)
        options: dict[str, Any] = {"max_completion_tokens": cap, "max_tokens": cap}
        messages = list(request.messages)
        if self._effort:
            options["reasoning_effort"] = self._effort
        if request.on_text:
            options |= {"stream": True, "stream_options": {"include_usage": True}}
        if request.tools:
            options["tools"] = list(request.tools)
            if self._openai_model and "luna" in self._model:
                # On Chat Completions it takes tools at no other effort.
                options["reasoning_effort"] = "none"
        if wanted := request.format:
            options["response_format"] = {"type": "json_schema", "json_schema": vars(wanted)}
            if request.show_schema or self.ignores_format or "response_format" in left_out:
                messages = _with_schema(messages, wanted)
        if "system" in left_out:
            messages = _without_system_role(messages)
        sent = {name: value for name, value in options.items() if name not in left_out}
        return {"model": self._model, "messages": messages, **sent}

    def concede(
        self, request: Request, body: dict[str, Any], fault: Fault, concessions: Concessions
    ) -> bool:
        """Give up the option that a refusal is about. False when none is left to try."""
        sent = [name for name in _OPTIONS if name in body]
        named = [
            (found.start(), name) for name in sent if (found := _OPTIONS[name].search(fault.words))
        ]
        lasting = not _ABOUT_THIS_REQUEST.search(fault.words)
        concessions.guess = None
        if "system" not in concessions.dropped and _NO_SYSTEM_ROLE.search(fault.words):
            option = "system"
        elif named:
            # Tools are given up last: "tools with reasoning_effort" is mended by the latter.
            option = min(named, key=lambda hit: (hit[1] == "tools", hit[0]))[1]
        elif guesses := [name for name in sent if not _is_only_cap(name, body)]:
            option = guesses[0]
        else:
            return False
        concessions.dropped.add(option)
        # A caller's own schema may be what is wrong, and must not cost everyone else the feature.
        if option == "response_format" and request.format and not request.format.strict:
            lasting = False
        if lasting and (named or option == "system"):
            concessions.lasting.add(option)
        elif lasting and option != "tools":
            concessions.guess = option
        return True

    def lift_cap(self, body: dict[str, Any], fault: Fault, concessions: Concessions) -> bool:
        """Some servers count the cap against the context. Without one they use what is left."""
        caps = body.keys() & {"max_tokens", "max_completion_tokens"}
        if not (self.reasons and caps and _CAP_COUNTED.search(fault.words)):
            return False
        concessions.dropped |= caps
        return True

    def learn(self, request: Request, concessions: Concessions) -> None:
        """Called once a request was taken: only then is it known that the concessions helped."""
        refused = self._refused[bool(request.tools)]
        refused |= concessions.lasting
        if concessions.guess:
            refused.add(concessions.guess)


def _is_only_cap(name: str, body: dict[str, Any]) -> bool:
    return name == "max_tokens" or (name == "max_completion_tokens" and "max_tokens" not in body)


def _with_schema(messages: list[Message], wanted: Format) -> list[Message]:
    instruction = (
        "Reply with one JSON value and nothing else. "
        f"It must be an instance of this JSON Schema, named {wanted.name}:\n"
        + json.dumps(wanted.schema, ensure_ascii=False)
    )
    first, *rest = messages
    if first["role"] == "system":
        return [first | {"content": f"{first['content']}\n\n{instruction}"}, *rest]
    return [{"role": "system", "content": instruction}, *messages]


def _without_system_role(messages: list[Message]) -> list[Message]:
    """For chat templates that know only a user and an assistant, taking turns."""
    turns: list[Message] = []
    for message in messages:
        role = "user" if message["role"] == "system" else message["role"]
        if turns and turns[-1]["role"] == role == "user":
            turns[-1]["content"] += "\n\n" + message["content"]
        else:
            turns.append(message | {"role": role})
    return turns

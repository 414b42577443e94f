"""Word a request for one model, and learn which options its server refuses."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from news_agent.models.calls import Completion, Format, Message, Request
from news_agent.models.faults import Fault
from news_agent.models.servers import ModelServer
from news_agent.text.words import count_tokens

_REASONING_TOKENS = 4000
_OPENAI_REASONING_MODEL = re.compile(r"(gpt-([5-9]|[1-9]\d)(?!-turbo)|o[3-9])\b(?!.*chat)")
# In the order in which they are given up when a refusal names none.
_OPTIONS = {
    "temperature": re.compile(r"temperature"),
    "max_completion_tokens": re.compile(r"max_completion_tokens"),
    "reasoning_effort": re.compile(r"reasoning|thinking|effort"),
    "stream_options": re.compile(r"stream_options|include_usage"),
    "response_format": re.compile(
        r"(response|output|output_config).format|json.?schema|json_validate|structured output"
        r"|json mode"
    ),
    "tools": re.compile(r"\btool|function.call"),
    "max_tokens": re.compile(r"max_tokens"),
}
_ABOUT_THIS_REQUEST = re.compile(r"invalid schema|json_validate_failed|tool_use_failed|too large")
_CAP_COUNTED = re.compile(r"in the completion|max_(completion_|new_)?tokens|output tokens")
_OVER_LIMIT = re.compile(r"limit:? (\d{1,9}), requested:? (\d{1,9})")
_NO_SYSTEM_ROLE = re.compile(r"system (role|message|prompt)|roles must alternate")
# Not an option that is sent: given up, it makes a call with tools ask for no reasoning.
_THOUGHT = "thought"


@dataclass
class Concessions:
    """What one call has given up so far."""

    dropped: set[str] = field(default_factory=set)
    lasting: set[str] = field(default_factory=set)
    guess: str | None = None
    cap: int | None = None


class Dialect:
    """Options have their Chat Completions names, whoever serves the model."""

    def __init__(self, server: ModelServer, effort: str | None, *, temperature: bool) -> None:
        self._provider = server.provider
        self._openai_model = bool(_OPENAI_REASONING_MODEL.match(server.model))
        self._effort = effort or ("low" if self._openai_model else None)
        self._temperature = temperature
        self._reasons = self._effort not in (None, "none") or "gemini" in server.model
        """Also set once the model is seen to think."""
        self.ignores_format = False
        # Ollama reads only the cap's old name, and OpenAI refuses a request that has it.
        self._takes_one_cap = server.provider != "openai" or server.host.endswith(".openai.com")
        self._request_limit: int | None = None
        self._empty_streams = 0
        # Apart for calls with tools, with which a model may refuse what it otherwise takes.
        self._refused = {False: set[str](), True: {_THOUGHT} if self._openai_model else set()}

    @property
    def room_for_thought(self) -> int:
        return _REASONING_TOKENS if self._reasons else 0

    def cap(self, request: Request, concessions: Concessions) -> int:
        """Return the reply's tokens and room for thought, within what the server allows."""
        room = self.room_for_thought if request.max_thought is None else request.max_thought
        if self._request_limit:
            # The prompt's size is only an estimate.
            free = self._request_limit - request.prompt_tokens * 5 // 4 - request.max_tokens
            room = max(0, min(room, free))
        return concessions.cap or request.max_tokens + room

    def body(self, request: Request, concessions: Concessions) -> dict[str, Any]:
        left_out = self._refused[bool(request.tools)] | concessions.dropped
        cap = self.cap(request, concessions)
        options: dict[str, Any] = {"max_completion_tokens": cap}
        if not self._takes_one_cap or "max_completion_tokens" in left_out:
            options["max_tokens"] = cap
        if effort := "none" if _THOUGHT in left_out else self._effort:
            options["reasoning_effort"] = effort
        if request.on_text:
            if "stream" not in left_out:
                options |= {"stream": True, "stream_options": {"include_usage": True}}
        elif self._takes_temperature(None if "reasoning_effort" in left_out else effort):
            options["temperature"] = 0
        if request.tools:
            options["tools"] = list(request.tools)
        messages = list(request.messages)
        if wanted := request.format:
            # Anthropic holds every schema to strict rules, which a caller's own may break.
            if self._provider == "anthropic" and not wanted.strict:
                left_out.add("response_format")
            options["response_format"] = {"type": "json_schema", "json_schema": vars(wanted)}
            if request.show_schema or self.ignores_format or "response_format" in left_out:
                messages = _with_schema(messages, wanted)
        if "system" in left_out:
            messages = _without_system_role(messages)
        sent = {name: value for name, value in options.items() if name not in left_out}
        return {"messages": messages, **sent}

    def _takes_temperature(self, effort: str | None) -> bool:
        return effort == "none" if self._openai_model else self._temperature

    def adapt(
        self, request: Request, body: dict[str, Any], fault: Fault, concessions: Concessions
    ) -> bool:
        """Change what a refusal is about. False when there is nothing left to try."""
        match fault.kind:
            case "request":
                return self._concede(request, body, fault, concessions)
            case "overflow":
                return self._lower_cap(request, body, fault, concessions)
            case "no_stream":
                concessions.dropped.add("stream")
                return "stream" in body
        return False

    def _concede(
        self, request: Request, body: dict[str, Any], fault: Fault, concessions: Concessions
    ) -> bool:
        sent = [name for name in _OPTIONS if name in body]
        named = [
            (found.start(), name) for name in sent if (found := _OPTIONS[name].search(fault.words))
        ]
        lasting = not _ABOUT_THIS_REQUEST.search(fault.words)
        concessions.guess = None
        given_up = concessions.dropped | self._refused[bool(request.tools)]
        if "system" not in given_up and _NO_SYSTEM_ROLE.search(fault.words):
            option, certain = "system", True
        elif request.tools and _THOUGHT not in given_up and "reasoning_effort" in fault.words:
            option, certain = _THOUGHT, True
        elif named:
            # Tools are given up last: "tools with reasoning_effort" is mended by the latter.
            option, certain = min(named, key=lambda hit: (hit[1] == "tools", hit[0]))[1], True
        elif guesses := [name for name in sent if not _is_only_cap(name, body)]:
            option, certain = guesses[0], False
        else:
            return False
        concessions.dropped.add(option)
        # A caller's own schema may be what is wrong, and must not cost everyone else the feature.
        if option == "response_format" and request.format and not request.format.strict:
            lasting = False
        if lasting and certain:
            concessions.lasting.add(option)
        elif lasting and option != "tools":
            concessions.guess = option
        return True

    def _lower_cap(
        self, request: Request, body: dict[str, Any], fault: Fault, concessions: Concessions
    ) -> bool:
        """Servers count the cap against their context, or against their tokens a minute."""
        if not (sent := _sent_cap(body)):
            return False
        # Below this, a shorter prompt serves the reader better than a shorter reply.
        least = max(1, request.max_tokens // 2)
        if over := _OVER_LIMIT.search(fault.words):
            self._request_limit = int(over[1])
            lower = sent - (int(over[2]) - int(over[1]))
        elif fault.status == 413:
            lower = request.max_tokens if sent > request.max_tokens else least
        elif self._reasons and _CAP_COUNTED.search(fault.words):
            # Without a cap, such a server uses what is left of its context.
            concessions.dropped |= {"max_tokens", "max_completion_tokens"}
            return True
        else:
            return False
        if not least <= lower < sent:
            return False
        # A server that refuses its own figure gets one more try, not one for every token.
        concessions.cap = least if concessions.cap else lower
        return True

    def learn(self, request: Request, concessions: Concessions) -> None:
        """Called once a request was taken: only then is it known that the concessions helped."""
        refused = self._refused[bool(request.tools)]
        refused |= concessions.lasting
        if concessions.guess:
            refused.add(concessions.guess)
        if request.on_text:
            # One empty stream may be an accident.
            self._empty_streams = self._empty_streams + 1 if "stream" in concessions.dropped else 0
            if self._empty_streams > 1:
                refused.add("stream")

    def make_room(
        self, request: Request, body: dict[str, Any], reply: Completion, concessions: Concessions
    ) -> bool:
        """Note whether the model thinks. True if thought took its cap, and there is now more."""
        little_text = count_tokens(reply.text) < request.max_tokens // 2
        starved = reply.ending == "cap" and little_text and not reply.tool_calls
        if starved or reply.thought_chars > 20 or reply.tokens.thought:
            self._reasons = True
        sent = _sent_cap(body)
        return starved and sent is not None and sent < self.cap(request, concessions)


def _sent_cap(body: dict[str, Any]) -> int | None:
    return body.get("max_tokens") or body.get("max_completion_tokens")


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

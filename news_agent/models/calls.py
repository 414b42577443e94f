"""What is asked of a model, and what comes back."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from news_agent.text.words import count_tokens

Message = dict[str, Any]
JsonSchema = dict[str, Any]
OnText = Callable[[str | None], None]
"""Takes each piece of a stream. None takes back those so far."""
Ending = Literal["whole", "cap", "filtered", "broken"]


@dataclass(frozen=True)
class Format:
    name: str
    schema: JsonSchema
    strict: bool


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    """For the reply itself; room for reasoning is added to it."""
    max_thought: int | None = None
    """Set when the allowance leaves less room for reasoning than is usual."""
    urgent: bool = False
    format: Format | None = None
    show_schema: bool = False
    """Put the schema in the prompt too."""
    tools: Sequence[dict[str, Any]] = ()
    on_text: OnText | None = None
    """Set to stream the reply."""

    @cached_property
    def prompt_tokens(self) -> int:
        """An estimate."""
        texts = [str(message.get("content") or "") for message in self.messages]
        return sum(count_tokens(text) + 4 for text in [*texts, *map(json.dumps, self.tools)])


@dataclass
class Tokens:
    """The server's counts, which are zero where it gives none."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    """Part of `input`, as is `cache_write`."""
    cache_write: int = 0
    thought: int = 0
    """Part of `output`."""


@dataclass
class Completion:
    """A model's reply, filled as it arrives, so that a call that is cut short can be counted."""

    pieces: list[str] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)
    ending: Ending = "whole"
    thought_chars: int = 0
    tokens: Tokens = field(default_factory=Tokens)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @property
    def cut_off(self) -> bool:
        return self.ending != "whole"

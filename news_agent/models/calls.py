"""What is asked of a model, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

Message = dict[str, Any]
JsonSchema = dict[str, Any]
OnText = Callable[[str | None], None]
"""Takes each piece of a stream. None takes back those so far: they were the model's thoughts."""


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
    urgent: bool = False
    format: Format | None = None
    show_schema: bool = False
    """Put the schema in the prompt too."""
    tools: Sequence[dict[str, Any]] = ()
    on_text: OnText | None = None
    """Set to stream the reply."""


@dataclass
class Reply:
    """Filled as the reply arrives, so that a call that is cut short can still be counted."""

    pieces: list[str] = field(default_factory=list)
    tool_calls: list[ToolCall] = field(default_factory=list)
    cut_off: bool = False
    thought_chars: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def count(self, usage: object) -> None:
        if isinstance(usage, dict):
            read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
            # Servers that do not count send zeros.
            if isinstance(read, int) and isinstance(written, int) and read > 0 and written >= 0:
                self.input_tokens, self.output_tokens = read, written

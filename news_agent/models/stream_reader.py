"""Turn the bytes of a streamed completion into text, with little work for each chunk."""

import json
from typing import Any

import pydantic_core

from news_agent.models.calls import OnText, Reply
from news_agent.models.faults import Fault
from news_agent.models.thoughts import ThoughtFilter

_MAX_LINE_BYTES = 4_000_000
# No tokenizer averages this much, so only a server that ignores the cap gets here.
_MAX_CHARS_PER_TOKEN = 16


class StreamReader:
    def __init__(self, reply: Reply, on_text: OnText, max_tokens: int) -> None:
        self._reply = reply
        self._on_text = on_text
        self._chars_left = max_tokens * _MAX_CHARS_PER_TOKEN
        self._thoughts = ThoughtFilter()
        self._line = bytearray()
        self._other = bytearray()
        self._streamed = False
        self._signed_off = False
        self.ended = False
        """The server has said that the text is complete."""

    @property
    def done(self) -> bool:
        """Nothing more is wanted, even if the server keeps the stream open."""
        return self._signed_off or self._overran

    @property
    def _overran(self) -> bool:
        return self._chars_left < 0

    @property
    def under_way(self) -> bool:
        """Between the first text, which must not wait, and the end."""
        return bool(self._reply.pieces or self._reply.thought_chars) and not self.ended

    def feed(self, data: bytes) -> bool:
        """Whether the model wrote anything. Keep-alives do not count."""
        before = self._chars_left
        self._line += data
        if b"\n" in data:
            *lines, self._line = self._line.split(b"\n")
            for line in lines:
                self._read_line(line)
        if len(self._line) + len(self._other) > _MAX_LINE_BYTES:
            raise Fault(None, "The reply is not a stream of chunks.")
        return self._chars_left < before

    def finish(self) -> None:
        if not self._overran:
            self._read_line(self._line)
        if not self._streamed and self._other.strip():
            self._read_whole_body()
        self._give(self._thoughts.finish())
        if self._overran:
            self._reply.cut_off = True
        elif not self.ended:
            raise Fault(None, "The stream ended early.")

    def _read_whole_body(self) -> None:
        """Some servers and proxies answer in one piece, whatever was asked."""
        if not self._other.lstrip().startswith(b"{"):
            raise Fault(200, "The reply is not JSON.")
        self._read_event(self._other)
        self.ended = True

    def _read_line(self, line: bytearray) -> None:
        if line.startswith(b"data:"):
            self._streamed = True
            if (payload := line[5:].strip()) == b"[DONE]":
                self.ended = self._signed_off = True
            elif payload:
                self._read_event(payload)
        elif line.startswith(b"error:"):
            raise Fault(None, line[6:].decode(errors="replace"))
        elif not self._streamed and not line.startswith(b":"):
            self._other += line

    def _read_event(self, payload: bytearray) -> None:
        try:
            event = _parse(payload)
            if event.get("error"):
                raise Fault(None, event)
            self._reply.count(event.get("usage"))
            if choices := event.get("choices"):
                self._read_choice(choices[0])
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            # Skipping it could drop a word such as "not" from the middle of a sentence.
            raise Fault(None, "A chunk of the stream is malformed.") from None

    def _read_choice(self, choice: dict[str, Any]) -> None:
        delta = choice.get("delta") or choice.get("message") or {}
        thought = len(delta.get("reasoning") or delta.get("reasoning_content") or "")
        content = delta.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        self._chars_left -= len(content) + thought
        before, took_back = self._thoughts.thought_chars, self._thoughts.took_back
        text = self._thoughts.feed(content)
        if self._thoughts.took_back and not took_back and self._reply.pieces:
            self._reply.pieces.clear()
            self._on_text(None)
        self._give(text)
        self._reply.thought_chars += thought + self._thoughts.thought_chars - before
        if reason := choice.get("finish_reason"):
            self.ended = True
            self._reply.cut_off = reason in ("length", "content_filter", "error", "abort")

    def _give(self, text: str) -> None:
        if text:
            self._reply.pieces.append(text)
            self._on_text(text)


def _parse(payload: bytearray) -> Any:
    try:
        return pydantic_core.from_json(payload)
    except ValueError:
        # Slower, but takes half a surrogate pair, raw control characters and broken UTF-8.
        return json.loads(payload.decode(errors="replace"), strict=False)

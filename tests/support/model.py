"""A scripted OpenAI-compatible server on a real socket, for tests and benchmarks."""

import argparse
import asyncio
import contextlib
import html
import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from functools import cached_property

from tests.support.replies import cited_sentences, nothing_to_add

_SOURCE = re.compile(r'<source id="(\d+)"[^>]*>(.*?)</source>', re.DOTALL)
_QUESTION = re.compile(r"<question>(.*?)</question>|^Question: *([^\n]+)", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(r"\s*\S{1,6}|\s+")
_PROMPTED_SCHEMA = re.compile(r"JSON Schema, named (\w+):\n(.+)")
_DECISION_TOKENS, _NOTE_TOKENS = 80, 200


@dataclass(frozen=True)
class Speed:
    first_token_seconds: float = 0
    seconds_per_token: float = 0


@dataclass(frozen=True)
class Timing:
    main: Speed = Speed()
    small: Speed = Speed()


ZERO = Timing()
STANDARD = Timing(main=Speed(1.0, 1 / 100), small=Speed(0.5, 1 / 200))


class Gate:
    """Holds a reply until it is released, from any thread."""

    def __init__(self):
        self.reached = threading.Event()
        self._released = threading.Event()

    def release(self):
        self._released.set()

    async def wait_reached(self, seconds=30):
        assert await asyncio.to_thread(self.reached.wait, seconds), "No request reached the gate."

    async def hold(self):
        self.reached.set()
        while not self._released.is_set():  # noqa: ASYNC110 - it is set from another thread
            await asyncio.sleep(0.01)


@dataclass
class Reply:
    value: object = None
    """Text, or a dict to lay over the empty instance of the schema. None is the default reply."""
    chunks: list | None = None
    """Exactly these pieces: text, a whole delta (dict), raw bytes of the stream, or a Gate."""
    calls: list = field(default_factory=list)
    finish: str | None = "stop"
    broken: bool = False
    usage: bool = True
    gate: Gate | None = None
    status: int = 200
    error: dict | None = None
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None
    """The whole body, in place of a completion."""


@dataclass
class Request:
    body: dict
    headers: dict
    closed: bool = False
    """The client left before the reply ended."""

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @cached_property
    def prompt(self):
        return "\n\n".join(str(message.get("content") or "") for message in self.messages)

    @cached_property
    def format(self):
        """The name and schema asked for, by `response_format` or in the prompt."""
        if asked := self.body.get("response_format", {}).get("json_schema"):
            return asked
        if not self.body.get("stream") and (found := _PROMPTED_SCHEMA.search(self.prompt)):
            return {"name": found[1], "schema": json.loads(found[2])}
        return None

    @property
    def name(self):
        if self.body.get("stream"):
            return "writer"
        if self.format:
            return self.format["name"]
        return "tools" if self.body.get("tools") else "text"

    @property
    def question(self):
        last = next((m["content"] for m in reversed(self.messages) if m["role"] == "user"), "")
        marked = _QUESTION.findall(last)
        return ("".join(marked[-1]) if marked else last).strip()

    @property
    def sources(self):
        return {int(n): html.unescape(text).strip() for n, text in _SOURCE.findall(self.prompt)}


class ScriptedModel:
    def __init__(self, timing=ZERO, *, full_length=False, answer_tokens=400, port=0, log=True):
        self.timing = timing
        self.requests = []
        self._full_length = full_length
        self._answer_tokens = answer_tokens
        self._port = port
        self._log = log
        self._scripts = {}
        self._gates = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}/v1"

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url}

    def script(self, name, replies):
        self._scripts[name] = list(replies) if isinstance(replies, list) else [replies]

    def calls(self, name):
        return [request for request in self.requests if request.name == name]

    def reset(self):
        self._scripts.clear()
        self.requests.clear()
        while self._gates:
            self._gates.pop().release()

    def __enter__(self):
        listening = threading.Event()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self.serve(listening)), daemon=True
        )
        self._thread.start()
        assert listening.wait(30), "The scripted model did not start."
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(30)

    async def serve(self, listening):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, "127.0.0.1", self._port, backlog=4096)
        self._port = server.sockets[0].getsockname()[1]
        listening.set()
        await self._stop.wait()
        server.close()

    async def _converse(self, reader, writer):
        """Reads on while it answers, which is how it sees a client leave."""
        answering = None
        ended = (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*ended):
            try:
                while True:
                    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")
                    headers = {k.lower(): v for k, _, v in (x.partition(": ") for x in lines) if k}
                    body = await reader.readexactly(int(headers.get("content-length", 0)))
                    path = first.split()[1]
                    if path == "/v1/chat/completions":
                        request = Request(json.loads(body), headers)
                        answering = asyncio.create_task(self._answer(request, writer))
                    elif path == "/v1/models":
                        models = [{"id": name} for name in ("gpt-6.2-sol", "gpt-6-luna")]
                        _send(writer, 200, {"object": "list", "data": models})
                    else:
                        _send(writer, 404, b"404 page not found")
            finally:
                if answering:
                    answering.cancel()
        # Collects the error of a write to a client that had left, which asyncio would print.
        with contextlib.suppress(*ended):
            await writer.wait_closed()

    async def _answer(self, request, writer):
        started = self._loop.time()
        if self._log:
            self.requests.append(request)
        try:
            reply = self._reply_to(request)
            if reply.gate:
                await self._hold(reply.gate)
            if reply.raw is not None:
                _send(writer, reply.status, reply.raw, reply.headers)
            elif reply.status != 200:
                error = {"message": "A scripted failure.", **(reply.error or {})}
                _send(writer, reply.status, {"error": error}, reply.headers)
            elif request.name == "writer":
                await self._stream(request, reply, writer, started)
            else:
                await self._complete(request, reply, writer, started)
        except asyncio.CancelledError:
            request.closed = True
        except Exception as error:
            _send(writer, 500, {"error": {"message": f"The script raised {error!r}."}})
            raise

    def _reply_to(self, request):
        replies = self._scripts.get(request.name) or self._scripts.get("*") or [None]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    async def _hold(self, gate):
        self._gates.append(gate)
        await gate.hold()

    def _text(self, request, value):
        if isinstance(value, str):
            return value
        if request.format:
            base = nothing_to_add(request.format["schema"])
            if request.name == "FetchDecision":
                endings = ("", " latest", " reaction") if self._full_length else ("",)
                base |= {"fetch": True, "queries": [request.question + end for end in endings]}
            return json.dumps(base | (value or {}) if isinstance(base, dict) else value or base)
        if request.name == "tools":
            return ""
        sentences = cited_sentences(request.sources) or ["Hello, ask me about the news."]
        if not self._full_length:
            return " ".join(sentences[: min(3, len(request.sources) or 1)])
        text, endless = "", itertools.cycle(sentences)
        while len(text) < 4 * self._answer_tokens:
            text += next(endless) + " "
        return text.rstrip()

    def _pieces(self, request, reply):
        if reply.chunks is not None:
            return reply.chunks
        text = self._text(request, reply.value)
        if self._full_length and reply.value is None and request.name == "writer":
            cuts = [len(text) * n // self._answer_tokens for n in range(self._answer_tokens + 1)]
            return [text[start:end] for start, end in itertools.pairwise(cuts)]
        return _TOKEN.findall(text)

    async def _pace(self, request, started, tokens):
        small = "luna" in request.model or "small" in request.model
        speed = self.timing.small if small else self.timing.main
        due = started + speed.first_token_seconds + tokens * speed.seconds_per_token
        if (wait := due - self._loop.time()) > 0:
            await asyncio.sleep(wait)

    async def _complete(self, request, reply, writer, started):
        pieces = self._pieces(request, reply)
        tokens = len(pieces)
        if self._full_length:
            tokens = (
                _DECISION_TOKENS if request.name in ("FetchDecision", "tools") else _NOTE_TOKENS
            )
        await self._pace(request, started, tokens)
        if reply.broken:
            writer.close()
            return
        message = {"role": "assistant", "content": "".join(pieces)}
        if reply.calls:
            message["tool_calls"] = [_tool_call(n, *call) for n, call in enumerate(reply.calls)]
        finish = "tool_calls" if reply.calls else reply.finish
        choice = {"index": 0, "message": message, "finish_reason": finish}
        usage = _usage(request, tokens) if reply.usage else None
        _send(writer, 200, _envelope(request, "chat.completion", [choice], usage=usage))

    async def _stream(self, request, reply, writer, started):
        def event(data):
            write(b"data: %b\n\n" % _compact(data))

        def write(data):
            if not writer.is_closing():
                writer.write(b"%x\r\n%b\r\n" % (len(data), data))

        def delta(content, finish=None):
            choice = {"index": 0, "delta": content, "finish_reason": finish}
            event(_envelope(request, "chat.completion.chunk", [choice]))

        # Encoded once, so that a hundred streams leave the processor to the service.
        blank = {"index": 0, "delta": {"content": "?"}, "finish_reason": None}
        text_event = _compact(_envelope(request, "chat.completion.chunk", [blank]))
        opening, _, closing = text_event.rpartition(b'"?"')

        writer.write(
            b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n"
            b"transfer-encoding: chunked\r\n\r\n"
        )
        delta({"role": "assistant", "content": ""})
        pieces = self._pieces(request, reply)
        for number, piece in enumerate(pieces):
            await self._pace(request, started, number)
            if isinstance(piece, Gate):
                await self._hold(piece)
            elif isinstance(piece, bytes):
                write(piece)
            elif isinstance(piece, str):
                write(b"data: %b%b%b\n\n" % (opening, json.dumps(piece).encode(), closing))
            else:
                delta(piece)
        if reply.broken:
            writer.close()
            return
        await self._pace(request, started, len(pieces))
        delta({}, reply.finish)
        if reply.usage and request.body.get("stream_options", {}).get("include_usage"):
            usage = _usage(request, len(pieces))
            event(_envelope(request, "chat.completion.chunk", [], usage=usage))
        write(b"data: [DONE]\n\n")
        write(b"")


def _compact(data):
    return json.dumps(data, separators=(",", ":")).encode()


def _tool_call(number, name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": name, "arguments": text}
    return {"id": f"call_{number}", "type": "function", "function": function}


def _usage(request, written):
    read = len(request.prompt) // 4
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _envelope(request, kind, choices, **more):
    head = {"id": "chatcmpl-scripted", "object": kind, "created": 0, "model": request.model}
    return head | {"choices": choices} | more


def _send(writer, status, body, headers=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    fields = {"content-type": "application/json", "content-length": len(data), **(headers or {})}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    writer.write(f"HTTP/1.1 {status} Scripted\r\n{head}\r\n".encode() + data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--timing", choices=["standard", "zero"], default="zero")
    parser.add_argument("--answer-tokens", type=int, default=400)
    args = parser.parse_args()
    timing = STANDARD if args.timing == "standard" else ZERO
    model = ScriptedModel(
        timing, full_length=True, answer_tokens=args.answer_tokens, port=args.port, log=False
    )
    asyncio.run(model.serve(threading.Event()))


if __name__ == "__main__":
    main()

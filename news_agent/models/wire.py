"""One attempt at a call, through LangChain's chat-model interface."""

import json
import ssl
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, cast

import httpx2
import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig

from news_agent.models.calls import Completion, Ending, OnText, ToolCall
from news_agent.models.faults import Fault
from news_agent.models.json_replies import parse_json
from news_agent.models.providers import PROVIDERS, open_chat
from news_agent.models.servers import ModelServer
from news_agent.models.thoughts import ThoughtFilter, without_thoughts
from news_common.text import storable

# With its caller's callbacks, every call would show in the message stream of a hosting graph.
_UNOBSERVED: RunnableConfig = {"callbacks": []}
# No tokenizer averages this much, so only a server that ignores the cap gets here.
_MAX_CHARS_PER_TOKEN = 16
_ENDINGS: dict[str, Ending] = {
    "length": "cap",
    "context_exceeded": "cap",
    "content_filter": "filtered",
    "refusal": "filtered",
    "error": "broken",
    "abort": "broken",
}


class Wire:
    """Takes requests in Chat Completions' terms, and raises `Fault` for every failure."""

    def __init__(self, server: ModelServer, http: httpx2.AsyncClient) -> None:
        self._chat = open_chat(server, http)
        self._translate = PROVIDERS[server.provider].translate

    @property
    def takes_temperature(self) -> bool:
        """False where LangChain knows that the model's sampling is fixed."""
        return (self._chat.profile or {}).get("temperature", True)

    async def complete(self, body: dict[str, Any], reply: Completion) -> None:
        messages, arguments = self._split(body)
        with _as_faults():
            tools = arguments.pop("tools", None)
            chat = self._chat.bind_tools(tools) if tools else self._chat
            try:
                message = await chat.ainvoke(messages, _UNOBSERVED, **arguments)
            except openai.LengthFinishReasonError as error:
                message = _cut_message(error)
        text, reply.thought_chars = without_thoughts(message.text)
        reply.pieces += [text] if text else []
        reply.ending = _ending(message) or "whole"
        reply.tool_calls = _tool_calls(message, repair=not reply.cut_off)
        _count(message, reply)

    async def stream(
        self,
        body: dict[str, Any],
        reply: Completion,
        *,
        cap: int,
        on_text: OnText,
        on_progress: Callable[[], None],
    ) -> None:
        messages, arguments = self._split(body)
        thoughts, chars_left = ThoughtFilter(), cap * _MAX_CHARS_PER_TOKEN
        reply.ending, begun = "broken", False

        def give(text: str) -> None:
            if text:
                reply.pieces.append(text)
                on_text(text)

        chunks = self._chat.astream(messages, _UNOBSERVED, **arguments)
        with _as_faults():
            async with aclosing(cast(AsyncGenerator[BaseMessage], chunks)):
                async for chunk in chunks:
                    content, ending = chunk.text, _ending(chunk)
                    closing = _count(chunk, reply) or reply.ending != "broken"
                    # Thoughts that come in a field of their own reach us as empty chunks.
                    hidden = 4 if begun and not (content or ending or closing) else 0
                    begun = True
                    before, took_back = thoughts.thought_chars, thoughts.took_back
                    text = thoughts.feed(content)
                    reply.thought_chars += hidden + thoughts.thought_chars - before
                    if thoughts.took_back and not took_back and reply.pieces:
                        reply.pieces.clear()
                        on_text(None)
                    give(text)
                    reply.ending = ending or reply.ending
                    if content or hidden:
                        on_progress()
                    if (chars_left := chars_left - len(content) - hidden) < 0:
                        reply.ending = "cap"
                        break
        give(thoughts.finish())
        if reply.ending == "broken":
            raise Fault(None, "The stream ended early.")

    def _split(self, body: dict[str, Any]) -> tuple[LanguageModelInput, dict[str, Any]]:
        options = {name: body[name] for name in body.keys() - {"messages", "stream"}}
        return body["messages"], self._translate(options)


def _ending(message: BaseMessage) -> Ending | None:
    facts = message.response_metadata
    if (facts.get("prompt_feedback") or {}).get("block_reason"):
        return "filtered"
    if reason := facts.get("finish_reason"):
        return _ENDINGS.get(facts.get("normalized_finish_reason", "")) or _ENDINGS.get(
            reason, "whole"
        )
    return None


def _count(message: BaseMessage, reply: Completion) -> bool:
    """Add the message's token counts to the reply's. False if it has none."""
    usage = getattr(message, "usage_metadata", None)
    if not usage:
        return False
    tokens = reply.tokens
    # Some servers repeat the running total in every chunk, prompt included.
    if usage["input_tokens"] and usage["input_tokens"] == tokens.input:
        tokens.input = tokens.output = tokens.cache_read = tokens.cache_write = tokens.thought = 0
    tokens.input += usage["input_tokens"]
    tokens.output += usage["output_tokens"]
    tokens.thought += usage.get("output_token_details", {}).get("reasoning") or 0
    for name, count in usage.get("input_token_details", {}).items():
        if name.endswith("cache_read"):
            tokens.cache_read += count or 0
        elif name.endswith("cache_creation") or name.startswith("ephemeral_"):
            tokens.cache_write += count or 0
    return True


def _cut_message(error: openai.LengthFinishReasonError) -> AIMessage:
    """Recover a structured reply that reached its cap, which the SDK raises."""
    completion = error.completion
    message = AIMessage(
        completion.choices[0].message.content or "", response_metadata={"finish_reason": "length"}
    )
    if usage := completion.usage:
        message.usage_metadata = {
            "input_tokens": usage.prompt_tokens or 0,
            "output_tokens": usage.completion_tokens or 0,
            "total_tokens": usage.total_tokens or 0,
        }
    return message


def _tool_calls(message: AIMessage, *, repair: bool) -> list[ToolCall]:
    written = [(call["id"], call["name"], json.dumps(call["args"])) for call in message.tool_calls]
    if repair:
        written += [(c["id"], c["name"] or "", c["args"] or "") for c in message.invalid_tool_calls]
    calls = []
    for number, (call_id, name, text) in enumerate(written):
        try:
            arguments = parse_json({"type": "object"}, text)
        except ValueError:
            continue
        calls.append(ToolCall(storable(call_id or f"call_{number}"), name, arguments))
    return calls


@contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    # A malformed reply makes the libraries raise nearly anything.
    except Exception as error:
        # Their exceptions hold the request, and so the key: none is kept as a cause.
        raise _fault(error) from None


def _fault(error: BaseException) -> Fault:
    """Read the error, and those behind it: LangChain wraps the SDKs', which wrap the socket's."""
    chain = [error]
    while len(chain) < 10 and (cause := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(cause)
    for link in chain:
        # aiohttp's wrappers inherit from the ssl module's errors, but lack their attributes.
        if isinstance(link, ssl.SSLError) and (why := getattr(link, "verify_message", None)):
            return Fault(None, why, kind="tls")
        if isinstance(link, ssl.SSLError) and "VERSION" in str(getattr(link, "reason", "")):
            return Fault(None, "it does not speak TLS there", kind="tls")
        if isinstance(link, httpx2.ProxyError):
            return Fault(None, str(link), kind="proxy")
        if isinstance(link, openai.ContentFilterFinishReasonError):
            return Fault(None, "", kind="filtered")
        # Google's SDK calls the body `details`.
        if (body := getattr(link, "body", None) or getattr(link, "details", None)) or hasattr(
            link, "status_code"
        ):
            response = getattr(link, "response", None)
            status = getattr(response, "status_code", 200)
            # An error inside a stream comes with the stream's own status.
            return Fault(None if status == 200 else status, body, getattr(response, "headers", {}))
    if isinstance(response := getattr(error, "response", None), httpx2.Response):
        return _fault_in_success(response)
    detail = error.args[0] if error.args else None
    if isinstance(detail, dict):
        return Fault(None, detail)
    if "Unexpected response type" in str(detail):
        return Fault(200, "The reply is not JSON.")
    if "No generation chunks" in str(detail):
        return Fault(None, "The reply is not a stream.", kind="no_stream")
    return Fault(None, f"{type(error).__name__}: {error}")


def _fault_in_success(response: httpx2.Response) -> Fault:
    """Read a reply with status 200 that is no completion."""
    if "json" not in response.headers.get("content-type", ""):
        return Fault(200, "The reply is not JSON.")
    try:
        return Fault(None, response.json()["error"])
    except (ValueError, LookupError, TypeError):
        return Fault(None, "The reply is not a chat completion.")

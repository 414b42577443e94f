"""One attempt at Chat Completions. Only this module imports the model libraries."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import openai
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from news_agent.models.calls import Reply, ToolCall
from news_agent.models.faults import Fault
from news_agent.models.json_replies import parse_json
from news_agent.models.stream_reader import StreamReader
from news_agent.models.thoughts import without_thoughts
from news_agent.transport import Transport, rest
from news_common.text import storable

_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 0.025, 0.1


class Wire:
    def __init__(self, base_url: str, api_key: SecretStr | None) -> None:
        self._http = httpx.AsyncClient(
            transport=Transport(base_url), timeout=None, follow_redirects=True
        )
        self._key = api_key or SecretStr("no-key")
        self._chat = ChatOpenAI(
            base_url=base_url,
            api_key=self._key,
            http_async_client=self._http,
            # The caller has the deadline and the retries.
            timeout=None,
            max_retries=0,
            use_responses_api=False,
            disable_streaming=True,
            stream_usage=False,
        )

    def hide_key(self, text: str) -> str:
        return text.replace(self._key.get_secret_value(), "[key]")

    async def close(self) -> None:
        await self._http.aclose()

    async def complete(self, body: dict[str, Any], reply: Reply) -> None:
        # As `extra_body`, options go as they are: the cap is not renamed, and a reply that
        # reached it is returned instead of raised.
        options = {name: body[name] for name in body.keys() - {"model", "messages"}}
        with _as_faults():
            try:
                message = await self._chat.ainvoke(
                    body["messages"], model=body["model"], extra_body=options
                )
            except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
                raise _malformed(error) from None
        text, reply.thought_chars = without_thoughts(message.text)
        reply.pieces.append(text)
        reply.tool_calls = _tool_calls(message)
        reply.cut_off = message.response_metadata.get("finish_reason") == "length"
        reply.count(message.response_metadata.get("token_usage"))

    async def stream(
        self, body: dict[str, Any], reader: StreamReader, on_progress: Callable[[], None]
    ) -> None:
        """Reads the SDK's raw response: its objects for each chunk cost more than all the rest."""
        pause = _FIRST_REST_SECONDS
        create = self._chat.root_async_client.chat.completions.with_streaming_response.create
        with _as_faults():
            async with create(
                model=body["model"], messages=[], stream=True, extra_body=body
            ) as response:
                async for data in response.http_response.aiter_bytes():
                    if reader.feed(data):
                        on_progress()
                    if reader.done:
                        break
                    if reader.under_way:
                        # All streams wake on the same beat, which is kinder to the CPU's caches.
                        await rest(response.http_response, pause - time.monotonic() % pause)
                        pause = min(pause * 2, _LONGEST_REST_SECONDS)
        reader.finish()


@contextmanager
def _as_faults() -> Iterator[None]:
    # The libraries' exceptions hold the request, and so the key: none is kept as a cause.
    try:
        yield
    except openai.APIStatusError as error:
        raise Fault(error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx.HTTPError, OSError):
        raise Fault(None, "The connection failed.") from None
    except openai.APIError as error:
        raise Fault(None, error.body) from None


def _malformed(error: Exception) -> Fault:
    detail = error.args[0] if error.args else None
    if isinstance(detail, dict):
        return Fault(None, detail)
    if "Unexpected response type" in str(detail):
        return Fault(200, "The reply is not JSON.")
    return Fault(None, "The reply is not a chat completion.")


def _tool_calls(message: AIMessage) -> list[ToolCall]:
    written = [(call["id"], call["name"], json.dumps(call["args"])) for call in message.tool_calls]
    written += [
        (call["id"], call["name"] or "", call["args"] or "") for call in message.invalid_tool_calls
    ]
    calls = []
    for number, (call_id, name, text) in enumerate(written):
        try:
            arguments = parse_json({"type": "object"}, text)
        except ValueError:
            continue
        calls.append(ToolCall(storable(call_id or f"call_{number}"), name, arguments))
    return calls

"""Open an MCP session, and say in plain words why one ended."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, cast
from urllib.parse import urlsplit

import httpx
from langchain_mcp_adapters.sessions import Connection, create_session
from mcp import ClientSession, McpError

from news_agent.tools.servers import Server
from news_agent.transport import Transport

PROCESS_ENDED = "its process ended; see its output in the log"


def open_session(
    server: Server, seconds: float, on_cut: Callable[[], None]
) -> AbstractAsyncContextManager[ClientSession]:
    """`on_cut` is called when a reply breaks off, which the MCP library would wait on for ever."""
    if not (url := server.url):
        child = server.model_dump(include={"command", "args", "env", "cwd"})
        stdio = {"transport": "stdio", "encoding_error_handler": "replace", **child}
        return create_session(cast(Connection, stdio))
    old_style = server.transport == "sse" or (
        not server.transport and urlsplit(url).path.endswith("/sse")
    )

    async def watch(response: httpx.Response) -> None:
        if response.request.method == "POST" and response.status_code == 200:
            events = response.headers.get("content-type", "").startswith("text/event-stream")
            response.stream = _Watched(response.stream, on_cut, events=events)

    def client(headers: dict[str, str] | None = None, **_: Any) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            headers=headers,
            # Longer than a call's deadline: it only frees the sockets of calls given up on.
            timeout=None if old_style else seconds * 2,
            transport=Transport(url),
            event_hooks={"response": [watch]},
        )

    http = {
        "transport": "sse" if old_style else "streamable_http",
        "url": url,
        "headers": server.headers,
        "httpx_client_factory": client,
    }
    return create_session(cast(Connection, http))


class _Watched(httpx.AsyncByteStream):
    def __init__(self, stream: Any, on_cut: Callable[[], None], *, events: bool) -> None:
        self._stream: httpx.AsyncByteStream = stream
        self._on_cut = on_cut
        self._events = events

    async def __aiter__(self) -> AsyncIterator[bytes]:
        resumable = False
        try:
            async for data in self._stream:
                resumable = resumable or (self._events and b"\nid:" in b"\n" + data)
                yield data
        except httpx.TransportError:
            self._on_cut()
            raise
        # The library stops reading events once it has the result, so this stream had none.
        if self._events and not resumable:
            self._on_cut()

    async def aclose(self) -> None:
        await self._stream.aclose()
        # It refers back to the response, whose whole body would wait for the garbage collector.
        self._stream = httpx.ByteStream(b"")


def describe(error: BaseException, server: Server) -> str:
    """Never the exception's own text, which may hold an address with a key in it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    match error:
        case TimeoutError() | httpx.TimeoutException():
            return "it does not answer"
        case httpx.HTTPStatusError() if error.response.status_code in (401, 403):
            return f"it refused the credentials (HTTP {error.response.status_code})"
        case httpx.HTTPStatusError():
            return f"it answered HTTP {error.response.status_code}"
        case httpx.ConnectError():
            return "it cannot be reached"
        case FileNotFoundError() | PermissionError() | NotADirectoryError():
            return f"its command cannot be run ({error.strerror})"
        case McpError() if server.url:
            return "no MCP server answers at its address, which usually ends in /mcp"
    return "the connection broke" if server.url else PROCESS_ENDED

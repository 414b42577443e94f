"""Open an MCP session, and say in plain words why one ended."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, cast
from urllib.parse import urlsplit

import httpx
from httpx_aiohttp import HttpxAiohttpClient
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.sessions import Connection
from mcp import ClientSession, McpError

from news_agent.tools.servers import Server
from news_common.outgoing import drop_credentials, is_near

PROCESS_ENDED = "its process ended; see its output in the log"
# Below the five seconds after which many servers close an idle connection.
_KEEP_ALIVE_SECONDS = 4
_CONNECT_SECONDS = 10


def open_session(
    name: str, server: Server, seconds: float, on_cut: Callable[[], None]
) -> AbstractAsyncContextManager[ClientSession]:
    """Open a session that the caller initialises and keeps.

    `on_cut` is called when a reply breaks off, which the MCP library would wait on for ever.
    """
    if server.url:
        transport = _over_http(server.url, server, seconds, on_cut)
    else:
        child = server.model_dump(include={"command", "args", "env", "cwd"})
        transport = {"transport": "stdio", "encoding_error_handler": "replace", **child}
    client = MultiServerMCPClient({name: cast(Connection, transport)})
    return client.session(name, auto_initialize=False)


def _over_http(
    url: str, server: Server, seconds: float, on_cut: Callable[[], None]
) -> dict[str, Any]:
    old_style = server.transport == "sse" or (
        not server.transport and urlsplit(url).path.endswith("/sse")
    )
    host = urlsplit(url).netloc.rpartition("@")[2]

    async def watch(response: httpx.Response) -> None:
        if response.request.method == "POST" and response.status_code == 200:
            events = response.headers.get("content-type", "").startswith("text/event-stream")
            response.stream = _Watched(response.stream, on_cut, events=events)

    def client(headers: dict[str, str] | None = None, **_: Any) -> httpx.AsyncClient:
        return HttpxAiohttpClient(
            headers=headers,
            # Longer than a call's deadline: it only frees the sockets of calls given up on.
            timeout=httpx.Timeout(None if old_style else seconds * 2, connect=_CONNECT_SECONDS),
            # Each open call takes a connection, so a limit would let slow calls block quick ones.
            limits=httpx.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
            mounts={f"all://{host}": None} if is_near(host) else None,
            event_hooks={"request": [drop_credentials], "response": [watch]},
        )

    return {
        "transport": "sse" if old_style else "streamable_http",
        "url": url,
        "headers": server.headers,
        "httpx_client_factory": client,
    }


class _Watched(httpx.AsyncByteStream):
    """A reply's body, which reports when it ends with no result."""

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


def describe(error: BaseException, server: Server) -> str:
    """Say why a session failed, without the exception's text, which may hold a key."""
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

"""One kept connection to an MCP server, held by its own task and renewed when it breaks."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

import anyio
import structlog
from mcp import ClientSession, McpError, types

from news_agent.tools.servers import Server
from news_agent.tools.sessions import describe, open_session
from news_common.text import one_line, storable
from news_common.tracing import trace_context

log = structlog.get_logger()

_PING_EVERY_SECONDS = 15
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 60
# A package runner may have to download the server first.
_CHILD_START_SECONDS = 120
_MAX_TOOL_PAGES = 50
_RESTART_SECONDS, _KNOCK_SECONDS = 10, 0.5
_GONE = (anyio.ClosedResourceError, anyio.BrokenResourceError, anyio.EndOfStream)


class CallFailed(Exception):
    """A call got no result. The message ends a sentence that starts with the server's name."""


class _LinkLost(Exception):
    def __init__(self, *, sent: bool) -> None:
        self.sent = sent


@dataclass(frozen=True)
class ServerHealth:
    name: str
    state: Literal["connecting", "up", "down"]
    error: str | None
    tools: list[str]


@dataclass
class _Link:
    session: ClientSession
    tools: dict[str, types.Tool]
    calls: set[asyncio.Task[types.CallToolResult]] = field(default_factory=set)

    def start(
        self, request: types.ClientRequest, seconds: float
    ) -> asyncio.Task[types.CallToolResult]:
        """Send a call in a task that outlives its caller.

        Cancelling a request just as its reply arrives would end the whole session.
        """
        # `call_tool` would refuse a whole result for one field that breaks its schema, and compile
        # that schema each time. We read results field by field.
        call = asyncio.create_task(
            self.session.send_request(request, types.CallToolResult, timedelta(seconds=seconds))
        )
        self.calls.add(call)
        call.add_done_callback(self._forget)
        return call

    def _forget(self, call: asyncio.Task[types.CallToolResult]) -> None:
        self.calls.discard(call)
        if not call.cancelled():
            call.exception()  # Its caller may have left.


class Connection:
    def __init__(self, name: str, server: Server, seconds: float) -> None:
        self.name = name
        self.server = server
        self._seconds = seconds
        self._link: _Link | None = None
        self._error: str | None = None
        self._expected_until = 0.0
        self._attempt: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._attention = asyncio.Event()
        self._closing = False
        self._interruptible: anyio.CancelScope | None = None
        self._holder = asyncio.create_task(self._hold(), name=f"mcp:{name}")

    @property
    def tools(self) -> dict[str, types.Tool]:
        """The allowed tools that the server has; none while it is down."""
        return self._link.tools if self._link else {}

    @property
    def open_calls(self) -> int:
        return len(self._link.calls) if self._link else 0

    def health(self) -> ServerHealth:
        if not self._link:
            return ServerHealth(self.name, "down" if self._error else "connecting", self._error, [])
        missing = ", ".join(name for name in self.server.allowed_tools if name not in self.tools)
        error = f"it has no tool named {missing}" if missing else None
        return ServerHealth(self.name, "up", error, list(self.tools))

    async def aclose(self) -> None:
        # Cancelling the task instead would skip the orderly end of a child process.
        self._closing = True
        self._attention.set()
        if self._interruptible:
            self._interruptible.cancel()
        _, stuck = await asyncio.wait([self._holder], timeout=6 if self.server.command else 1)
        for holder in stuck:
            holder.cancel()
            await asyncio.wait([holder])

    async def settle(self, seconds: float) -> None:
        """Unless connected, have an attempt made now and wait for its outcome."""
        if not self._link and not self._closing:
            self._attention.set()
            await asyncio.wait([self._attempt], timeout=seconds)

    async def call(
        self,
        name: str,
        arguments_for: Callable[[types.Tool], dict[str, Any]],
        *,
        repeatable: bool,
        meta: Mapping[str, str] | None = None,
    ) -> types.CallToolResult:
        """Call a tool, and once more if the connection broke and a second call does no harm."""
        deadline = asyncio.get_running_loop().time() + self._seconds
        sent_meta = {**trace_context(), **(meta or {})}
        for _ in range(2):
            await self._reach(deadline)
            if not (link := self._link):
                raise CallFailed(f"is unavailable: {self._error or 'it does not answer'}")
            if not (tool := link.tools.get(name)):
                raise CallFailed(f"has no tool named {name}")
            try:
                params = types.CallToolRequestParams.model_validate(
                    {"name": name, "arguments": arguments_for(tool), "_meta": sent_meta or None}
                )
                return await self._send(link, params, deadline)
            except _LinkLost as lost:
                self._drop(link)
                if lost.sent and not (repeatable or _says_repeatable(tool)):
                    break
        raise CallFailed("lost its connection during the call")

    async def _reach(self, deadline: float) -> None:
        """Connect if need be. Wait for an HTTP server that has just gone: it may be restarting."""
        now = asyncio.get_running_loop().time
        await self.settle(deadline - now())
        while not self._link and now() + _KNOCK_SECONDS < min(deadline, self._expected_until):
            await asyncio.sleep(_KNOCK_SECONDS)
            await self.settle(deadline - now())

    async def _send(
        self, link: _Link, params: types.CallToolRequestParams, deadline: float
    ) -> types.CallToolResult:
        request = types.ClientRequest(types.CallToolRequest(params=params))
        call = link.start(request, 2 * self._seconds)
        await asyncio.wait([call], timeout=deadline - asyncio.get_running_loop().time())
        if call.cancelled():
            raise _LinkLost(sent=True)
        if not call.done():
            # Whether it is this tool or the whole server that hangs, a ping will tell.
            self._attention.set()
            raise CallFailed(
                f"gave no answer within {self._seconds:g} s (NEWS_AGENT_TOOL_TIMEOUT_SECONDS)"
            )
        try:
            return call.result()
        except _GONE as error:
            raise _LinkLost(sent=isinstance(error, anyio.EndOfStream)) from None
        except McpError as error:
            if _ends_session(error):
                raise _LinkLost(sent=error.error.code == types.CONNECTION_CLOSED) from None
            raise CallFailed(f"refused the call: {one_line(storable(str(error)), 300)}") from None
        except ValueError:
            raise CallFailed("gave a reply that is not a tool's result") from None

    def _drop(self, link: _Link | None) -> None:
        """Ends the link, and the calls on it, which the MCP library may leave hanging."""
        if link and link is self._link:
            self._link = None
            if self.server.url:
                self._expected_until = asyncio.get_running_loop().time() + _RESTART_SECONDS
            for call in link.calls:
                call.cancel()
            if self._interruptible:
                self._interruptible.cancel()

    async def _hold(self) -> None:
        """Keep a session open, in a task of its own: a failure cancels the task that opened it."""
        pause = _FIRST_PAUSE_SECONDS
        while not self._closing:
            attempt = self._attempt
            try:
                await self._connect_and_watch()
                problem = "the connection broke"
            except Exception as error:
                problem = describe(error, self.server)
            if self._closing:
                break
            if problem != self._error:
                log.warning("mcp_server_down", server=self.name, reason=problem)
            self._error = problem
            if attempt.done():
                pause = _FIRST_PAUSE_SECONDS
            else:
                self._end_attempt()
                self._attention.clear()
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            await self._rest(pause)
        self._end_attempt()

    async def _connect_and_watch(self) -> None:
        link: _Link | None = None
        start_seconds = max(self._seconds, _CHILD_START_SECONDS if self.server.command else 0)
        async with asyncio.timeout(start_seconds) as limit:
            async with open_session(
                self.name, self.server, self._seconds, lambda: self._drop(link)
            ) as session:
                try:
                    with anyio.CancelScope() as self._interruptible:
                        if self._closing:
                            return
                        await session.initialize()
                        link = self._link = _Link(session, await self._list_tools(session))
                        limit.reschedule(None)
                        self._error = None
                        self._end_attempt()
                        log.debug("mcp_server_up", server=self.name)
                        await self._watch(session)
                finally:
                    self._interruptible = None
                    self._drop(link)
                    if self.server.url and not limit.expired():
                        # Saying goodbye to a silent server must not delay the next attempt.
                        limit.reschedule(asyncio.get_running_loop().time() + 1)

    async def _list_tools(self, session: ClientSession) -> dict[str, types.Tool]:
        tools: dict[str, types.Tool] = {}
        params = None
        for _ in range(_MAX_TOOL_PAGES):
            page = await session.list_tools(params=params)
            tools |= {tool.name: tool for tool in page.tools}
            if not page.nextCursor:
                break
            params = types.PaginatedRequestParams(cursor=page.nextCursor)
        return {name: tools[name] for name in self.server.allowed_tools if name in tools}

    async def _watch(self, session: ClientSession) -> None:
        self._attention.clear()
        while True:
            await self._rest(_PING_EVERY_SECONDS)
            try:
                async with asyncio.timeout(self._seconds):
                    await session.send_ping()
            except McpError as error:
                # Any other error is an answer, from a server that has no ping.
                if _ends_session(error):
                    return

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._attention.wait()
        self._attention.clear()

    def _end_attempt(self) -> None:
        self._attempt.set_result(None)
        self._attempt = asyncio.get_running_loop().create_future()


def _ends_session(error: McpError) -> bool:
    # The library's own words. Servers use the same codes for ordinary errors.
    return error.error.message in ("Connection closed", "Session terminated")


def _says_repeatable(tool: types.Tool) -> bool:
    hints = tool.annotations
    return bool(hints and (hints.readOnlyHint or hints.idempotentHint))

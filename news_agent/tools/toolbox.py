"""Search, read and the operator's own tools, as the graphs call them."""

import asyncio
import hashlib
import hmac
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from mcp import types

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.retrieval.documents import Document
from news_agent.settings import Settings
from news_agent.telemetry import steps
from news_agent.telemetry.providers import ProviderWatch
from news_agent.tools import results
from news_agent.tools.connection import CallFailed, Connection, ServerHealth
from news_agent.tools.results import SearchResult, ToolError
from news_agent.tools.servers import NEWS_SERVER, news_server, read_servers
from news_agent.tools.sessions import PROCESS_ENDED
from news_agent.tools.spares import SpareSessions
from news_agent.tools.untrusted import line, web_url
from news_common.files import ConfigError
from news_common.settings import environment
from news_common.shares import USER_META_KEY, current_user

_SEARCH, _READ = "get_latest_news", "scrape_website"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_MAX_FUNCTION_NAME, _MAX_DESCRIPTION = 64, 1000
# A server that was down is asked again, but a brief does not wait long for it.
_SECOND_CHANCE_SECONDS = 3


@dataclass(frozen=True)
class ExtraTool:
    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def definition(self) -> dict[str, Any]:
        """As Chat Completions takes it."""
        return {"type": "function", "function": dict(vars(self))}


class Toolbox:
    def __init__(self, news: Connection, extras: Sequence[Connection], seconds: float) -> None:
        self._news = news
        self._sessions = SpareSessions(news, seconds)
        self._extras = extras
        self._servers = [news, *extras]
        self._seconds = seconds
        self.providers = ProviderWatch()
        self._routes = {
            _offered_name(connection.name, tool): (connection, tool)
            for connection in extras
            for tool in connection.server.allowed_tools
        }

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: Settings, env: Mapping[str, str] | None = None
    ) -> AsyncIterator["Toolbox"]:
        """Start connecting to every server, without waiting for any."""
        env = environment() if env is None else env
        own = news_server(settings, env)
        others = read_servers(settings.mcp_servers, env) if settings.mcp_servers else {}
        seconds = settings.tool_timeout_seconds
        news = Connection(NEWS_SERVER, own, seconds)
        extras = [Connection(name, server, seconds) for name, server in others.items()]
        toolbox = cls(news, extras, seconds)
        try:
            # Lets the children be started before the caller's own start-up takes the loop.
            await asyncio.sleep(0)
            yield toolbox
        finally:
            await toolbox.aclose()

    async def aclose(self) -> None:
        await asyncio.gather(self._sessions.aclose(), *(each.aclose() for each in self._servers))

    def health(self) -> list[ServerHealth]:
        return [connection.health() for connection in self._servers]

    async def connected(self) -> list[ServerHealth]:
        """Report every server's health, once each has had its chance to connect."""
        await asyncio.gather(*(each.settle(self._seconds) for each in self._servers))
        return self.health()

    async def require_own_child(self) -> None:
        """Stop the start if our own tools server has ended, as it does on a bad setting."""
        own = self._news
        if own.server.command:
            await own.settle(self._seconds)
            if own.health().error == PROCESS_ENDED:
                raise ConfigError("The tools server did not start. Mend what it reports above.")

    async def search(
        self,
        query: str,
        *,
        start: date | None = None,
        end: date | None = None,
        max_results: int = 8,
        include_domains: Sequence[str] = (),
        exclude_domains: Sequence[str] = (),
        language: str | None = None,
        general: bool = False,
        fresh: bool = False,
    ) -> SearchResult:
        """Search for news. A server may lack the filters, so the caller must enforce them."""
        options = {
            "max_results": max_results,
            "start_date": start and start.isoformat(),
            "end_date": end and end.isoformat(),
            "include_domains": list(include_domains),
            "exclude_domains": list(exclude_domains),
            "language": language,
            "general": general,
            "fresh": fresh,
        }
        with (
            steps.tool_call(NEWS_SERVER, _SEARCH),
            _failing_as(ErrorCode.SEARCH_UNAVAILABLE, NEWS_SERVER),
        ):
            arguments = partial(_declared, query, options)
            result = await self._call_news(_SEARCH, arguments)
            self.providers.note(result.meta)
            return results.search_result(result, _SEARCH, max_results)

    async def read(
        self, url: str, max_chars: int = 20_000, *, fresh: bool = False, public: bool = False
    ) -> Document:
        """Read a page. Only a `public` address, which a search gave, may be cached."""
        options = {"max_chars": max_chars, "fresh": fresh, "no_store": not public}
        with (
            steps.tool_call(NEWS_SERVER, _READ),
            _failing_as(ErrorCode.PAGE_UNREADABLE, NEWS_SERVER),
        ):
            if not (address := web_url(url if _SCHEME.match(url) else f"https://{url}")):
                raise ToolError("Only http and https addresses, with no password, can be read.")
            arguments = partial(_to_read, url, address, options)
            result = await self._call_news(_READ, arguments)
            self.providers.note(result.meta)
            return results.page(result, _READ, address, max_chars)

    async def extra_tools(self) -> list[ExtraTool]:
        """List the operator's tools. A server that is down offers none, and `health` says why."""
        await asyncio.gather(*map(self._settle, self._extras))
        return [
            ExtraTool(
                name,
                line(f"{connection.server.description} {tool.description or ''}", _MAX_DESCRIPTION),
                {"type": "object", "properties": {}} | tool.inputSchema,
            )
            for name, (connection, own_name) in self._routes.items()
            if (tool := connection.tools.get(own_name))
        ]

    async def call(self, name: str, arguments: dict[str, Any]) -> list[Document]:
        if name not in self._routes:
            raise NewsAgentError(ErrorCode.TOOL_FAILED, f"No tool {line(name, 80)} is allowed.")
        connection, own_name = self._routes[name]
        with (
            steps.tool_call(connection.name, own_name),
            _failing_as(ErrorCode.TOOL_FAILED, connection.name),
        ):
            result = await connection.call(own_name, lambda _: arguments, repeatable=False)
            asked = ", ".join(value for value in arguments.values() if isinstance(value, str))
            return results.private_documents(result, name, asked)

    async def _call_news(
        self, tool: str, arguments: Callable[[types.Tool], dict[str, Any]]
    ) -> types.CallToolResult:
        """Call the news server, with a pseudonym by which it can share its quota fairly."""
        meta = {}
        if user := current_user():
            key = self._news.server.headers.get("Authorization", "").encode()
            meta[USER_META_KEY] = hmac.digest(key, user.encode(), "sha256").hex()[:16]
        return await self._sessions.least_busy().call(tool, arguments, repeatable=True, meta=meta)

    async def _settle(self, connection: Connection) -> None:
        was_down = connection.health().state == "down"
        await connection.settle(_SECOND_CHANCE_SECONDS if was_down else self._seconds)


@contextmanager
def _failing_as(code: ErrorCode, server: str) -> Iterator[None]:
    try:
        yield
    except CallFailed as error:
        raise NewsAgentError(code, f"The MCP server {server} {str(error).rstrip('.')}.") from None
    except ToolError as error:
        raise NewsAgentError(code, str(error)) from None


def _to_read(
    written: str, whole: str, options: Mapping[str, Any], tool: types.Tool
) -> dict[str, Any]:
    """Make the arguments of a read. Only our own tool is given an address with no scheme."""
    is_ours = options.keys() <= (tool.inputSchema.get("properties") or {}).keys()
    return _declared(written if is_ours else whole, options, tool)


def _declared(subject: str, options: Mapping[str, Any], tool: types.Tool) -> dict[str, Any]:
    """Put the query or URL in the tool's first argument, and add the options that it has."""
    properties = tool.inputSchema.get("properties") or {}
    required = tool.inputSchema.get("required") or ()
    # Some servers sort their properties, so the first that is required comes before the first.
    name = next(iter([*(name for name in properties if name in required), *properties]), None)
    if name is None:
        raise ToolError(f"The tool {tool.name} takes no argument.")
    wants_list = isinstance(properties[name], dict) and properties[name].get("type") == "array"
    declared = {
        option: value for option, value in options.items() if value and option in properties
    }
    return declared | {name: [subject] if wants_list else subject}


def _offered_name(server: str, tool: str) -> str:
    """Make the name `server__tool`, within what a model server takes as a function's name."""
    name = f"{server}__{tool}"
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if safe == name and len(name) <= _MAX_FUNCTION_NAME:
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return f"{safe[: _MAX_FUNCTION_NAME - 7]}_{digest}"

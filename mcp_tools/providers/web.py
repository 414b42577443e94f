"""What the web search APIs share: pacing, caching and the meaning of their failures."""

import asyncio
import html
import json
import math
import re
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import urlencode

from pydantic import TypeAdapter

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Found, Hit, Provider, Resources
from mcp_tools.query import Query
from news_common.files import ConfigError
from news_common.guard import Reply, deadline
from news_common.pacing import Pacer, Rate
from news_common.text import one_line, storable

_HITS = TypeAdapter(list[Hit])
_MAX_REPLY_BYTES = 5_000_000
_DEFAULT_REST_SECONDS = 10.0
_LONGEST_REST_SECONDS = 3600


@dataclass(frozen=True)
class Call:
    """A GET with `parameters`, or a POST of `body` as JSON."""

    url: str
    parameters: dict[str, object] = field(default_factory=dict)
    body: dict[str, object] | None = None
    headers: dict[str, str] = field(default_factory=dict)


class Throttled(ToolError):
    def __init__(self, message: str, retry_after: object = None) -> None:
        super().__init__("throttled", message)
        given = re.fullmatch(r"\d{1,9}(\.\d+)?", str(retry_after))
        self.seconds = float(given[0]) if given else _DEFAULT_REST_SECONDS


class WebProvider(Provider):
    """Tried in the operator's order until one finds something."""

    rate: ClassVar[Rate]

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._pacer = Pacer(self._rate())

    @abstractmethod
    def call(self, query: Query) -> Call:
        """The request for `query`, within what the provider accepts."""

    @abstractmethod
    def hits(self, reply: Reply) -> list[Hit]:
        """The results in a reply of any status. Raises `ToolError` for a refusal."""

    async def search(self, query: Query) -> Found:
        call = self.call(query)
        seconds = self.settings.search_cache_seconds

        async def ask() -> tuple[bytes, float]:
            # Shared work outlives a caller who gives up, so it has a bound of its own.
            async with deadline(self.settings.provider_seconds):
                return _HITS.dump_json(await self._ask(call)), seconds

        name = f"search {call.url} {call.parameters} {call.body}"
        kept = await self.resources.cache.get(name, ask, fresh=query.fresh or not seconds)
        return Found(_HITS.validate_json(kept))

    async def _ask(self, call: Call) -> list[Hit]:
        http = self.resources.http
        url = f"{call.url}?{urlencode(call.parameters)}" if call.parameters else call.url
        body = None if call.body is None else json.dumps(call.body).encode()
        headers = {"Accept": "application/json"} | call.headers
        if body:
            headers["Content-Type"] = "application/json"
        target = await http.check(url, trusted=True)
        if not target.on_allowed_network:
            await self._wait_for_turn()
        reply = await http.send(
            "POST" if body else "GET",
            target,
            headers=headers,
            body=body,
            max_bytes=_MAX_REPLY_BYTES,
        )
        try:
            return self.hits(reply)
        except Throttled as error:
            self._pacer.rest(min(error.seconds, _LONGEST_REST_SECONDS))
            raise
        except (AttributeError, LookupError, TypeError) as error:
            message = f"Its reply was not in the documented form ({type(error).__name__})."
            raise ToolError("bad_reply", message) from error

    async def _wait_for_turn(self) -> None:
        """A turn too far off is refused at once, so that the next provider has time."""
        wait = self._pacer.book(within=self.settings.provider_seconds * 0.7)
        if wait is None:
            seconds = math.ceil(self._pacer.next_turn())
            raise ToolError("throttled", f"Its rate limit is spent for {seconds} s.")
        await asyncio.sleep(wait)

    def _rate(self) -> Rate:
        rate = self.rate
        for entry in self.settings.rates:
            found = re.fullmatch(r"(\w+) *= *([1-9]\d{0,6})/(\d+(?:\.\d+)?)s?", entry)
            if not found or found[1].lower() not in map(str.lower, self.settings.providers):
                raise ConfigError(
                    f"NEWS_TOOLS_RATES: {entry!r} is not PROVIDER=CALLS/SECONDS for one of "
                    "NEWS_TOOLS_PROVIDERS, such as brave=20/1."
                )
            if found[1].lower() == self.name:
                rate = Rate(int(found[2]), float(found[3]))
        return rate


def endpoint(base_url: str, path: str) -> str:
    """Operators give the base, or paste the whole endpoint."""
    return base_url.rstrip("/").removesuffix(path) + path


def json_of(reply: Reply) -> dict[str, Any]:
    """The reply's JSON object; empty when it is something else, such as a proxy's error page."""
    try:
        value = json.loads(reply.body.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def refusal(reply: Reply, detail: object = None) -> ToolError:
    message = f"HTTP {reply.status}"
    message += f": {one_line(storable(str(detail)), 200)}" if detail else "."
    if reply.status == 429:
        return Throttled(message, reply.headers.get("Retry-After"))
    if reply.status in (401, 403):
        return ToolError("unauthenticated", message)
    return ToolError("refused" if 400 <= reply.status < 500 else "provider_error", message)


def plain(markup: object) -> str:
    """Engines mark the words that matched, and escape the rest."""
    return html.unescape(re.sub(r"</?(?:strong|b|em|span)\b[^<>]{0,80}>", "", str(markup or "")))

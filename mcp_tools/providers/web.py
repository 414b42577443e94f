"""What the web search APIs share: pacing, caching and the meaning of their failures."""

import html
import json
import math
import re
import time
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import urlencode

from pydantic import TypeAdapter

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Found, Hit, Provider, Resources
from mcp_tools.query import Query
from news_common.files import ConfigError
from news_common.guard import Reply, Target, deadline
from news_common.pacing import Pacer, Rate
from news_common.text import one_line, storable

_HITS = TypeAdapter(list[Hit])
_MAX_REPLY_BYTES = 5_000_000
_LONGEST_REST_SECONDS = 3600
# Requests reach a provider closer together than they left, as when the first opens a connection.
_MARGIN_SECONDS = 0.15
FEEDS_HINT = "NEWS_TOOLS_FEEDS=starter also searches publishers' own feeds, which have no quota."


@dataclass(frozen=True)
class Call:
    """A GET with `parameters`, or a POST of `body` as JSON."""

    url: str
    parameters: dict[str, object] = field(default_factory=dict)
    body: dict[str, object] | None = None
    headers: dict[str, str] = field(default_factory=dict)


class Throttled(ToolError):
    """The provider asks us to slow down, for `seconds` if it says how long."""

    def __init__(self, message: str, retry_after: object = None) -> None:
        super().__init__("throttled", message)
        given = re.fullmatch(r"\d{1,9}(\.\d+)?", str(retry_after))
        self.seconds = float(given[0]) if given else None


class WebProvider(Provider):
    """A search API on the web. They are tried in the operator's order until one finds something."""

    rate: ClassVar[Rate]
    slowness: ClassVar[float] = 1
    """How many times NEWS_TOOLS_PROVIDER_SECONDS its reply may take."""

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._chosen_rate = self._operators_rate()
        calls, seconds = self._chosen_rate or self.rate
        self._pacer = Pacer(Rate(calls, seconds + _MARGIN_SECONDS))
        self._unlimited = Pacer(None)
        # Calls that were turned away together would otherwise all come back together.
        self._retries = Pacer(Rate(1, 1 + _MARGIN_SECONDS))
        self._first_rest = max(seconds / calls, 1)
        self._last_refusal = ""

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
            return _HITS.dump_json(await self._ask_in_turn(call, query.deadline)), seconds

        name = f"search {call.url} {call.parameters} {call.body}"
        kept = await self.resources.cache.get(name, ask, fresh=query.fresh or not seconds)
        return Found(_HITS.validate_json(kept))

    async def _ask_in_turn(self, call: Call, until: float) -> list[Hit]:
        """Wait for a turn and ask, again after each 429, while time is left before `until`."""
        url = f"{call.url}?{urlencode(call.parameters)}" if call.parameters else call.url
        reply_seconds = self.settings.provider_seconds * self.slowness
        async with deadline(reply_seconds):
            target = await self.resources.http.check(url, trusted=True)
        # The published rate is the public service's, so it does not bind the operator's own copy.
        is_paced = self._chosen_rate or not target.on_allowed_network
        pacer = self._pacer if is_paced else self._unlimited
        last_start = until - self.settings.provider_seconds / 2
        rest, lines = self._first_rest, [pacer]
        while True:
            for line in lines:
                if not await line.take_turn(within=last_start - time.monotonic()):
                    raise self._no_turn(line)
            try:
                async with deadline(reply_seconds):
                    hits = await self._ask(call, target)
            except Throttled as error:
                self._last_refusal = str(error)
                lines = [self._retries, pacer]
                asked = rest if error.seconds is None else error.seconds
                for line in lines:
                    line.rest(min(asked, _LONGEST_REST_SECONDS))
                rest *= 2
            else:
                self._last_refusal = ""
                return hits

    def _no_turn(self, line: Pacer) -> ToolError:
        message = f"Its rate limit is spent for {math.ceil(line.next_turn())} s."
        return ToolError("throttled", f"{message} {self._last_refusal or FEEDS_HINT}")

    async def _ask(self, call: Call, target: Target) -> list[Hit]:
        body = None if call.body is None else json.dumps(call.body).encode()
        headers = {"Accept": "application/json"} | call.headers
        if body:
            headers["Content-Type"] = "application/json"
        reply = await self.resources.http.send(
            "POST" if body else "GET",
            target,
            headers=headers,
            body=body,
            max_bytes=_MAX_REPLY_BYTES,
        )
        try:
            return self.hits(reply)
        except (AttributeError, LookupError, TypeError) as error:
            message = f"Its reply was not in the documented form ({type(error).__name__})."
            raise ToolError("bad_reply", message) from error

    def _operators_rate(self) -> Rate | None:
        rate = None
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
    """Join `path` to a base URL, unless the operator pasted the whole endpoint."""
    return base_url.rstrip("/").removesuffix(path) + path


def json_of(reply: Reply) -> dict[str, Any]:
    """The reply's JSON object; empty when it is something else, such as a proxy's error page."""
    try:
        value = json.loads(reply.body.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def refusal(reply: Reply, detail: object = None) -> ToolError:
    """Make the error for a reply whose status is not 200."""
    message = f"HTTP {reply.status}"
    message += f": {one_line(storable(str(detail)), 200)}" if detail else "."
    if reply.status == 429:
        return Throttled(message, reply.headers.get("Retry-After"))
    if reply.status in (401, 403):
        return ToolError("unauthenticated", message)
    return ToolError("refused" if 400 <= reply.status < 500 else "provider_error", message)


def plain(markup: object) -> str:
    """Remove the tags that mark matching words, and undo HTML escapes."""
    return html.unescape(re.sub(r"</?(?:strong|b|em|span)\b[^<>]{0,80}>", "", str(markup or "")))

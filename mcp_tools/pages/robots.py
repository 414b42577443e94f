"""robots.txt, by RFC 9309."""

import asyncio
import time

from protego import Protego

from mcp_tools.cache import SharedWork
from mcp_tools.errors import ToolError
from mcp_tools.settings import Settings
from news_common.guard import FetchError, GuardedHttp, Target

_MAX_BYTES = 512 * 1024
_LONGEST_KEPT_SECONDS = 24 * 3600
_MOST_BYTES_KEPT = 8 * 2**20
_ENTRY_BYTES = 1024


class Robots:
    def __init__(self, http: GuardedHttp, settings: Settings) -> None:
        self._http = http
        self._settings = settings
        # Only the product token is matched, not the words of the comment after it.
        self._agent = settings.user_agent.split()[0].partition("/")[0]
        self._kept: dict[str, tuple[float, int, Protego]] = {}
        self._fetches = SharedWork[Protego]()

    async def require_permission(self, target: Target) -> None:
        origin = str(target.url.origin())
        if (kept := self._kept.get(origin)) and kept[0] > time.monotonic():
            rules = kept[2]
        else:
            rules = await self._fetches.run(origin, lambda: self._fetch(origin))
        if not rules.can_fetch(str(target.url), self._agent):
            raise ToolError("robots_forbidden", f"{origin}/robots.txt forbids this page.")

    async def _fetch(self, origin: str) -> Protego:
        body = await self._download(origin)
        rules = await asyncio.to_thread(Protego.parse, body.decode("utf-8-sig", "replace"))
        seconds = min(self._settings.page_cache_seconds, _LONGEST_KEPT_SECONDS)
        self._kept.pop(origin, None)
        self._kept[origin] = time.monotonic() + seconds, len(body) + _ENTRY_BYTES, rules
        while sum(size for _, size, _ in self._kept.values()) > _MOST_BYTES_KEPT:
            del self._kept[next(iter(self._kept))]
        return rules

    async def _download(self, origin: str) -> bytes:
        """A missing file allows everything; a failing server forbids everything."""
        try:
            reply = await self._http.get(
                f"{origin}/robots.txt",
                seconds=self._settings.page_seconds,
                max_bytes=_MAX_BYTES,
                max_redirects=5,
                truncate=True,
            )
        except FetchError as error:
            if error.code == "too_many_redirects":
                return b""
            raise
        if reply.status >= 500:
            raise ToolError(
                "robots_forbidden",
                f"{origin}/robots.txt gave HTTP {reply.status}, which forbids the site for now.",
            )
        return reply.body if reply.status < 300 else b""

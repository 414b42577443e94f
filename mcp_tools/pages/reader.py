"""`scrape_website`: from a URL to one part of its text."""

import json
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from mcp_tools.credibility import Ratings
from mcp_tools.errors import ToolError
from mcp_tools.pages.robots import Robots
from mcp_tools.providers.base import Provider, Resources
from mcp_tools.records import Page, ScrapeArguments, ScrapeResult
from news_common.domains import canonical_url
from news_common.guard import FetchError, Reply, Target
from news_common.shares import Shares

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.8,*/*;q=0.1"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
# Fewer than the client's connections, so that searches always find one.
_DOWNLOADS, _DOWNLOADS_PER_USER = 384, 96
_SETTING_FOR = {
    "blocked_address": "An operator can allow its network with NEWS_TOOLS_ALLOW_NETWORKS.",
    "too_large": "The limit is NEWS_TOOLS_MAX_PAGE_BYTES.",
    "too_many_redirects": "The limit is NEWS_TOOLS_MAX_REDIRECTS.",
    "timeout": "The limit is NEWS_TOOLS_PAGE_SECONDS.",
}


class PageReader:
    def __init__(
        self, resources: Resources, providers: Sequence[Provider], ratings: Ratings
    ) -> None:
        self._resources = resources
        self._settings = resources.settings
        self._providers = providers
        self._ratings = ratings
        self._robots = Robots(resources.http, resources.settings)
        self._downloads = Shares(_DOWNLOADS, per_user=_DOWNLOADS_PER_USER)
        self._hosts = WeakValueDictionary[str | None, Shares]()

    async def read(self, asked: ScrapeArguments) -> ScrapeResult:
        has_scheme = _SCHEME.match(asked.url)
        url = canonical_url(asked.url if has_scheme else "https://" + asked.url.removeprefix("//"))
        try:
            page = await self._page(url, asked)
        except FetchError as error:
            # As in a browser's address bar, a bare name may be a site without TLS.
            if has_scheme or error.code != "unreachable":
                raise
            page = await self._page(url.replace("https", "http", 1), asked)
        if asked.offset and asked.offset >= len(page.markdown):
            message = f"offset: the page has only {len(page.markdown)} characters."
            raise ToolError("invalid_request", message)
        end = _end_of_part(page.markdown, asked.offset, asked.max_chars)
        rating = self._ratings.of(page.url)
        return ScrapeResult(
            **dict(page)
            | {
                "markdown": page.markdown[asked.offset : end],
                "publisher": page.publisher or rating.publisher,
            },
            next_offset=end if end < len(page.markdown) else None,
            total_chars=len(page.markdown),
            credibility=rating.credibility,
            credibility_reason=rating.reason,
        )

    async def _page(self, url: str, asked: ScrapeArguments) -> Page:
        for provider in self._providers:
            if page := await provider.stored_page(url):
                return page
        if asked.no_store:
            parsed, _ = await self._fetch(url)
            return Page.model_validate_json(parsed)
        fresh = asked.fresh or not self._settings.page_cache_seconds
        kept = await self._resources.cache.get(f"page {url}", lambda: self._fetch(url), fresh=fresh)
        return Page.model_validate_json(kept)

    async def _fetch(self, url: str) -> tuple[bytes, float]:
        parsed = await self._follow_refreshes(url)
        seconds = self._settings.page_cache_seconds
        if Page.model_validate_json(parsed).kind == "listing":
            # Headlines go stale as fast as searches do.
            seconds = min(seconds, self._settings.search_cache_seconds)
        return parsed, seconds

    async def _follow_refreshes(self, url: str) -> bytes:
        """Download and parse a page, and go on wherever a `<meta>` refresh sends a browser."""
        most = self._settings.max_redirects
        seconds = self._settings.page_seconds
        for _ in range(most + 1):
            started = time.monotonic()
            reply = await self._download(url, seconds)
            seconds = round(max(seconds - (time.monotonic() - started), 0), 1)
            parsed = await self._resources.parsers.run(
                "mcp_tools.pages.parse:parse_page",
                reply.body,
                canonical_url(reply.url),
                reply.headers.get("Content-Type", ""),
                reply.headers.get("Content-Language", ""),
            )
            if not (url := json.loads(parsed).get("moved_to")):
                return parsed
        limit = _SETTING_FOR["too_many_redirects"]
        raise FetchError("too_many_redirects", f"More than {most} redirects. {limit}")

    async def _download(self, url: str, seconds: float) -> Reply:
        try:
            reply = await self._resources.http.get(
                url,
                headers={"Accept": _ACCEPT},
                seconds=seconds,
                max_bytes=self._settings.max_page_bytes,
                max_redirects=self._settings.max_redirects,
                around_hop=self._politely,
            )
        except FetchError as error:
            if error.code in _SETTING_FOR:
                raise FetchError(error.code, f"{error} {_SETTING_FOR[error.code]}") from error
            raise
        if reply.headers.get("cf-mitigated") == "challenge":
            raise ToolError("unreadable", "The site answered with a bot challenge.")
        if reply.status in (401, 402):
            message = f"The site asks for a login or a payment (HTTP {reply.status})."
            raise ToolError("paywalled", message)
        if reply.status == 403:
            message = "The site refuses this reader (HTTP 403): a paywall or a bot check."
            raise ToolError("unreadable", message)
        if not 200 <= reply.status < 300:
            raise ToolError("http_error", f"The site answered HTTP {reply.status}.")
        return reply

    @asynccontextmanager
    async def _politely(self, target: Target) -> AsyncIterator[None]:
        await self._robots.require_permission(target)
        async with AsyncExitStack() as places:
            if not target.on_allowed_network:
                most = self._settings.requests_per_host
                shares = Shares(most, per_user=max(most - 1, 1))
                host = self._hosts.setdefault(target.url.host, shares)
                await places.enter_async_context(host.place())
            await places.enter_async_context(self._downloads.place())
            yield


def _end_of_part(text: str, offset: int, max_chars: int) -> int:
    """Find where to cut: after a paragraph, a sentence or a word in the part's second half."""
    end = offset + max_chars
    if end >= len(text):
        return len(text)
    for boundary in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(boundary, offset + max_chars // 2, end)) >= 0:
            return found + len(boundary)
    return end

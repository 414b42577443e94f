"""The operator's RSS and Atom feeds, searched as they stand now."""

import asyncio
import time
from itertools import chain

import structlog
from pydantic import TypeAdapter

from mcp_tools.archive.index import ArticleIndex, Entry
from mcp_tools.cache import SharedWork
from mcp_tools.errors import ToolError
from mcp_tools.feeds.lists import ITEM_PARAMETER, feed_urls, shown
from mcp_tools.providers.base import Found, Provider, Resources
from mcp_tools.providers.indexed import hits_in, page_in
from mcp_tools.query import Query
from mcp_tools.records import Page
from news_common.guard import FetchError

log = structlog.get_logger()

_FEED = TypeAdapter(tuple[list[Entry], list[str]])
_ACCEPT = "application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.5"
# A silent feed would otherwise hold up every search.
_REST_AFTER_TIMEOUT_SECONDS = 60


class Feeds(Provider):
    name = "feeds"

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._urls = feed_urls(self.settings.feeds)
        self._entries: dict[str, list[Entry]] = {}
        self._problems: dict[str, ToolError] = {}
        self._notes: dict[str, list[str]] = {}
        self._due = dict.fromkeys(self._urls, 0.0)
        self._indexed: list[Entry] = []
        self._index = ArticleIndex()
        self._refreshes = SharedWork[None]()

    async def prepare(self) -> str:
        await self._current(fresh=False)
        loaded = f"{len(self._indexed)} items from {len(self._entries)} of {len(self._urls)} feeds."
        notes = [f"{shown(url)}: {note}" for url in self._urls for note in self._notes.get(url, [])]
        return " ".join([loaded, *notes])

    async def search(self, query: Query) -> Found:
        problems = await self._current(fresh=query.fresh)
        return Found(await hits_in(self._index, query), problems)

    async def stored_page(self, url: str) -> Page | None:
        """Serve an item that shares its link from the feed: the page there is not the item."""
        if f"{ITEM_PARAMETER}=" not in url:
            return None
        await self._refreshes.run(False, lambda: self._refresh(False))
        page = page_in(self._index, url)
        return page and page.model_copy(
            update={"markdown": page.markdown or page.title, "read": "partial"}
        )

    async def _current(self, *, fresh: bool) -> list[ToolError]:
        await self._refreshes.run(fresh, lambda: self._refresh(fresh))
        problems = [self._problems[url] for url in self._urls if url in self._problems]
        if not self._entries:
            raise ToolError(problems[0].code, " ".join(map(str, problems[:5])))
        return problems

    async def _refresh(self, fresh: bool) -> None:
        due = [url for url in self._urls if fresh or self._due[url] <= time.monotonic()]
        await asyncio.gather(*(self._update(url, fresh) for url in due))
        entries = list(chain.from_iterable(self._entries.get(url, []) for url in self._urls))
        if entries != self._indexed:
            self._index = await asyncio.to_thread(ArticleIndex().fill, entries)
            self._indexed = entries

    async def _update(self, url: str, fresh: bool) -> None:
        rest = self.settings.search_cache_seconds
        try:
            kept = await self.resources.cache.get(
                f"feed {url} {self.settings.date_order}",
                lambda: self._fetch(url),
                fresh=fresh or not rest,
            )
            self._entries[url], notes = _FEED.validate_json(kept)
            self._problems.pop(url, None)
            # No failure: every item is still searched, and its page may tell the date.
            if notes and url not in self._notes:
                log.warning("feed_dates_unread", feed=shown(url), cause=notes[0])
                self._notes[url] = notes
        except (ToolError, FetchError) as error:
            self._entries.pop(url, None)
            self._problems[url] = ToolError(error.code, f"{shown(url)}: {error}")
            rest = min(rest, _REST_AFTER_TIMEOUT_SECONDS) if error.code == "timeout" else 0
        self._due[url] = time.monotonic() + rest

    async def _fetch(self, url: str) -> tuple[bytes, float]:
        reply = await self.resources.http.get(
            url,
            headers={"Accept": _ACCEPT},
            # Less than the search may take, so that one slow feed does not cost the others.
            seconds=self.settings.provider_seconds / 2,
            max_bytes=self.settings.max_page_bytes,
            max_redirects=self.settings.max_redirects,
            trusted=True,
        )
        if reply.status != 200:
            raise ToolError("http_error", f"HTTP {reply.status}.")
        parsed = await self.resources.parsers.run(
            "mcp_tools.feeds.parse:parse_feed",
            reply.body,
            reply.url,
            self.settings.date_order,
        )
        return parsed, self.settings.search_cache_seconds

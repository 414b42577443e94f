"""One round of searching and reading, side by side. Chat turns, briefs and watches all use it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.retrieval.documents import Document
from news_agent.retrieval.searches import Search, pick_pages, plan_searches
from news_agent.retrieval.selection import trim_long_page
from news_agent.retrieval.windows import Window
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.filters import refusal_of, site_refusal
from news_agent.workflows.steps.sources import distinct, fingerprinted, identity
from news_common import domains
from news_common.text import one_line


@dataclass
class Gathered:
    documents: list[Document] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    """Each tool call with its argument and how it went, for a person to read."""
    failures: list[NewsAgentError] = field(default_factory=list)
    """Of searches and of the pages asked for by name; a hit's page has its snippet to fall to."""
    successes: int = 0
    has_gaps: bool = False
    """A search was left behind, or one of its providers failed."""
    named: list[str] = field(default_factory=list)
    """The final addresses of the pages asked for by name."""

    def raise_if_all_failed(self) -> None:
        """A search that could not run must never pass for one that found nothing."""
        if self.failures and not self.successes:
            first = self.failures[0]
            raise no_search(first.message) if first.code == ErrorCode.SEARCH_UNAVAILABLE else first


def no_search(cause: str) -> NewsAgentError:
    hint = "`news-agent doctor` says what to change, and `make demo` needs no network."
    return NewsAgentError(ErrorCode.SEARCH_UNAVAILABLE, f"{cause.rstrip('.')}. {hint}")


async def gather(
    deps: Deps,
    question: str,
    window: Window,
    *,
    queries: Sequence[str] = (),
    urls: Sequence[str] = (),
    known: Iterable[Document] = (),
    skip: Iterable[str] = (),
    trim: bool = True,
) -> Gathered:
    """Documents inside the window and the domain lists; none `known` or to `skip`."""
    searches = plan_searches(list(queries), window) if queries else []
    read = (d.source.url for d in known if d.source.url and d.source.read != "snippet")

    def shorten(page: Document) -> Document:
        return trim_long_page(question, queries, page) if trim else page

    return await _Round(deps, window, {*read, *skip}, shorten).run(searches, urls)


class _Round:
    def __init__(
        self,
        deps: Deps,
        window: Window,
        known: set[str],
        shorten: Callable[[Document], Document],
    ) -> None:
        self._shorten = shorten
        self._deps = deps
        self._window = window
        self._known = known
        self._taken = set(self._known)
        self._found: dict[str, Document | None] = {}
        self._gathered = Gathered()
        self._searches_due = asyncio.Timeout(None)
        self._unanswered: list[Search] = []

    async def run(self, searches: Sequence[Search], urls: Sequence[str]) -> Gathered:
        self._taken.update(urls)
        async with asyncio.TaskGroup() as reads:
            for url in urls:
                reads.create_task(self._read_named(url))
            await self._search_all(searches, reads)
        # In a fixed order, so that the answer does not depend on which site was quickest.
        found = (self._found[url] for url in sorted(self._found))
        self._gathered.documents = distinct([document for document in found if document])
        return self._gathered

    async def _search_all(self, searches: Sequence[Search], reads: asyncio.TaskGroup) -> None:
        self._unanswered = list(searches)
        try:
            async with self._searches_due, asyncio.TaskGroup() as group:
                for search in searches:
                    group.create_task(self._search(search, reads))
        except TimeoutError:
            self._gathered.has_gaps = True
            for search in self._unanswered:
                self._gathered.calls.append(f"{_describe(search)}: too slow, left behind")

    async def _search(self, search: Search, reads: asyncio.TaskGroup) -> None:
        deps, request, window = self._deps, self._deps.request, search.window
        try:
            result = await deps.toolbox.search(
                search.query,
                start=_utc_day(window.start),
                end=_utc_day(window.end),
                max_results=search.results,
                include_domains=request.include_domains,
                exclude_domains=request.exclude_domains,
                fresh=request.fresh,
            )
        except NewsAgentError as error:
            self._unanswered.remove(search)
            self._fail(_describe(search), WarningCode.SEARCH_FAILED, error)
            return
        self._unanswered.remove(search)
        for failure in result.failures:
            self._gathered.has_gaps = True
            deps.stream.warn(WarningCode.PROVIDER_FAILED, f"{failure.provider}: {failure.message}")
        hits = [
            hit
            for hit in result.documents
            if refusal_of(self._deps.request, hit, self._window) is None
        ]
        self._gathered.successes += 1
        self._gathered.calls.append(f"{_describe(search)}: {counted(len(hits), 'result')}")
        for hit in hits:
            if hit.source.url not in self._known:
                hit = hit if hit.source.url else fingerprinted(hit)
                self._found.setdefault(identity(hit), hit)
        for hit in pick_pages(search, hits, self._taken):
            if hit.source.url:
                reads.create_task(self._read_hit(hit.source.url, hit))
        if hits and self._searches_due.when() is None:
            # There is something to answer from, so a straggler no longer holds the round.
            patience = 2 * deps.settings.page_wait_seconds
            self._searches_due.reschedule(asyncio.get_running_loop().time() + patience)

    async def _read_hit(self, url: str, hit: Document) -> None:
        try:
            page = await self._deps.pages.read(url, self._deps.settings.page_wait_seconds)
        except TimeoutError:
            outcome = "too slow, using its snippet"
        except NewsAgentError as error:
            outcome = f"failed ({error.message}), using its snippet"
        else:
            if page.headlines:
                outcome = "a list of headlines, using its snippet"
            else:
                page = _merged(hit, page)
                refusal = refusal_of(self._deps.request, page, self._window)
                self._found[url] = None if refusal else self._shorten(page)
                outcome = f"left out: {refusal}" if refusal else _size(page)
        self._gathered.calls.append(f"scrape_website({url}): {outcome}")

    async def _read_named(self, url: str) -> None:
        call = f"scrape_website({url})"
        refusal = site_refusal(self._deps.request, url)
        if refusal is None:
            try:
                page = await self._deps.pages.read(url)
            except NewsAgentError as error:
                self._fail(call, WarningCode.PAGE_UNREADABLE, error)
                return
            # Naming a page overrides the times that the question implies, not the request's.
            refusal = refusal_of(self._deps.request, page, self._deps.window(""))
            if refusal is None:
                self._found[url] = page
                self._gathered.named.append(page.source.url or url)
                self._gathered.calls.append(f"{call}: {_size(page)}")
                self._gathered.successes += 1
        if refusal:
            self._gathered.calls.append(f"{call}: left out: {refusal}")
            self._deps.stream.warn(WarningCode.PAGE_UNREADABLE, f"{url} was left out: {refusal}.")

    def _fail(self, call: str, code: WarningCode, error: NewsAgentError) -> None:
        self._gathered.failures.append(error)
        self._gathered.calls.append(f"{call}: failed ({error.message})")
        self._deps.stream.warn(code, error.message)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _utc_day(moment: datetime | None) -> date | None:
    """The tools take days in UTC, whatever the request's zone."""
    return moment.astimezone(UTC).date() if moment else None


def _describe(search: Search) -> str:
    since = f", since {search.window.start:%Y-%m-%d}" if search.window.start else ""
    return f'get_latest_news("{one_line(search.query, 200)}"{since})'


def _size(page: Document) -> str:
    if page.headlines:
        return counted(len(page.headlines), "headline")
    teaser = " (partial)" if page.source.read == "partial" else ""
    return counted(len(page.text), "character") + teaser


def _merged(hit: Document, page: Document) -> Document:
    """The page knows best; the search result fills in what the page does not say."""
    found, read = hit.source, page.source
    host = domains.host_of(read.url or "")
    return page.with_source(
        title=found.title if read.title in ("", host) else read.title,
        publisher=found.publisher if read.publisher in ("", host) else read.publisher,
        published=read.published or found.published,
        credibility=found.credibility if read.url == found.url else read.credibility,
        origin=found.origin,
    )

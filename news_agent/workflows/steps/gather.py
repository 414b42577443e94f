"""One round of searching and reading, side by side. Chat turns, briefs and watches all use it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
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

_NOT_OPENED = "Other results were read in its place."


@dataclass
class Gathered:
    documents: list[Document] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    """Each tool call with its argument and how it went, for a person to read."""
    failures: list[NewsAgentError] = field(default_factory=list)
    """Of searches and of the pages asked for by name; a hit's page has its snippet to fall to."""
    searches: int = 0
    """How many were sent to the tools server."""
    successes: int = 0
    hits: int = 0
    """How many results the searches gave, those that were left out included."""
    has_gaps: bool = False
    """A search was left behind, or one of its providers failed."""
    named: list[str] = field(default_factory=list)
    """The final addresses of the pages asked for by name."""

    def raise_if_all_failed(self) -> None:
        """Raise the first failure, so that it cannot pass for a search that found nothing."""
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
    language: str | None = None,
    general: bool = False,
    most_searches: int | None = None,
    most_pages: int | None = None,
    hits: int | None = None,
) -> Gathered:
    """Search for `queries` and read `urls`, within the window and the request's domain lists.

    Pages that are `known` or to `skip` are left out. `language` is the question's, and `general`
    asks for the whole web and not only the news. No search has more than `most_pages` hits read.
    With `hits`, each search asks for that many results and reads them all.
    """
    searches = plan_searches(queries, window, most_searches)
    searches = [replace(one, pages=min(one.pages, most_pages or one.pages)) for one in searches]
    if hits:
        searches = [replace(search, results=hits, pages=hits) for search in searches]
    read = (d.source.url for d in known if d.source.url and d.source.read != "snippet")

    def shorten(page: Document) -> Document:
        return trim_long_page(question, queries, page) if trim else page

    one_round = _Round(deps, window, {*read, *skip}, shorten, language=language, general=general)
    return await one_round.run(searches, urls)


class _Round:
    def __init__(
        self,
        deps: Deps,
        window: Window,
        known: set[str],
        shorten: Callable[[Document], Document],
        *,
        language: str | None,
        general: bool,
    ) -> None:
        self._language = language
        self._general = general
        self._shorten = shorten
        self._deps = deps
        self._window = window
        self._known = known
        self._taken = set(self._known)
        self._found: dict[str, Document | None] = {}
        self._gathered = Gathered()
        self._searches_due = asyncio.Timeout(None)
        self._spare: list[Search] = []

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
        self._spare = [search for search in searches if search.is_spare]
        try:
            async with self._searches_due, asyncio.TaskGroup() as group:
                for search in searches:
                    if not search.is_spare:
                        group.create_task(self._search(search, reads))
        except TimeoutError:
            self._gathered.has_gaps = True

    async def _search(self, search: Search, reads: asyncio.TaskGroup) -> None:
        deps, request, window = self._deps, self._deps.request, search.window
        # Listed now, so that the order does not depend on which search is quickest.
        line = len(self._gathered.calls)
        self._gathered.calls.append(f"{_describe(search)}: too slow, left behind")
        self._gathered.searches += 1
        deps.job.meter.searches += 1
        try:
            result = await deps.toolbox.search(
                search.query,
                start=_utc_day(window.start),
                end=_utc_day(window.end),
                max_results=search.results,
                include_domains=request.include_domains,
                exclude_domains=request.exclude_domains,
                language=self._language,
                general=self._general,
                fresh=request.fresh,
            )
        except NewsAgentError as error:
            self._gathered.calls[line] = f"{_describe(search)}: failed ({error.message})"
            self._fail(WarningCode.SEARCH_FAILED, error)
            return
        for failure in result.failures:
            self._gathered.has_gaps = True
            deps.stream.warn(WarningCode.PROVIDER_FAILED, f"{failure.provider}: {failure.message}")
        hits = [
            hit
            for hit in result.documents
            if refusal_of(self._deps.request, hit, self._window) is None
        ]
        self._gathered.successes += 1
        self._gathered.hits += len(result.documents)
        self._gathered.calls[line] = f"{_describe(search)}: {counted(len(hits), 'result')}"
        for hit in hits:
            if hit.source.url not in self._known:
                hit = _unread(hit, _NOT_OPENED) if hit.source.url else fingerprinted(hit)
                self._found.setdefault(identity(hit), hit)
        for hit in pick_pages(search, hits, self._taken):
            if hit.source.url:
                reads.create_task(self._read_hit(hit.source.url, hit))
        if (hits or self._searches_due.when()) and not self._searches_due.expired():
            # With something to answer from, a straggler no longer holds the round. The wait starts
            # again at each reply, because a provider with a rate limit answers one by one.
            patience = 2 * deps.settings.page_wait_seconds
            self._searches_due.reschedule(asyncio.get_running_loop().time() + patience)
        if hits and self._spare:
            await self._search(self._spare.pop(), reads)

    async def _read_hit(self, url: str, hit: Document) -> None:
        seconds = self._deps.settings.page_wait_seconds
        try:
            page = await self._deps.pages.read(url, seconds, public=True)
        except TimeoutError:
            self._found[url] = _unread(hit, f"The page did not come within {seconds:g} s.")
            outcome = "too slow, using its snippet"
        except NewsAgentError as error:
            self._found[url] = _unread(hit, error.message)
            outcome = f"failed ({error.message}), using its snippet"
        else:
            if page.headlines:
                self._found[url] = _unread(hit, "The page is a list of headlines.")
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
                self._gathered.calls.append(f"{call}: failed ({error.message})")
                self._fail(WarningCode.PAGE_UNREADABLE, error)
                return
            # Naming a page overrides the times that the question implies, not the request's.
            refusal = refusal_of(self._deps.request, page, self._deps.window())
            if refusal is None:
                self._found[url] = page
                self._gathered.named.append(page.source.url or url)
                self._gathered.calls.append(f"{call}: {_size(page)}")
                self._gathered.successes += 1
        if refusal:
            self._gathered.calls.append(f"{call}: left out: {refusal}")
            self._deps.stream.warn(WarningCode.PAGE_UNREADABLE, f"{url} was left out: {refusal}.")

    def _fail(self, code: WarningCode, error: NewsAgentError) -> None:
        self._gathered.failures.append(error)
        self._deps.stream.warn(code, error.message)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _unread(hit: Document, because: str) -> Document:
    return hit.with_source(unread_because=because)


def _utc_day(moment: datetime | None) -> date | None:
    """Return the day in UTC, which the tools take whatever the request's zone."""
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
    """Fill in from the search result what the page does not say about itself."""
    found, read = hit.source, page.source
    host = domains.host_of(read.url or "")
    return page.with_source(
        title=found.title if read.title in ("", host) else read.title,
        publisher=found.publisher if read.publisher in ("", host) else read.publisher,
        published=read.published or found.published,
        credibility=found.credibility if read.url == found.url else read.credibility,
        origin=found.origin,
    )

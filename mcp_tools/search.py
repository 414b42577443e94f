"""Ask the providers, and make one clean list of what they found."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import zip_longest

import structlog

from mcp_tools.credibility import Ratings
from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Hit, Provider
from mcp_tools.providers.faults import contained
from mcp_tools.providers.web import WebProvider
from mcp_tools.query import Query
from mcp_tools.records import Article, Failure, SearchArguments, SearchResult
from mcp_tools.settings import Settings
from mcp_tools.standings import Standings
from news_common.domains import canonical_url, host_of, site_of, url_key
from news_common.guard import FetchError
from news_common.outcomes import note_outcome
from news_common.text import one_line
from news_common.tracing import span

log = structlog.get_logger()

_Credited = tuple[str, Hit]
"""A hit and its provider's name."""


class NewsSearch:
    def __init__(self, providers: Sequence[Provider], ratings: Ratings, settings: Settings) -> None:
        # The web providers stand in for each other; each of the rest is a chain of its own.
        web: list[Provider] = [p for p in providers if isinstance(p, WebProvider)]
        self._chains = [web if p in web else [p] for p in providers if p not in web[1:]]
        self._ratings = ratings
        self._provider_seconds = settings.provider_seconds
        self._search_seconds = max(settings.search_seconds, settings.provider_seconds)
        self._standings = Standings() if settings.learning else None

    async def search(self, asked: SearchArguments) -> SearchResult:
        query = Query.of(asked, datetime.now(UTC), time.monotonic() + self._search_seconds)
        failures: list[Failure] = []
        lists = await asyncio.gather(
            *(self._first_to_find(c, query, failures) for c in self._chains)
        )
        answered = [hits for hits in lists if hits is not None]
        if not answered:
            causes = " ".join(f"{f.provider} ({f.code}): {f.message}" for f in failures)
            raise ToolError("search_unavailable", f"Every search provider failed. {causes}")
        by_rank = [entry for rank in zip_longest(*answered) for entry in rank if entry]
        if len(answered) > 1:
            by_rank.sort(key=lambda entry: entry[1].loose)
        wanted = [(p, hit) for p, hit in _merged(by_rank) if query.admits(hit.url, hit.published)]
        articles = [self._article(provider, hit) for provider, hit in wanted[: asked.max_results]]
        return SearchResult(articles=articles, failures=failures)

    async def _first_to_find(
        self, chain: list[Provider], query: Query, failures: list[Failure]
    ) -> list[_Credited] | None:
        """Ask each provider in turn until one finds something. Return None if all failed."""
        hits: list[_Credited] | None = None
        for provider in self._standings.ordered(chain) if self._standings else chain:
            problems: Sequence[ToolError | FetchError]
            # A web provider may have to wait for its turn, and bounds each request itself.
            left = max(query.deadline - time.monotonic(), 0)
            seconds = left if isinstance(provider, WebProvider) else self._provider_seconds
            try:
                with span(f"search {provider.name}", kind="CLIENT"):
                    async with asyncio.timeout(seconds):
                        with contained(provider.name):
                            found = await provider.search(query)
                            hits = [(provider.name, hit) for hit in _fetchable(found.hits)]
                problems = found.problems
            except TimeoutError:
                problems = [ToolError("timeout", f"No reply within {seconds:.2g} s.")]
            except (ToolError, FetchError) as error:
                problems = [error]
            note_outcome("provider", provider.name, problems[0].code if problems else "ok")
            for problem in problems:
                log.warning("provider_failed", provider=provider.name, code=problem.code)
                failure = Failure(provider=provider.name, code=problem.code, message=str(problem))
                failures.append(failure)
            useful = any(query.admits(hit.url, hit.published) for _, hit in hits or ())
            if self._standings:
                self._standings.note(provider.name, failed=bool(problems), found=useful)
            if useful:
                break
        return hits

    def _article(self, provider: str, hit: Hit) -> Article:
        rating = self._ratings.of(hit.url)
        return Article(
            url=hit.url,
            title=one_line(hit.title, 300) or site_of(hit.url),
            publisher=one_line(hit.publisher, 100) or rating.publisher,
            published=hit.published,
            snippet=one_line(hit.snippet, 1500),
            credibility=rating.credibility,
            credibility_reason=rating.reason,
            provider=provider,
        )


def _fetchable(hits: list[Hit]) -> Iterable[Hit]:
    for hit in hits:
        url = canonical_url(hit.url)
        if url.startswith(("http://", "https://")) and host_of(url):
            yield hit if url == hit.url else hit.model_copy(update={"url": url})


def _merged(ranked: Iterable[_Credited]) -> list[_Credited]:
    """One entry for each page, at its best rank, with what any of its duplicates knew.

    Copies of a story on other sites stay: the caller may want to know who carried it.
    """
    merged: list[_Credited] = []
    places: dict[object, int] = {}
    for provider, hit in ranked:
        keys: list[object] = [url_key(hit.url)]
        if hit.title and hit.published and hit.snippet:
            same_site = site_of(hit.url), hit.publisher
            keys.append((same_site, hit.title.casefold(), hit.published.date(), hit.snippet))
        place = next((places[key] for key in keys if key in places), len(merged))
        places |= dict.fromkeys(keys, place)
        if place == len(merged):
            merged.append((provider, hit))
            continue
        provider, first = merged[place]
        best = {name: value or getattr(hit, name) for name, value in first}
        best["url"] = min(first.url, hit.url, key=lambda url: url.count("amp"))
        merged[place] = provider, first.model_copy(update=best)
    return merged

"""Put the parts behind the two tools together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from mcp_tools.cache import Cache
from mcp_tools.credibility import Ratings
from mcp_tools.pages.reader import PageReader
from mcp_tools.providers import chosen_providers
from mcp_tools.providers.base import Provider, Resources
from mcp_tools.search import NewsSearch
from mcp_tools.settings import Settings
from mcp_tools.workers import Parsers
from news_common.guard import GuardedHttp, Resolver


@dataclass(frozen=True)
class Tools:
    providers: list[Provider]
    news: NewsSearch
    pages: PageReader


@asynccontextmanager
async def open_tools(settings: Settings, resolver: Resolver | None = None) -> AsyncIterator[Tools]:
    """Raises `ConfigError` for a setting or a file that cannot be used."""
    ratings = Ratings(settings.credibility)
    http = GuardedHttp(
        user_agent=settings.user_agent,
        allow_networks=settings.allow_networks,
        proxy=settings.proxy,
        resolver=resolver,
    )
    parsers = Parsers(settings.parsers, settings.parse_seconds)
    with closing(Cache(settings)) as cache:
        resources = Resources(settings, http, cache, parsers)
        providers = chosen_providers(resources)
        async with http, parsers:
            yield Tools(
                providers,
                NewsSearch(providers, ratings, settings),
                PageReader(resources, providers, ratings),
            )

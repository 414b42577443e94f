"""A few fictional articles, dated relative to today, for use with no network."""

import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from mcp_tools.archive.index import ArticleIndex, Entry
from mcp_tools.providers.base import Found, Provider
from mcp_tools.providers.indexed import hits_in, page_in
from mcp_tools.query import Query
from mcp_tools.records import Page

_ARTICLES = Path(__file__).parents[1] / "data" / "demo.toml"


class Demo(Provider):
    """Held in memory only, so that nothing of it can reach the cache of real results."""

    name = "demo"

    async def prepare(self) -> str:
        return f"{len(_index())} fictional articles."

    async def search(self, query: Query) -> Found:
        return Found(await hits_in(_index(), query))

    async def stored_page(self, url: str) -> Page | None:
        return page_in(_index(), url)


def _index() -> ArticleIndex:
    return _index_at(datetime.now(UTC).replace(minute=0, second=0, microsecond=0))


@lru_cache(maxsize=1)
def _index_at(hour: datetime) -> ArticleIndex:
    return ArticleIndex().fill(_entries(hour))


def _entries(hour: datetime) -> Iterator[Entry]:
    data = tomllib.loads(_ARTICLES.read_text(encoding="utf-8"))
    midnight = hour.replace(hour=0)
    for place, article in enumerate(data["article"]):
        # Minutes apart and in the file's order, so that a wire story is older than its copies.
        day = midnight - timedelta(days=article["days_ago"])
        yield Entry(
            url=f"https://{article['site']}.example/{article['path']}",
            title=article["title"],
            text=article["text"].strip(),
            publisher=f"{data['publishers'][article['site']]} (fictional)",
            published=day + timedelta(minutes=hour.hour * 60 * place // len(data["article"])),
            language="en",
        )

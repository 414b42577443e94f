"""What the providers that search an index of their own share."""

import asyncio

from mcp_tools.archive.index import ArticleIndex
from mcp_tools.providers.base import Hit
from mcp_tools.query import Query
from mcp_tools.records import Page


async def hits_in(index: ArticleIndex, query: Query) -> list[Hit]:
    return [
        Hit(
            url=entry.url,
            title=entry.title,
            snippet=snippet,
            publisher=entry.publisher,
            published=entry.published,
            loose=loose,
        )
        for entry, snippet, loose in await asyncio.to_thread(index.search, query)
    ]


def page_in(index: ArticleIndex, url: str) -> Page | None:
    if entry := index.get(url):
        return Page.model_validate(vars(entry) | {"markdown": entry.text})
    return None

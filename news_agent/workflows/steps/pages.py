"""Read each page once in an attempt, however many searches find it."""

import asyncio

from news_agent.retrieval.documents import Document
from news_agent.tools import Toolbox

_PAGE_CHARS = 40_000


class PageReader:
    def __init__(self, toolbox: Toolbox, *, fresh: bool) -> None:
        self._toolbox = toolbox
        self._fresh = fresh
        self._reads: dict[str, asyncio.Task[Document]] = {}

    async def read(
        self, url: str, seconds: float | None = None, *, public: bool = False
    ) -> Document:
        """Return the page, or raise `TimeoutError`. The read goes on, for whoever asks next."""
        if url not in self._reads:
            reading = self._toolbox.read(url, _PAGE_CHARS, fresh=self._fresh, public=public)
            self._reads[url] = asyncio.create_task(reading)
        async with asyncio.timeout(seconds):
            return await asyncio.shield(self._reads[url])

    async def aclose(self) -> None:
        for task in self._reads.values():
            task.cancel()
        await asyncio.gather(*self._reads.values(), return_exceptions=True)

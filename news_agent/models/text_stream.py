"""The writer's text, as it arrives."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine

from news_agent.models.calls import Completion, OnText

# Each piece becomes a stored event, so after the first, pieces are gathered for this long.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.025, 0.1


class TextStream:
    """The first text comes at once, then a few tokens at a time. Leaving ends the call."""

    def __init__(self, write: Callable[[OnText], Coroutine[None, None, Completion]]) -> None:
        self._write = write
        self.cut_off = False
        """The reply reached its cap, or broke off after some text."""

    async def __aiter__(self) -> AsyncIterator[str | None]:
        """None takes back the text so far, which was thought, or is being written again."""
        pieces: list[str | None] = []
        news = asyncio.Event()

        def on_text(text: str | None) -> None:
            if text is None:
                pieces.clear()
            pieces.append(text)
            news.set()

        writing = asyncio.create_task(self._write(on_text))
        writing.add_done_callback(lambda _: news.set())
        pause = _FIRST_PAUSE_SECONDS
        try:
            while pieces or not writing.done():
                await news.wait()
                news.clear()
                arrived = pieces.copy()
                pieces.clear()
                if None in arrived:
                    yield None
                if text := "".join(filter(None, arrived)):
                    yield text
                    await asyncio.wait([writing], timeout=pause)
                    pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            self.cut_off = writing.result().cut_off
        finally:
            writing.cancel()
            # Waited for, so that the connection is closed and the tokens are counted on return.
            await asyncio.gather(writing, return_exceptions=True)

"""Follow runs. All the followers of a run share one feed, and all feeds share one query."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from functools import partial

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import DoneEvent, Event, LoggedEvent, Status
from news_agent.runs.backlog import Backlog
from news_agent.runs.lifecycle import no_such_run
from news_agent.store import Store, StoreUnavailable, events
from news_agent.store.base import Changes

# A follower that falls further behind than this reads the store, a page at a time.
_RECENT_EVENTS = 64
_PAGE_EVENTS = 200
_RETRY_SECONDS = 0.5


def shutting_down() -> NewsAgentError:
    return NewsAgentError(
        ErrorCode.SERVICE_UNAVAILABLE, "This replica is shutting down. Try again.", retry_after=1
    )


class _Feed:
    """The end of one run's log."""

    def __init__(self) -> None:
        self.followers = 0
        self.last_seq = 0
        """0 until the first follower has read the store."""
        self.status: Status = "queued"
        self.missed_news = False
        self.recent: deque[LoggedEvent] = deque(maxlen=_RECENT_EVENTS)
        self.changed = asyncio.Event()

    def skip_to(self, status: Status, last_seq: int) -> None:
        if last_seq > self.last_seq:
            self.recent.clear()
            self.status, self.last_seq = status, last_seq
            self.wake()

    def extend(self, new: Iterable[LoggedEvent]) -> None:
        for event in new:
            if event.seq == self.last_seq + 1:
                self.recent.append(event)
                self.last_seq = event.seq
                if event.type == "run":
                    self.status = event.status
                self.wake()

    def after(self, seq: int) -> list[LoggedEvent]:
        """Give the next events from memory, or none if they are no longer there."""
        missing = self.last_seq - seq
        return list(self.recent)[-missing:] if missing <= len(self.recent) else []

    def wake(self) -> None:
        self.changed.set()
        self.changed.clear()


class Feeds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._feeds: dict[str, _Feed] = {}
        self._closed = False
        self.stale = Backlog(self._refresh)

    def notice(self, changes: Changes) -> None:
        for run_id in self._feeds if changes.unknown else changes.runs:
            if not (feed := self._feeds.get(run_id)):
                continue
            new = changes.runs.get(run_id)
            if not feed.last_seq:
                feed.missed_news = True
            elif new and new[0].seq <= feed.last_seq + 1:
                feed.extend(new)
            else:
                self.stale.add([run_id])

    def close(self) -> None:
        self._closed = True
        for feed in self._feeds.values():
            feed.wake()

    async def follow(self, user_id: str, run_id: str, after: int) -> AsyncGenerator[Event, None]:
        # Listen first and read second, so that nothing falls between the two.
        feed = self._feeds.setdefault(run_id, _Feed())
        feed.followers += 1
        try:
            progress = await self._store.read(lambda tx: events.progress(tx, user_id, run_id))
            if progress is None:
                raise no_such_run()
            feed.skip_to(*progress)
            if feed.missed_news:
                feed.missed_news = False
                self.stale.add([run_id])
            joined_at = progress[1]
            while new := await self._next(feed, run_id, after):
                for event in new:
                    yield event
                    # A replay carries on past an old wait. One that happens now ends the stream.
                    if event.type == "run" and event.status == "waiting" and event.seq > joined_at:
                        yield DoneEvent(status="waiting")
                        return
                after = new[-1].seq
            yield DoneEvent(status=feed.status)
        finally:
            feed.followers -= 1
            if not feed.followers:
                del self._feeds[run_id]

    async def _next(self, feed: _Feed, run_id: str, after: int) -> list[LoggedEvent]:
        """Wait for the next events. Return none once the run has ended or is waiting."""
        while True:
            if after < feed.last_seq:
                try:
                    return feed.after(after) or await self._read_page(feed, run_id, after)
                except StoreUnavailable:
                    if self._closed:
                        raise
                    await asyncio.sleep(_RETRY_SECONDS)
            elif feed.status not in ("queued", "running"):
                return []
            elif self._closed:
                raise shutting_down()
            else:
                await feed.changed.wait()

    async def _read_page(self, feed: _Feed, run_id: str, after: int) -> list[LoggedEvent]:
        # No further than the feed has got, so that the feed's status is never behind a follower.
        limit = min(_PAGE_EVENTS, feed.last_seq - after)
        page = await self._store.read(partial(events.page, run_id=run_id, after=after, limit=limit))
        if not page:
            _mark_erased(feed)
        elif page[-1].seq == feed.last_seq and not feed.recent:
            feed.recent.extend(page)
        return page

    async def _refresh(self, run_ids: set[str]) -> None:
        feeds = {id_: feed for id_ in run_ids if (feed := self._feeds.get(id_)) and feed.last_seq}
        if not feeds:
            return
        seen = {run_id: feed.last_seq for run_id, feed in feeds.items()}
        news = await self._store.read(lambda tx: events.news(tx, seen))
        for run_id, feed in feeds.items():
            if run_id in news:
                feed.extend(news[run_id])
            else:
                _mark_erased(feed)


def _mark_erased(feed: _Feed) -> None:
    feed.status = "cancelled"
    feed.wake()

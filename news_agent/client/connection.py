"""Send requests and follow streams through outages, blocking or with `await`."""

import functools
import time
from collections.abc import AsyncGenerator, Generator
from typing import Any, Self

import anyio
import httpx

from news_agent.client.backoff import Backoff
from news_agent.client.session import Record, Session
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import DoneEvent, Event


class Connection(Session):
    @functools.cached_property
    def _http(self) -> httpx.Client:
        return httpx.Client(**self._http_options)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(
        self, method: str, url: str, *, repeatable: bool = True, **parts: Any
    ) -> httpx.Response:
        """Send a request. One that is not `repeatable` is tried again only if it never left."""
        request = self._request(method, url, **parts)
        backoff = Backoff(self._retry_seconds)
        while True:
            try:
                response = self._http.request(**request)
                self._raise_for_refusal(response)
                return response
            except (httpx.RequestError, NewsAgentError) as error:
                time.sleep(self._pause_before_resending(error, backoff, repeatable))

    def _fetch(self, record: type[Record], method: str, url: str, **parts: Any) -> Record:
        return self._parse(record, self._send(method, url, **parts))

    def _events(self, url: str, after: int) -> Generator[Event, None, None]:
        """Yield a stream's events, rejoining it after the last one whenever it is cut."""
        backoff = Backoff(self._retry_seconds)
        while True:
            try:
                with self._http.stream("GET", url, params={"after": after}) as response:
                    if not response.is_success:
                        response.read()
                    self._raise_for_refusal(response)
                    unfinished = b""
                    for chunk in response.iter_bytes():
                        if chunk.isspace():  # A keep-alive.
                            backoff.reset()
                        *lines, unfinished = (unfinished + chunk).split(b"\n")
                        for event in self._parse_events(lines):
                            if isinstance(event, DoneEvent):
                                yield event
                                return
                            if event.seq > after:
                                after = event.seq
                                backoff.reset()
                                yield event
                raise httpx.ReadError("the stream ended early")
            except (httpx.RequestError, NewsAgentError) as error:
                time.sleep(self._pause_before_rejoining(error, backoff))


class AsyncConnection(Session):
    @functools.cached_property
    def _http(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(**self._http_options)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _send(
        self, method: str, url: str, *, repeatable: bool = True, **parts: Any
    ) -> httpx.Response:
        """Send a request. One that is not `repeatable` is tried again only if it never left."""
        request = self._request(method, url, **parts)
        backoff = Backoff(self._retry_seconds)
        while True:
            try:
                response = await self._http.request(**request)
                self._raise_for_refusal(response)
                return response
            except (httpx.RequestError, NewsAgentError) as error:
                await anyio.sleep(self._pause_before_resending(error, backoff, repeatable))

    async def _fetch(self, record: type[Record], method: str, url: str, **parts: Any) -> Record:
        return self._parse(record, await self._send(method, url, **parts))

    async def _events(self, url: str, after: int) -> AsyncGenerator[Event, None]:
        """Yield a stream's events, rejoining it after the last one whenever it is cut."""
        backoff = Backoff(self._retry_seconds)
        while True:
            try:
                async with self._http.stream("GET", url, params={"after": after}) as response:
                    if not response.is_success:
                        await response.aread()
                    self._raise_for_refusal(response)
                    unfinished = b""
                    async for chunk in response.aiter_bytes():
                        if chunk.isspace():  # A keep-alive.
                            backoff.reset()
                        *lines, unfinished = (unfinished + chunk).split(b"\n")
                        for event in self._parse_events(lines):
                            if isinstance(event, DoneEvent):
                                yield event
                                return
                            if event.seq > after:
                                after = event.seq
                                backoff.reset()
                                yield event
                raise httpx.ReadError("the stream ended early")
            except (httpx.RequestError, NewsAgentError) as error:
                await anyio.sleep(self._pause_before_rejoining(error, backoff))

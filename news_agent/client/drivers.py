"""Carry out a call's steps, blocking or awaiting: all that differs between the two clients."""

import functools
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import AsyncExitStack, ExitStack
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import anyio
import httpx

from news_agent.client.session import Session
from news_agent.client.steps import Emit, Pause, Read, Send, Step, Steps
from news_agent.contract.events import Event

P = ParamSpec("P")
T = TypeVar("T")


class _Progress(Generic[T]):
    """Iterates over a call's steps, passing back each one's `outcome`: a value or an error."""

    result: T

    def __init__(self, steps: Steps[T]) -> None:
        self._steps = steps
        self.outcome: object = None

    def __iter__(self) -> Generator[Step, None, None]:
        while True:
            outcome, self.outcome = self.outcome, None
            try:
                if isinstance(outcome, Exception):
                    yield self._steps.throw(outcome)
                else:
                    yield self._steps.send(outcome)
            except StopIteration as end:
                self.result = end.value
                return


class Blocking(Session):
    @functools.cached_property
    def _http(self) -> httpx.Client:
        return httpx.Client(**self._http_options)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _events(self, call: _Progress[Any]) -> Generator[Event, None, None]:
        with ExitStack() as last_response:
            for step in call:
                try:
                    match step:
                        case Send():
                            last_response.close()
                            sending = self._http.stream(**self._request(step))
                            call.outcome = response = last_response.enter_context(sending)
                            body = response.iter_bytes()
                        case Read():
                            call.outcome = next(body, b"")
                        case Pause(seconds):
                            time.sleep(seconds)
                        case Emit(event):
                            yield event
                except httpx.RequestError as error:
                    call.outcome = error

    def _result(self, call: _Progress[T]) -> T:
        for _ in self._events(call):
            pass
        return call.result


def async_http(session: Session) -> httpx.AsyncClient:
    """A new HTTP client with the session's address and credentials."""
    return httpx.AsyncClient(**session._http_options)


class Awaiting(Session):
    @functools.cached_property
    def _http(self) -> httpx.AsyncClient:
        return async_http(self)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _events(self, call: _Progress[Any]) -> AsyncGenerator[Event, None]:
        async with AsyncExitStack() as last_response:
            for step in call:
                try:
                    match step:
                        case Send():
                            await last_response.aclose()
                            sending = self._http.stream(**self._request(step))
                            response = await last_response.enter_async_context(sending)
                            call.outcome, body = response, response.aiter_bytes()
                        case Read():
                            call.outcome = await anext(body, b"")
                        case Pause(seconds):
                            await anyio.sleep(seconds)
                        case Emit(event):
                            yield event
                except httpx.RequestError as error:
                    call.outcome = error

    async def _result(self, call: _Progress[T]) -> T:
        async for _ in self._events(call):
            pass
        return call.result


def _bind(steps: Callable[..., Steps[Any]], client: Session, drive: Callable[..., Any]) -> Any:
    method = steps.__get__(client)

    @functools.wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        return drive(_Progress(method(*args, **kwargs)))

    return call


class route(Generic[P, T]):
    """Makes a method that returns its result on `Client`, and a coroutine on `AsyncClient`."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self._steps = steps

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Blocking | Awaiting | None, owner: type) -> Any:
        return self._steps if client is None else _bind(self._steps, client, client._result)


class event_route(Generic[P]):
    """Makes a method that gives its events to `for` on `Client`, and to `async for`."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[None]]) -> None:
        self._steps = steps

    @overload
    def __get__(
        self, client: Blocking, owner: type
    ) -> Callable[P, Generator[Event, None, None]]: ...
    @overload
    def __get__(
        self, client: Awaiting, owner: type
    ) -> Callable[P, AsyncGenerator[Event, None]]: ...
    def __get__(self, client: Blocking | Awaiting | None, owner: type) -> Any:
        return self._steps if client is None else _bind(self._steps, client, client._events)

"""A dispatcher hands admitted runs to this process, and finds those that nobody will finish."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, select

from news_agent.store.tables import runs

Execute = Callable[[str, int], Awaitable[None]]


class Stall(NamedTuple):
    run_id: str
    attempt: int
    cause: Literal["process_gone", "dropped", "in_our_way"]
    """`dropped`: this process gave the attempt up while the database was away.

    `in_our_way`: nobody takes it, and a run that only this process may execute waits behind it.
    """


class Dispatcher(ABC):
    name: str
    """This process, as the `owner` of runs. Known once the dispatcher is running."""
    sweep_seconds: float

    def __init__(self, execute: Execute, *, own_runs_only: bool) -> None:
        self._execute = execute
        self._own_runs_only = own_runs_only
        self._stopping = False
        self._in_hand: set[tuple[str, int]] = set()
        self._suspected: set[Stall] = set()

    @property
    def owner(self) -> str | None:
        """Who may execute the runs that this process starts. None: anybody."""
        return self.name if self._own_runs_only else None

    @abstractmethod
    def running(self) -> AbstractAsyncContextManager[None]: ...

    def stop_taking_work(self) -> None:
        self._stopping = True

    async def stalled(self) -> list[Stall]:
        suspects = await self._suspects()
        found = {stall for stall in suspects if (stall.run_id, stall.attempt) not in self._in_hand}
        # An attempt may be just between two hands, so only a death is believed the first time.
        before, self._suspected = self._suspected, found
        return [stall for stall in found if stall.cause == "process_gone" or stall in before]

    @abstractmethod
    async def _suspects(self) -> list[Stall]:
        """List the runs that may be stalled, counting all of our own attempts as dropped."""

    def _is_in_our_way(self) -> ColumnElement[bool]:
        ours = runs.alias()
        threads = select(ours.c.thread_key).where(
            ours.c.place.is_not(None), ours.c.owner == self.name
        )
        return (
            runs.c.priority.is_not(None) & runs.c.owner.is_(None) & runs.c.thread_key.in_(threads)
        )

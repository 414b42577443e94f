"""What a call asks its client to do. A call does no I/O, so one serves both clients."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from news_agent.contract.events import Event

T = TypeVar("T")


@dataclass(frozen=True)
class Send:
    """Answered with the `httpx.Response`, whose body is not read yet."""

    method: str
    path: str
    query: Mapping[str, str | int | None] = field(default_factory=dict)
    body: Mapping[str, Any] | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Read:
    """Answered with more of the last response's body, or with nothing at its end."""


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Emit:
    """Hand an event to the caller."""

    event: Event


Step: TypeAlias = Send | Read | Pause | Emit
Steps: TypeAlias = Generator[Step, Any, T]

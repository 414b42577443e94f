"""How the providers and caches fared during one tool call.

The tools server sends this in the result's `_meta`, so the agent can count it even when the
server is a child process that nobody could scrape.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

META_KEY = "news-tools/outcomes"

Part = Literal["provider", "cache"]
Outcome = tuple[Part, str, str]
"""The kind of part, its name, and `ok`, an error code, `hit` or `miss`."""

_noted: ContextVar[list[Outcome] | None] = ContextVar("outcomes", default=None)


@contextmanager
def collecting_outcomes() -> Iterator[list[Outcome]]:
    outcomes: list[Outcome] = []
    token = _noted.set(outcomes)
    try:
        yield outcomes
    finally:
        _noted.reset(token)


def note_outcome(part: Part, name: str, outcome: str) -> None:
    if (outcomes := _noted.get()) is not None:
        outcomes.append((part, name, outcome))

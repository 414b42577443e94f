"""Where a run keeps replies that it may use again."""

from typing import Protocol

from pydantic import JsonValue


class Cache(Protocol):
    """One user's expiring entries. They are erased with the thread that wrote them."""

    async def get(self, key: str) -> JsonValue | None: ...

    async def put(self, key: str, value: JsonValue, *, seconds: float) -> None: ...

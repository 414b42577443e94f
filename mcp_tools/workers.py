"""Run parsers in the worker pool, and report their failures as tool errors."""

from typing import Self

from mcp_tools.errors import ToolError
from news_common.files import ConfigError
from news_common.workers import CallFailed, WorkerDied, WorkerPool

_MOST_SLOW_CALLS = 6
_MEMORY_BYTES = 2 * 2**30


class Parsers:
    """The warm processes that parse pages and feeds."""

    def __init__(self, count: int, seconds: float) -> None:
        self._seconds = seconds
        self._pool = WorkerPool(
            count,
            seconds=seconds,
            slow_calls=_MOST_SLOW_CALLS,
            memory_bytes=_MEMORY_BYTES,
            preload=["mcp_tools.pages.parse"],
        )

    async def __aenter__(self) -> Self:
        await self._pool.warm_up()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close()

    async def run(self, function: str, *arguments: object) -> bytes:
        try:
            return await _run(self._pool, function, *arguments)
        except TimeoutError as error:
            message = f"Parsing took more than {self._seconds:g} s (NEWS_TOOLS_PARSE_SECONDS)."
            raise ToolError("unreadable", message) from error


async def run_unlimited(function: str, *arguments: object) -> bytes:
    """Run long work, such as indexing an archive, in a process of its own with no deadline."""
    async with WorkerPool(1, seconds=None) as pool:
        return await _run(pool, function, *arguments)


async def _run(pool: WorkerPool, function: str, *arguments: object) -> bytes:
    try:
        return await pool.run(function, *arguments)
    except WorkerDied as error:
        raise ToolError("unreadable", "The parser crashed on it.") from error
    except CallFailed as error:
        if error.is_a(ToolError):
            raise ToolError(error.code, error.message) from None
        if error.is_a(ConfigError):
            raise ToolError("misconfigured", error.message) from None
        # Only the class is told, since a parser's message quotes its input.
        raise ToolError("unreadable", f"It could not be parsed ({error.class_name}).") from None

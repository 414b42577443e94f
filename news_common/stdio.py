"""Serve MCP on standard input and output, until the input closes."""

import io
import json
import sys
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from news_common.text import storable


class _Requests(io.TextIOWrapper):
    """Repairs lone surrogates, which JavaScript can send and the SDK would never answer."""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        if "\\ud" in line.lower():
            with suppress(ValueError):
                return storable(json.dumps(json.loads(line), ensure_ascii=False))
        return line


def stdio_streams() -> AbstractAsyncContextManager[tuple[Any, Any]]:
    """Open the SDK's streams of requests and replies."""
    lines = _Requests(sys.stdin.buffer, encoding="utf-8", errors="replace")
    return stdio_server(anyio.wrap_file(lines))


async def serve_stdio(server: Server[Any, Any]) -> None:
    async with stdio_streams() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())

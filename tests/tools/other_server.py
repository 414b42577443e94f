"""Someone else's MCP server: one argument a tool, plain text, and ways to misbehave."""

import asyncio
import os
import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP

server = FastMCP("other", log_level="ERROR", port=int(sys.argv[1]) if sys.argv[1:] else 0)


def is_first_time(mark):
    first = not mark.exists()
    mark.touch()
    return first


async def misbehave(order):
    """`die-once PATH` dies unless PATH exists, and makes it."""
    if order == "hang":
        await asyncio.Event().wait()
    if order.startswith("die-once ") and is_first_time(Path(order[9:])):
        await asyncio.sleep(0.1)
        os._exit(1)


@server.tool(structured_output=False)
async def get_latest_news(keywords: str):
    await misbehave(keywords)
    return f"Title: On {keywords}\nURL: https://news.example/{os.getpid()}\nSummary: It closed."


@server.tool(structured_output=False)
def scrape_website(link: str):
    return f"# A page\n\nThe text of {link}."


@server.tool()
async def act(order: str) -> str:
    await misbehave(order)
    if order == "fail":
        raise ValueError("The ledger is locked.")
    return f"Done in {Path.cwd()}."


@server.tool(name="env.list")
def environment() -> str:
    return "\n".join(f"{name}={value}" for name, value in os.environ.items())


if __name__ == "__main__":
    server.run("streamable-http" if sys.argv[1:] else "stdio")

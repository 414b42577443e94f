"""The MCP server on standard input and output, for one local user."""

import asyncio

from news_agent.api.mcp_door.server import AgentServer
from news_agent.api.serving import open_serving
from news_agent.settings import Settings


def serve_stdio(settings: Settings) -> None:
    """Serve until the client closes standard input. Logs must go to standard error."""

    async def serve() -> None:
        async with open_serving(settings, own_runs_only=True) as serving:
            await AgentServer(serving).run_stdio_async()

    asyncio.run(serve())

"""The MCP server on standard input and output, for one local user."""

import asyncio

from news_agent.api.mcp_door.server import AgentServer
from news_agent.service import open_service
from news_agent.settings import Settings


def serve_stdio(settings: Settings) -> None:
    """Serve until the client closes standard input. Logs must go to standard error."""

    async def serve() -> None:
        async with open_service(settings, own_runs_only=True) as service:
            await AgentServer(service).run_stdio_async()

    asyncio.run(serve())

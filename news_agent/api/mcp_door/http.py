"""The MCP server at `/mcp`. It keeps no session, so any replica can take any request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Request, Response
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from news_agent.api.access import is_local_only
from news_agent.api.dependencies import Running
from news_agent.api.identity import Caller
from news_agent.api.mcp_door.server import AgentServer
from news_agent.contract.users import LOCAL_USER
from news_agent.service import Service

router = APIRouter(include_in_schema=False)


@asynccontextmanager
async def open_sessions(service: Service) -> AsyncIterator[StreamableHTTPSessionManager]:
    server = AgentServer(service)
    server.streamable_http_app()  # The SDK makes its manager only here.
    async with server.session_manager.run():
        yield server.session_manager


class _Transport(Response):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].state.mcp_sessions.handle_request(scope, receive, send)


# Only POST: with no session, the server has nothing to push down a GET stream.
@router.post("/mcp")
@router.post("/mcp/")
async def call(request: Request, caller: Caller, service: Running) -> Response:
    user = caller.user_or(LOCAL_USER if is_local_only(service.settings) else None)
    # As a tool error inside a 200, no gateway would know to try another replica.
    service.runs.refuse_while_draining()
    request.state.user = user
    return _Transport()

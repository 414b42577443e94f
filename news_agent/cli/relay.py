"""Relay an MCP client's stdio to a running service's `/mcp`."""

import anyio
import httpx
from anyio.abc import ObjectSendStream
from mcp import types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from news_agent.client import Client
from news_agent.client.session import async_http
from news_common.stdio import stdio_streams


async def relay_stdio(client: Client) -> None:
    async with (
        async_http(client) as http,
        stdio_streams() as (incoming, outgoing),
        outgoing,
        anyio.create_task_group() as requests,
    ):
        async for received in incoming:
            # The service keeps no session, so notifications have nobody to go to.
            if isinstance(received, SessionMessage):
                request = received.message.root
                if isinstance(request, types.JSONRPCRequest):
                    requests.start_soon(_relay, http, client.url, request, outgoing)


async def _relay(
    http: httpx.AsyncClient,
    url: str,
    request: types.JSONRPCRequest,
    outgoing: ObjectSendStream[SessionMessage],
) -> None:
    """Forward one request on a transport of its own, so that a failure cannot end the relay."""
    cause = "the reply was cut off"
    try:
        async with streamable_http_client(f"{url}/mcp", http_client=http) as (replies, sender, _):
            await sender.send(SessionMessage(types.JSONRPCMessage(request)))
            while True:
                # The transport says nothing when a reply breaks off.
                with anyio.fail_after(http.timeout.read):
                    reply = await replies.receive()
                if not isinstance(reply, SessionMessage):
                    break
                await outgoing.send(reply)
                if isinstance(reply.message.root, types.JSONRPCResponse | types.JSONRPCError):
                    return
    except* (httpx.HTTPError, anyio.EndOfStream, TimeoutError) as failures:
        cause = str(failures.exceptions[0]).partition("\n")[0] or cause
    error = types.ErrorData(code=types.INTERNAL_ERROR, message=f"No answer from {url}: {cause}.")
    failure = types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
    await outgoing.send(SessionMessage(types.JSONRPCMessage(failure)))

"""Serve MCP over HTTP: a health route, a bearer token, and checks on Host and Origin."""

import socket
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from mcp_tools.errors import ErrorCode
from mcp_tools.settings import Settings
from news_common import listening
from news_common.domains import host_of, is_loopback
from news_common.files import ConfigError
from news_common.settings import is_secret
from news_common.tracing import flush_spans

_MAX_REQUEST_BYTES = 1_000_000


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    if not (is_loopback(host) or settings.token or settings.trust_network):
        raise ConfigError(
            f"Refusing to listen on {host} without NEWS_TOOLS_TOKEN. Set it, or set "
            "NEWS_TOOLS_TRUST_NETWORK=true if only trusted clients can reach this address."
        )
    return listening.listen(host, port, host_option="--host", port_option="--port")


async def serve_http(server: Server[Any, Any], listener: socket.socket, settings: Settings) -> None:
    # Stateless, so that any replica can answer and a restart costs clients nothing.
    sessions = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=_MAX_REQUEST_BYTES
    )
    door = _Door(settings, on_loopback=is_loopback(listener.getsockname()[0]))

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (door.own_reply(scope) or sessions.handle_request)(scope, receive, send)

    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    async with sessions.run():
        await _Uvicorn(config).serve([listener])


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        flush_spans()  # Uvicorn then dies of its signal, which skips the exit handlers.


class _Door:
    def __init__(self, settings: Settings, *, on_loopback: bool) -> None:
        self._tokens = settings.token, settings.token_old
        self._hosts = {host_of(host) for host in settings.allowed_hosts}
        # Off loopback the server is reached by names it cannot guess, such as a compose service's.
        self._any_host = "*" in self._hosts or not (on_loopback or self._hosts)

    def own_reply(self, scope: Scope) -> Response | None:
        """The reply to anything but an admitted MCP request."""
        path, headers = scope["path"].rstrip("/"), Headers(scope=scope)
        if path == "/healthz":
            return JSONResponse({"status": "ok"})
        if path != "/mcp":
            return _problem(404, "not_found", "MCP is served at /mcp.")
        if not (self._any_host or self._knows(headers.get("host", ""))):
            return _problem(421, "unknown_host", "Add this Host to NEWS_TOOLS_ALLOWED_HOSTS.")
        # Browsers send Origin with every POST, so this also stops DNS rebinding.
        if "origin" in headers and not self._knows(headers["origin"]):
            return _problem(403, "unknown_origin", "Add this Origin to NEWS_TOOLS_ALLOWED_HOSTS.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        admitted = scheme.lower() == "bearer" and is_secret(token, *self._tokens)
        if any(self._tokens) and not admitted:
            detail = "Send NEWS_TOOLS_TOKEN as a bearer token."
            return _problem(401, "unauthenticated", detail, {"WWW-Authenticate": "Bearer"})
        if scope["method"] != "POST":
            return _problem(405, "method_not_allowed", "Use POST.", {"Allow": "POST"})
        return None

    def _knows(self, address: str) -> bool:
        host = host_of(address)
        return host in self._hosts or is_loopback(host)


def _problem(
    status: int, code: ErrorCode, detail: str, headers: dict[str, str] | None = None
) -> Response:
    body = {"status": status, "code": code, "detail": detail}
    return JSONResponse(body, status, headers, media_type="application/problem+json")

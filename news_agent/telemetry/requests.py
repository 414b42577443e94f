"""One log line, one count and one span for each HTTP request.

A request is named by its route, never by its path or query: those can hold a feed's token.
"""

from collections.abc import Collection, Iterable
from http import HTTPMethod
from time import perf_counter
from urllib.parse import unquote

import structlog
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from news_agent.telemetry import metrics
from news_common.tracing import annotate, span, trace_context

log = structlog.get_logger()

_CLIENT_LEFT = 499  # As nginx logs it.
_LONGEST_ID = 200


class WatchRequests:
    """Logs, counts and traces each request. Its span becomes the parent of any run started."""

    def __init__(self, app: ASGIApp, probes: Collection[str]) -> None:
        self._app = app
        self._probes = probes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif scope["path"].removeprefix(scope.get("root_path", "")) in self._probes:
            await self._watch(scope, receive, send, probe=True)
        else:
            trace = scope["state"]["trace"]
            with span("HTTP", kind="SERVER", parent=trace):
                trace |= trace_context()
                await self._watch(scope, receive, send, probe=False)

    async def _watch(self, scope: Scope, receive: Receive, send: Send, *, probe: bool) -> None:
        started = perf_counter()
        status = _CLIENT_LEFT
        headers: Iterable[tuple[bytes, bytes]] = ()

        async def send_noting_start(message: Message) -> None:
            nonlocal status, headers
            if message["type"] == "http.response.start":
                status, headers = message["status"], message.get("headers", ())
                metrics.HTTP_SECONDS.labels(_route(scope)).observe(perf_counter() - started)
            await send(message)

        try:
            await self._app(scope, receive, send_noting_start)
        finally:
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "_OTHER"
            route = _route(scope)
            metrics.HTTP_REQUESTS.labels(method, route, status).inc()
            write = log.debug if probe and status < 400 else log.info
            ms = round((perf_counter() - started) * 1000, 1)
            write(
                "request", method=method, route=route, status=status, ms=ms, **_ids(scope, headers)
            )
            if not probe:
                _describe_span(scope, method, route, status)


def _route(scope: Scope) -> str:
    return getattr(scope.get("route"), "path_format", "unrouted")


def _ids(scope: Scope, reply_headers: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    state, in_path = scope["state"], scope.get("path_params", {})
    ids = {k: unquote(in_path[k][:_LONGEST_ID]) for k in ("run_id", "thread_id") if k in in_path}
    if started := dict(reply_headers).get(b"x-run-id"):
        ids["run_id"] = started.decode()
    if parent := state["trace"].get("traceparent"):
        ids["traceparent"] = parent
    if code := state.get("error_code"):
        ids["code"] = code
    return ids


def _describe_span(scope: Scope, method: str, route: str, status: int) -> None:
    annotate(
        {
            "http.request.method": method,
            "http.route": route,
            "http.response.status_code": status,
            "url.scheme": scope.get("scheme", "http"),
            "news_agent.request.id": scope["state"]["trace"]["request_id"],
        },
        name=f"{method} {route}",
        error=str(status) if status >= 500 else None,
    )

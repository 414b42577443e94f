"""What every request passes through. It gets its ids, and then meets the gate."""

import re
import uuid

import structlog
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from news_agent.api.access import admit
from news_agent.api.bodies import read_body
from news_agent.api.identity import named_user
from news_agent.api.paths import keep_encoded
from news_agent.api.problems import error_response
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.settings import Settings
from news_common.shares import Shares, acting_for

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[\w.:=/+;-]{1,128}", re.ASCII)
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


class RequestIds:
    """Keeps the gateway's request id or makes one, for the reply, the logs and the run."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        given = headers.get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        trace = {"request_id": request_id}
        if _TRACEPARENT.fullmatch(parent := headers.get("traceparent", "")):
            trace["traceparent"] = parent
            if vendors := headers.get("tracestate"):
                trace["tracestate"] = vendors
        scope.setdefault("state", {})["trace"] = trace

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    *message.get("headers", ()),
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id):
            await self._app(scope, receive, send_with_id)


class Gate:
    """Admits the caller, vets the body, and turns whatever is raised into an error reply."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._parsing = Shares(2, per_user=1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        keep_encoded(scope)
        replying = False

        async def send_noting_start(message: Message) -> None:
            nonlocal replying
            replying = True
            await send(message)

        try:
            request = Request(scope, receive)
            admit(request, self._settings)
            with acting_for(named_user(request.headers)):
                body = await read_body(request, self._settings, self._parsing)
                await self._app(scope, _replay(body, receive), send_noting_start)
        except ClientDisconnect:
            return
        except Exception as error:
            if replying:
                raise
            await error_response(public_error(error), scope)(scope, receive, send)


def public_error(error: Exception) -> NewsAgentError:
    """Return the error to show a caller. Only our own have messages that are safe to show."""
    if isinstance(error, NewsAgentError):
        return error
    log.error("request.failed", exc_info=error)
    return NewsAgentError(ErrorCode.INTERNAL_ERROR, "The service failed. Its log has the cause.")


def _replay(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay

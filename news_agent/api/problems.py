"""Every failure as `application/problem+json` (RFC 9457), or in OpenAI's shape at that door."""

import math
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from typing import Any, Self

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Match
from starlette.types import Scope

from news_agent.api.links import address
from news_agent.api.openai_door.errors import OPENAI_PATHS, ErrorReply, openai_status
from news_agent.api.paths import RESOURCE_METADATA_PATH, route_path
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_common.text import one_line, storable

PROBLEM_JSON = "application/problem+json"
_MOST_FAULTS = 10
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class Fault(BaseModel, frozen=True):
    field: str
    message: str


class Problem(BaseModel, frozen=True):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="What went wrong and what to do, for a person to read.")
    code: str = Field(description="Stable: branch on this.")
    request_id: str
    errors: list[Fault] | None = Field(None, description="With `invalid_request`: each field.")


class InvalidFields(NewsAgentError):
    """Names each invalid field, but not its value, which may be huge, private or unencodable."""

    def __init__(self, errors: Sequence[Mapping[str, Any]]) -> None:
        self.faults = [
            Fault(field=_field(error["loc"]), message=_cause(error))
            for error in errors[:_MOST_FAULTS]
        ]
        message = "; ".join(f"{fault.field}: {fault.message}" for fault in self.faults)
        super().__init__(ErrorCode.INVALID_REQUEST, message)

    @classmethod
    def of(cls, field: str, cause: str) -> Self:
        return cls([{"loc": [field], "type": "value_error", "msg": cause}])


def _field(location: Iterable[object]) -> str:
    return one_line(storable(".".join(map(str, location))), 100) or "body"


def _cause(error: Mapping[str, Any]) -> str:
    if error["type"] == "string_unicode":
        return "must not contain lone surrogates"
    return one_line(storable(error["msg"].removeprefix("Value error, ")), 300)


def error_response(error: NewsAgentError, scope: Scope) -> Response:
    scope["state"]["error_code"] = error.code  # For the request's log line.
    headers = {}
    if error.status == 401 and route_path(scope).startswith("/admin/"):
        headers["WWW-Authenticate"] = "Bearer"
    if error.status == 401 and route_path(scope).startswith("/mcp"):
        metadata = address(Request(scope), f"{RESOURCE_METADATA_PATH}/mcp")
        headers["WWW-Authenticate"] = f'Bearer resource_metadata="{metadata}"'
    if error.retry_after is not None or error.status in (429, 503):
        headers["Retry-After"] = str(max(1, math.ceil(error.retry_after or 1)))
    faults = error.faults if isinstance(error, InvalidFields) else None
    if route_path(scope).startswith(OPENAI_PATHS):
        reply = ErrorReply.of(error, param=faults[0].field if faults else None)
        return Response(reply.model_dump_json(), openai_status(error), headers, "application/json")
    problem = Problem(
        title=HTTPStatus(error.status).phrase,
        status=error.status,
        detail=storable(error.message),
        code=error.code,
        request_id=scope["state"]["trace"]["request_id"],
        errors=faults,
    )
    return Response(problem.model_dump_json(exclude_none=True), error.status, headers, PROBLEM_JSON)


def answer_errors_as_problems(app: FastAPI) -> None:
    """Handle FastAPI's own errors. A `NewsAgentError` travels out to the gate instead."""

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        # A location starts with where the value came from: body, query, path or header.
        errors = [{**each, "loc": each["loc"][1:]} for each in error.errors()]
        return error_response(InvalidFields(errors), request.scope)

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        if error.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
            message = "There is no such route. GET /openapi.json lists them."
            return error_response(NewsAgentError(ErrorCode.NOT_FOUND, message), request.scope)
        allowed = ", ".join(_allowed_methods(app, request.scope))
        refusal = NewsAgentError(ErrorCode.METHOD_NOT_ALLOWED, f"This route takes {allowed}.")
        response = error_response(refusal, request.scope)
        response.headers["Allow"] = allowed
        return response


def _allowed_methods(app: FastAPI, scope: Scope) -> list[str]:
    """List the methods that the path takes; the router names those of its first route only."""
    return [
        method
        for method in _METHODS
        if any(route.matches({**scope, "method": method})[0] is Match.FULL for route in app.routes)
    ]

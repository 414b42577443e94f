"""What FastAPI cannot see by itself in the OpenAPI document: events, problems and headers."""

import json
import re
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from news_agent.api.access import OPEN_PATHS
from news_agent.api.openai_door.errors import OPENAI_PATHS, ErrorReply
from news_agent.api.problems import PROBLEM_JSON, Problem
from news_agent.api.streams import JSON, NDJSON, SSE
from news_agent.contract.errors import ErrorCode
from news_agent.contract.events import EVENT_ADAPTER

_SCHEMAS = "#/components/schemas/"
_QUESTION = "What happened at the port today?"
# What the explorer offers to send. By itself it would fill every field with "string".
_EXAMPLES = {
    "ask": {"user_id": "u1", "thread_id": "1", "query": _QUESTION},
    "start_run": {"query": _QUESTION, "reply": "wait"},
    "create_chat_completion": {"messages": [{"role": "user", "content": _QUESTION}]},
    "create_response": {"input": _QUESTION},
}


def reference(name: str) -> dict[str, Any]:
    return {"$ref": _SCHEMAS + name}


def header(description: str) -> dict[str, Any]:
    return {"description": description, "schema": {"type": "string"}}


RUN_ID_HEADER = {"X-Run-Id": header("The run, to rejoin, cancel or export it by.")}
EVENT_STREAM: dict[str, Any] = {
    "description": "One `Event` a line, or as the data of each server-sent event, where `seq` is "
    "the id. During silence NDJSON sends a space and SSE a comment. A stream that ends without "
    "`done` was cut: rejoin it after the last `seq`.",
    "headers": RUN_ID_HEADER,
    "content": {
        NDJSON: {"schema": {"type": "string"}, "x-itemSchema": reference("Event")},
        SSE: {"schema": {"type": "string"}, "x-itemSchema": reference("Event")},
    },
}


def complete_document(app: FastAPI, *, gated: bool) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _complete(generate(), gated)

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(document: dict[str, Any], gated: bool) -> dict[str, Any]:
    components = document["components"]
    schemas = components["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    adapters: dict[str, TypeAdapter[Any]] = {
        "Event": EVENT_ADAPTER,
        "Problem": TypeAdapter(Problem),
        "ErrorReply": TypeAdapter(ErrorReply),
    }
    for name, adapter in adapters.items():
        schema = adapter.json_schema(mode="serialization", ref_template=_SCHEMAS + "{model}")
        for part, definition in [*schema.pop("$defs", {}).items(), (name, schema)]:
            schemas.setdefault(part, definition)
    schemas["Problem"]["properties"]["code"]["examples"] = [code.value for code in ErrorCode]
    secret = {
        "type": "apiKey",
        "in": "header",
        "name": "X-Gateway-Secret",
        "description": "The gateway adds it. Needed when `NEWS_AGENT_GATEWAY_SECRET` is set.",
    }
    key = {
        "type": "http",
        "scheme": "bearer",
        "description": "What a client gives the gateway: an API key, or a token from sign-in.",
    }
    components["securitySchemes"] = {"BearerKey": key, "GatewaySecret": secret}
    document["security"] = [{}, {"BearerKey": []}]
    for path, operations in document["paths"].items():
        for operation in operations.values():
            if gated and path not in OPEN_PATHS:
                operation["security"] = [{"BearerKey": []}, {"GatewaySecret": []}]
            _complete_operation(operation, speaks_openai=path.startswith(OPENAI_PATHS))
    for name in _request_schemas(document):
        _describe_defaults(schemas[name])
    return document


def _request_schemas(document: dict[str, Any]) -> set[str]:
    """Name the schemas that request bodies are made of."""
    paths, schemas = document["paths"].values(), document["components"]["schemas"]
    unread = [operation.get("requestBody") for path in paths for operation in path.values()]
    names: set[str] = set()
    while unread:
        found = set(re.findall(f'"{_SCHEMAS}([^"]+)"', json.dumps(unread))) - names
        names |= found
        unread = [schemas[name] for name in found]
    return names


def _describe_defaults(schema: dict[str, Any]) -> None:
    """Move each `default` aside, because openapi-typescript makes such a field required."""
    for field in schema.get("properties", {}).values():
        if "default" in field:
            default = field["x-default"] = field.pop("default")
            said = f"Default: `{json.dumps(default)}`."
            field["description"] = f"{field.get('description', '')} {said}".lstrip()


def _complete_operation(operation: dict[str, Any], *, speaks_openai: bool) -> None:
    media_type, shape = (JSON, "ErrorReply") if speaks_openai else (PROBLEM_JSON, "Problem")
    if example := _EXAMPLES.get(operation["operationId"]):
        operation["requestBody"]["content"][JSON]["example"] = example
    responses = operation["responses"]
    responses.pop("422", None)
    for statuses, meaning in (("4XX", "The request is refused."), ("5XX", "The service failed.")):
        responses[statuses] = {
            "description": f"{meaning} `code` says why.",
            "headers": {"Retry-After": header("With 429 and 503: seconds to wait.")},
            "content": {media_type: {"schema": reference(shape)}},
        }
    for response in responses.values():
        response["headers"] = {
            **response.get("headers", {}),
            "X-Request-Id": header("The one you sent, or a new one. The logs carry it."),
        }

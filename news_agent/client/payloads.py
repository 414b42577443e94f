"""Build the paths and bodies of requests, and read the replies that are not plain records."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import EmailMessage
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter

from news_agent.contract.answers import File
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import WarningEvent
from news_agent.contract.records import Run
from news_agent.contract.requests import RunRequest
from news_agent.contract.watches import WatchSpec
from news_common.text import storable

_RUN_OPTIONS = RunRequest.model_fields.keys() - {"user_id", "query", "reply", "events"}
_WARNINGS = TypeAdapter(list[WarningEvent])


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    content: bytes
    warnings: list[WarningEvent]


def path(*parts: str) -> str:
    """Join a path under `/v1`. Dots are escaped too, or an id such as `..` would change it."""
    if not all(parts):
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, "An id must not be empty.")
    escaped = (quote(storable(str(part)), safe="").replace(".", "%2E") for part in parts)
    return "/v1/" + "/".join(escaped)


def file_path(file: File) -> str:
    """Return the file's route, without any public address: this client may use another."""
    return "/" + re.sub(r".*(?=/v1/(?:runs|threads)/[^/]+/export)", "", file.path).lstrip("/")


def without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def run_body(query: str, options: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := options.keys() - _RUN_OPTIONS:
        raise TypeError(f"Not an option of a run: {', '.join(sorted(unknown))}.")
    return {**without_none(options), "query": query, "reply": "background"}


def export_request(format: str, shape: Mapping[str, Any]) -> dict[str, Any]:
    """Choose how to ask for a file: a logo does not fit in an address."""
    options = without_none({"format": format, **shape})
    if isinstance(logo := options.get("logo"), bytes):
        options["logo"] = base64.b64encode(logo).decode()
    return {"method": "POST", "body": options} if logo else {"method": "GET", "query": options}


def watch_fields(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    if unknown := fields.keys() - WatchSpec.model_fields.keys():
        raise TypeError(f"Not an option of a watch: {', '.join(sorted(unknown))}.")
    return fields


def unless_failed(run: Run) -> Run:
    """Return the run, or raise its error if it failed."""
    if run.error and run.status == "failed":
        raise NewsAgentError(run.error.code, run.error.message, node_name=run.error.node_name)
    return run


def read_download(response: httpx.Response) -> Download:
    offer = EmailMessage()
    offer["Content-Disposition"] = response.headers.get("Content-Disposition", "attachment")
    return Download(
        name=offer.get_filename("export"),
        media_type=response.headers.get("Content-Type", "application/octet-stream"),
        content=response.content,
        warnings=_WARNINGS.validate_json(response.headers.get("X-Export-Warnings", "[]")),
    )

"""Read a request's body, and refuse whatever is not an upload or JSON of a sane size."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import NoReturn

from starlette.datastructures import UploadFile
from starlette.requests import Request

from news_agent.api.paths import is_upload
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.runs.limits import document_too_large
from news_agent.settings import Settings
from news_common.shares import Shares
from news_common.text import one_line, storable

# Far below the depth at which the parsers that read a stored request give up.
MAX_DEPTH = 64
_LARGE_BYTES = 16_384
_REST_FACTOR = 5
_FORM_ENVELOPE_BYTES = 16_384


async def read_body(request: Request, settings: Settings, parsing: Shares) -> bytes:
    """Return the body without its byte order mark, or nothing when there is no body."""
    max_bytes, too_large = settings.max_body_bytes, _too_large(settings.max_body_bytes)
    if takes_files := is_upload(request.scope):
        max_bytes = settings.max_document_bytes + _FORM_ENVELOPE_BYTES
        too_large = document_too_large(settings)
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > max_bytes:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    if not body:
        return b""
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        message = "Send the body uncompressed, with no `Content-Encoding`."
        raise NewsAgentError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
    if not is_json(media_type_of(request)):
        if takes_files:
            return bytes(body)
        # Any web page could post another media type to loopback unasked.
        message = "Send the body as JSON, with `Content-Type: application/json`."
        raise NewsAgentError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
    content = bytes(body).removeprefix(b"\xef\xbb\xbf")
    async with _in_turn(parsing) if len(content) > _LARGE_BYTES else nullcontext():
        _require_json(content, settings)
    return content


@asynccontextmanager
async def _in_turn(parsing: Shares) -> AsyncIterator[None]:
    """Rest after work that blocks the event loop, so that one user takes only a part of it."""
    async with parsing.place():
        began = time.thread_time()
        try:
            yield
        finally:
            await asyncio.sleep(_REST_FACTOR * (time.thread_time() - began))


def _too_large(max_bytes: int) -> NewsAgentError:
    message = f"The body is larger than {max_bytes:,} bytes (NEWS_AGENT_MAX_BODY_BYTES)."
    return NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message, status=413)


def media_type_of(sent: Request | UploadFile) -> str:
    return sent.headers.get("content-type", "").partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    return media_type.startswith("application/") and media_type.endswith(("/json", "+json"))


def _require_json(content: bytes, settings: Settings) -> None:
    try:
        value = json.loads(content.decode(), parse_constant=_not_a_number)
    except UnicodeDecodeError as error:
        _malformed(f"is not UTF-8 (at byte {error.start})")
    except json.JSONDecodeError as error:
        _malformed(f"is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})")
    except ValueError:
        _malformed("has a number with too many digits")
    except RecursionError:
        _too_deep()
    _require_sane_shape(value, settings)


def _require_sane_shape(body: object, settings: Settings) -> None:
    """Bound depth and length before validation, whose cost for each item is far higher."""
    level: list[tuple[str, object]] = [("", body)]
    values = 0
    for _ in range(MAX_DEPTH + 1):
        parents = [(field, value) for field, value in level if isinstance(value, dict | list)]
        if not parents:
            return
        for field, parent in parents:
            values += len(parent)
            if len(parent) > (most := settings.max_list_items):
                _over(f"{_shown(field)} has {len(parent):,} items", most, "MAX_LIST_ITEMS")
            if values > (most := settings.max_body_values):
                _over("The body has too many items and fields", most, "MAX_BODY_VALUES")
        level = []
        for field, parent in parents:
            level += parent.items() if isinstance(parent, dict) else [(field, v) for v in parent]
    _too_deep()


def _shown(field: str) -> str:
    return one_line(storable(field), 100) or "The body"


def _over(fault: str, limit: int, setting: str) -> NoReturn:
    message = f"{fault}; the limit is {limit:,} (NEWS_AGENT_{setting})."
    raise NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message)


def _too_deep() -> NoReturn:
    _malformed(f"is nested more than {MAX_DEPTH} levels deep")


def _not_a_number(name: str) -> NoReturn:
    _malformed(f"is not valid JSON: {name} is not a number")


def _malformed(fault: str) -> NoReturn:
    raise NewsAgentError(ErrorCode.MALFORMED_JSON, f"The body {fault}.") from None

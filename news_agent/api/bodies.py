"""Read a request's body, and refuse whatever is not JSON of a sane size and depth."""

import json
from typing import NoReturn

from starlette.requests import Request

from news_agent.contract.errors import ErrorCode, NewsAgentError

# Far below the depth at which the parsers that read a stored request give up.
MAX_DEPTH = 64


async def read_json_body(request: Request, max_bytes: int) -> bytes:
    """Return the body without its byte order mark, or nothing when there is no body."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > max_bytes:
        raise _too_large(max_bytes)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise _too_large(max_bytes)
    if not body:
        return b""
    _require_json_type(request)
    content = bytes(body).removeprefix(b"\xef\xbb\xbf")
    _require_json(content)
    return content


def _too_large(max_bytes: int) -> NewsAgentError:
    message = f"The body is larger than {max_bytes:,} bytes (NEWS_AGENT_MAX_BODY_BYTES)."
    return NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message, status=413)


def _require_json_type(request: Request) -> None:
    """Refuse other media types, which any web page could post to loopback unasked."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if not (kind.startswith("application/") and kind.endswith(("/json", "+json"))):
        message = "Send the body as JSON, with `Content-Type: application/json`."
        raise NewsAgentError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        message = "Send the body uncompressed, with no `Content-Encoding`."
        raise NewsAgentError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)


def _require_json(content: bytes) -> None:
    try:
        too_deep = _is_too_deep(json.loads(content.decode(), parse_constant=_not_a_number))
    except UnicodeDecodeError as error:
        _malformed(f"is not UTF-8 (at byte {error.start})")
    except json.JSONDecodeError as error:
        _malformed(f"is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})")
    except ValueError:
        _malformed("has a number with too many digits")
    except RecursionError:
        too_deep = True
    if too_deep:
        _malformed(f"is nested more than {MAX_DEPTH} levels deep")


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return False
    return any(isinstance(item, dict | list) for item in level)


def _not_a_number(name: str) -> NoReturn:
    _malformed(f"is not valid JSON: {name} is not a number")


def _malformed(fault: str) -> NoReturn:
    raise NewsAgentError(ErrorCode.MALFORMED_JSON, f"The body {fault}.") from None

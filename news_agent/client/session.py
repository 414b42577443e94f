"""Talk to the service: who is asking, what a refusal means, and when to try again."""

import json
import random
import re
import time
from collections.abc import Mapping
from typing import Any, TypeVar, get_args
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from news_agent.client.steps import Emit, Pause, Read, Send, Steps
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import EVENT_ADAPTER, DoneEvent, Event, EventType
from news_agent.contract.users import LOCAL_USER
from news_common.domains import is_loopback
from news_common.text import storable

Record = TypeVar("Record", bound=BaseModel)

_CONNECT_SECONDS = 5
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_PASSING = (ErrorCode.SERVICE_UNAVAILABLE, ErrorCode.STORE_UNAVAILABLE)

# A gateway refuses with a bare status, where the service would give a code.
_GATEWAY_CODES = {
    400: ErrorCode.INVALID_REQUEST,
    401: ErrorCode.UNAUTHENTICATED,
    403: ErrorCode.FORBIDDEN,
    404: ErrorCode.NOT_FOUND,
    405: ErrorCode.METHOD_NOT_ALLOWED,
    413: ErrorCode.LIMIT_EXCEEDED,
    429: ErrorCode.LIMIT_EXCEEDED,
    502: ErrorCode.SERVICE_UNAVAILABLE,
    503: ErrorCode.SERVICE_UNAVAILABLE,
    504: ErrorCode.SERVICE_UNAVAILABLE,
}


class Session:
    def __init__(
        self,
        url: str = "http://127.0.0.1:8080",
        *,
        user_id: str = LOCAL_USER,
        api_key: str | None = None,
        gateway_secret: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60,
        retry_seconds: float = 60,
    ) -> None:
        """Connect to the service at `url`.

        `api_key` is for a gateway, which then decides the user; `gateway_secret` is for going
        straight to a service that expects a gateway. `timeout` is the silence after which a
        connection counts as cut, and `retry_seconds` is how long an outage may last.
        """
        address = _address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        identity = _header_bytes(
            {
                "X-User-Id": str(user_id),
                "Authorization": api_key and f"Bearer {api_key}",
                "X-Gateway-Secret": gateway_secret,
                **(headers or {}),
            }
        )
        self._http_options: dict[str, Any] = {
            "base_url": address,
            "headers": identity,
            "timeout": httpx.Timeout(timeout, connect=_CONNECT_SECONDS),
            "limits": httpx.Limits(max_connections=None),
            "trust_env": not is_loopback(address.host),
        }
        self._retry_seconds = retry_seconds
        self._has_answered = False

    def _request(self, send: Send) -> dict[str, Any]:
        query = {name: value for name, value in send.query.items() if value is not None}
        request = {"method": send.method, "url": send.path, "params": query or None}
        if send.body is None:
            return {**request, "headers": _header_bytes(send.headers)}
        # Escaped to ASCII, so that the service can name what is wrong with any text.
        content = json.dumps(send.body, default=to_jsonable_python)
        headers = _header_bytes({"Content-Type": "application/json", **send.headers})
        return {**request, "content": content, "headers": headers}

    def _fetch(self, record: type[Record], send: Send, *, repeatable: bool = True) -> Steps[Record]:
        _, content = yield from self._exchange(send, repeatable=repeatable)
        try:
            return record.model_validate_json(content)
        except ValidationError as error:
            raise self._foreign_reply() from error

    def _exchange(
        self, send: Send, *, repeatable: bool = True
    ) -> Steps[tuple[httpx.Response, bytes]]:
        """A request that would do harm if it arrived twice is repeated only if it never left."""
        outage = _Outage(self._retry_seconds)
        while True:
            try:
                response = yield from self._open(send)
                return response, (yield from _body())
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                # An address that never answered is more likely wrong than restarting.
                yield outage.pause(self._unreachable(error), hopeful=self._has_answered)
            except httpx.RequestError as error:
                yield outage.pause(self._unreachable(error), hopeful=repeatable)
            except NewsAgentError as error:
                yield outage.pause(error, hopeful=repeatable and error.code in _PASSING)

    def _follow(self, run_id: str, after: int) -> Steps[None]:
        outage = _Outage(self._retry_seconds)
        while True:
            try:
                yield from self._open(Send("GET", run_path(run_id, "events"), {"after": after}))
                unfinished = b""
                while chunk := (yield Read()):
                    *lines, unfinished = (unfinished + chunk).split(b"\n")
                    if chunk.isspace():
                        outage.end()
                    for event in filter(None, map(self._parse_event, lines)):
                        if isinstance(event, DoneEvent):
                            yield Emit(event)
                            return
                        if event.seq > after:
                            after = event.seq
                            outage.end()
                            yield Emit(event)
                raise httpx.ReadError("the stream ended early")
            except httpx.RequestError as error:
                yield outage.pause(self._unreachable(error), hopeful=self._has_answered)
            except NewsAgentError as error:
                yield outage.pause(error, hopeful=error.code in _PASSING or error.status == 429)

    def _open(self, send: Send) -> Steps[httpx.Response]:
        response: httpx.Response = yield send
        self._has_answered = True
        if not response.is_success:
            raise self._refusal(response, (yield from _body()))
        return response

    def _parse_event(self, line: bytes) -> Event | None:
        if not line.strip():
            return None
        try:
            fields = json.loads(line)
            known = fields["type"] in get_args(EventType)
            return EVENT_ADAPTER.validate_python(fields) if known else None
        except (ValueError, KeyError, TypeError) as error:
            raise self._foreign_reply() from error

    def _refusal(self, response: httpx.Response, content: bytes) -> NewsAgentError:
        status = response.status_code
        try:
            problem = json.loads(content)
            code, message = str(problem["code"]), str(problem["detail"])
        except (ValueError, KeyError, TypeError):
            code = _GATEWAY_CODES.get(status, ErrorCode.INTERNAL_ERROR)
            message = f"{self.url} answered {status} {response.reason_phrase}."
        wait = response.headers.get("Retry-After", "")
        retry_after = float(wait) if wait.isdecimal() else None
        return NewsAgentError(code, message, status=status, retry_after=retry_after)

    def _unreachable(self, error: httpx.RequestError) -> NewsAgentError:
        cause = str(error).rstrip(".") or type(error).__name__
        return NewsAgentError(ErrorCode.SERVICE_UNAVAILABLE, f"Cannot reach {self.url}: {cause}.")

    def _foreign_reply(self) -> NewsAgentError:
        message = f"{self.url} did not answer like a News Agent service. Check the address."
        return NewsAgentError(ErrorCode.INTERNAL_ERROR, message)


class _Outage:
    """Backs off, with jitter, until the outage has lasted too long."""

    def __init__(self, longest_seconds: float) -> None:
        self._longest_seconds = longest_seconds
        self.end()

    def end(self) -> None:
        self._deadline: float | None = None
        self._seconds = _FIRST_PAUSE_SECONDS

    def pause(self, error: NewsAgentError, *, hopeful: bool) -> Pause:
        now = time.monotonic()
        self._deadline = self._deadline or now + self._longest_seconds
        if not hopeful or now >= self._deadline:
            raise error
        seconds = max(self._seconds * random.uniform(0.5, 1), error.retry_after or 0)
        self._seconds = min(self._seconds * 2, _LONGEST_PAUSE_SECONDS)
        return Pause(min(seconds, self._deadline - now))


def _body() -> Steps[bytes]:
    chunks = []
    while chunk := (yield Read()):
        chunks.append(chunk)
    return b"".join(chunks)


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16:
            return address
    except (httpx.InvalidURL, UnicodeError):
        pass
    message = "The service's address must look like http://127.0.0.1:8080."
    raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)


def _header_bytes(headers: Mapping[str, str | None]) -> httpx.Headers:
    """Of two spellings of a name, the later wins. An empty value is not sent."""
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and (value or "").isprintable()):
            message = f"The header {name!a} has a character that HTTP cannot carry."
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)
    folded = {name.lower(): (value or "").strip() for name, value in headers.items()}
    return httpx.Headers({name: value for name, value in folded.items() if value}, "utf-8")


def is_on_this_machine(url: str) -> bool:
    return is_loopback(_address(url).host)


def path(*parts: str) -> str:
    """Ids are any text. Dots are escaped too, or an id such as `..` would change the path."""
    if not all(parts):
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, "An id must not be empty.")
    escaped = (quote(storable(str(part)), safe="").replace(".", "%2E") for part in parts)
    return "/v1/" + "/".join(escaped)


def run_path(run_id: str, *action: str) -> str:
    return path("runs", run_id, *action)

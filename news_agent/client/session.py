"""What both clients share: who is asking, what a reply means, and when to try again."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar, get_args

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from news_agent.client.backoff import Backoff
from news_agent.client.payloads import without_none
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import EVENT_ADAPTER, Event, EventType
from news_agent.contract.users import LOCAL_USER
from news_common.domains import is_loopback

Record = TypeVar("Record", bound=BaseModel)
_Failure = httpx.RequestError | NewsAgentError

_CONNECT_SECONDS = 5
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TEMPORARY = (ErrorCode.SERVICE_UNAVAILABLE, ErrorCode.STORE_UNAVAILABLE)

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

    def _request(
        self,
        method: str,
        url: str,
        *,
        query: Mapping[str, str | int | None] | None = None,
        body: Mapping[str, Any] | bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """Return the arguments of an httpx request."""
        request = {"method": method, "url": url, "params": without_none(query or {}) or None}
        if body is None:
            return {**request, "headers": _header_bytes(headers or {})}
        if isinstance(body, bytes):
            headers = {"Content-Type": "application/octet-stream", **(headers or {})}
            return {**request, "content": body, "headers": _header_bytes(headers)}
        # Escaped to ASCII, so that the service can name what is wrong with any text.
        content = json.dumps(body, default=to_jsonable_python)
        headers = {"Content-Type": "application/json", **(headers or {})}
        return {**request, "content": content, "headers": _header_bytes(headers)}

    def _parse(self, record: type[Record], response: httpx.Response) -> Record:
        try:
            return record.model_validate_json(response.content)
        except ValidationError as error:
            raise self._foreign_reply() from error

    def _parse_events(self, lines: Iterable[bytes]) -> Iterator[Event]:
        """Yield the lines' events, passing over those of a type that only a newer service has."""
        for line in filter(bytes.strip, lines):
            try:
                fields = json.loads(line)
                if fields["type"] not in get_args(EventType):
                    continue
                event = EVENT_ADAPTER.validate_python(fields)
            except (ValueError, KeyError, TypeError) as error:
                raise self._foreign_reply() from error
            yield event

    def _pause_before_resending(self, error: _Failure, backoff: Backoff, repeatable: bool) -> float:
        """Return the seconds to wait before a request's next attempt, or raise."""
        if isinstance(error, NewsAgentError):
            hopeful = repeatable and error.code in _TEMPORARY
        elif isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            # An address that never answered is more likely wrong than restarting.
            hopeful = self._has_answered
        else:
            hopeful = repeatable
        return self._pause(error, backoff, hopeful)

    def _pause_before_rejoining(self, error: _Failure, backoff: Backoff) -> float:
        """Return the seconds to wait before a stream is opened again, or raise."""
        if isinstance(error, NewsAgentError):
            return self._pause(error, backoff, error.code in _TEMPORARY or error.status == 429)
        return self._pause(error, backoff, self._has_answered)

    def _pause(self, error: _Failure, backoff: Backoff, hopeful: bool) -> float:
        failure = error if isinstance(error, NewsAgentError) else self._unreachable(error)
        if not hopeful:
            raise failure
        return backoff.next_pause(failure)

    def _raise_for_refusal(self, response: httpx.Response) -> None:
        self._has_answered = True
        if response.is_success:
            return
        status = response.status_code
        try:
            problem = json.loads(response.content)
            code, message = str(problem["code"]), str(problem["detail"])
        except (ValueError, KeyError, TypeError):
            code = _GATEWAY_CODES.get(status, ErrorCode.INTERNAL_ERROR)
            message = f"{self.url} answered {status} {response.reason_phrase}."
        wait = response.headers.get("Retry-After", "")
        retry_after = float(wait) if wait.isdecimal() else None
        raise NewsAgentError(code, message, status=status, retry_after=retry_after)

    def _unreachable(self, error: httpx.RequestError) -> NewsAgentError:
        cause = str(error).rstrip(".") or type(error).__name__
        return NewsAgentError(ErrorCode.SERVICE_UNAVAILABLE, f"Cannot reach {self.url}: {cause}.")

    def _foreign_reply(self) -> NewsAgentError:
        message = f"{self.url} did not answer like a News Agent service. Check the address."
        return NewsAgentError(ErrorCode.INTERNAL_ERROR, message)


def async_http(session: Session) -> httpx.AsyncClient:
    """Make a new HTTP client with the session's address and credentials."""
    return httpx.AsyncClient(**session._http_options)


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
    """Check and encode headers. Of two spellings of a name the later wins; blanks are left out."""
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and (value or "").isprintable()):
            message = f"The header {name!a} has a character that HTTP cannot carry."
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)
    folded = {name.lower(): (value or "").strip() for name, value in headers.items()}
    return httpx.Headers({name: value for name, value in folded.items() if value}, "utf-8")


def is_on_this_machine(url: str) -> bool:
    return is_loopback(_address(url).host)

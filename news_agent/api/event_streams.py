"""A run's events as NDJSON or server-sent events."""

from collections.abc import AsyncGenerator, Collection, Sequence
from contextlib import aclosing

from starlette.requests import Request
from starlette.responses import Response

from news_agent.api.links import location
from news_agent.api.streams import NDJSON, SSE, KeptAlive
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import DoneEvent, ErrorEvent, Event, EventType
from news_agent.review import Viewer
from news_agent.service import Service


def event_stream(
    request: Request,
    service: Service,
    user: str,
    run_id: str,
    *,
    types: Collection[EventType] | None,
    after: int = 0,
    explain_cut: bool = False,
    groups: Sequence[str] = (),
) -> Response:
    """Stream a run's events in the format that the request accepts.

    A stream that this replica cannot finish ends without `done`, so that clients rejoin.
    `explain_cut` adds an `error` event, for clients that know nothing of rejoining.
    """
    sse = _prefers_sse(request.headers.get("accept", ""))
    encode = _as_sse if sse else _as_line
    wanted = None if types is None else {*types, "error", "done"}

    async def chunks() -> AsyncGenerator[bytes, None]:
        try:
            async with aclosing(
                service.reading.follow(Viewer(user, groups), run_id, after)
            ) as events:
                async for event in events:
                    if wanted is None or event.type in wanted:
                        yield encode(event)
        except NewsAgentError as error:
            if explain_cut:
                rest = location(request, f"/v1/runs/{run_id}/events")
                message = f"{error.message} Read the rest at {rest}."
                yield encode(ErrorEvent(run_id=run_id, code=error.code, message=message))

    return KeptAlive(
        chunks(),
        media_type=SSE if sse else NDJSON,
        filler=b": keep-alive\n\n" if sse else b" ",
        every=service.settings.keepalive_seconds,
        headers={"X-Run-Id": run_id},
    )


def one_line_json(text: str) -> bytes:
    """Escape the three characters that JSON allows and at which `iter_lines` would cut."""
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode()


def _as_line(event: Event) -> bytes:
    return one_line_json(event.model_dump_json()) + b"\n"


def _as_sse(event: Event) -> bytes:
    stored = not isinstance(event, DoneEvent) and event.seq
    return b"%bevent: %b\ndata: %b\n" % (
        b"id: %d\n" % stored if stored else b"",
        event.type.encode(),
        _as_line(event),
    )


def _prefers_sse(accept: str) -> bool:
    """True if `accept` names server-sent events, and does so before NDJSON."""
    return SSE in accept.lower().partition(NDJSON)[0]

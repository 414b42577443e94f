"""Download a run or a whole thread as a file."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from news_agent.api.dependencies import Running
from news_agent.api.hang_ups import while_connected
from news_agent.api.identity import User, Viewing
from news_agent.api.openapi import header
from news_agent.api.paths import PathId
from news_agent.contract.answers import ExportFormat
from news_agent.exports import ExportOptions, Rendered

router = APIRouter(prefix="/v1", tags=["exports"])

# The HTML export needs no script and no request, so a browser is told to allow none.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'"
)
_FILE: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The file, with the media type of its format.",
        "headers": {
            "Content-Disposition": header("`attachment`, with a file name in ASCII."),
            "X-Export-Warnings": header("If there are any: a JSON list of `{code, message}`."),
        },
        "content": {"*/*": {}},
    }
}


class ExportQuery(ExportOptions, frozen=True, extra="forbid"):
    format: ExportFormat = "md"


@router.get("/runs/{run_id}/export", response_class=Response, responses=_FILE)
async def export_run(
    request: Request,
    run_id: PathId,
    query: Annotated[ExportQuery, Query()],
    viewer: Viewing,
    service: Running,
) -> Response:
    """An answer, or one version of a brief."""
    rendering = service.export_run(viewer, run_id, query.format, query)
    return _download(await while_connected(request, rendering))


@router.post("/runs/{run_id}/export", response_class=Response, responses=_FILE)
async def export_run_with_logo(
    request: Request, run_id: PathId, body: ExportQuery, viewer: Viewing, service: Running
) -> Response:
    """As the GET, with the options in the body, where a logo fits."""
    return await export_run(request, run_id, body, viewer, service)


@router.get("/threads/{thread_id:thread}/export", response_class=Response, responses=_FILE)
async def export_thread(
    request: Request,
    thread_id: PathId,
    query: Annotated[ExportQuery, Query()],
    user: User,
    service: Running,
) -> Response:
    """A whole conversation."""
    runs = await service.runs.whole_thread(user, thread_id)
    rendered = await while_connected(request, service.exporter.render(runs, query.format, query))
    await service.audit("thread.export", user, thread_id)
    return _download(rendered)


@router.post("/threads/{thread_id:thread}/export", response_class=Response, responses=_FILE)
async def export_thread_with_logo(
    request: Request, thread_id: PathId, body: ExportQuery, user: User, service: Running
) -> Response:
    """As the GET, with the options in the body, where a logo fits."""
    return await export_thread(request, thread_id, body, user, service)


@router.get("/watches/{watch_id}/story/export", response_class=Response, responses=_FILE)
async def export_story(
    request: Request,
    watch_id: PathId,
    query: Annotated[ExportQuery, Query()],
    user: User,
    service: Running,
) -> Response:
    """A watch's story so far."""
    story = await service.runs.watches.story(user, watch_id)
    rendered = await while_connected(request, service.exporter.render([story], query.format, query))
    await service.audit("watch.export", user, watch_id)
    return _download(rendered)


def _download(rendered: Rendered) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{rendered.name}"',
        "Content-Security-Policy": _POLICY,
        "Cache-Control": "private, no-store",
    }
    if rendered.warnings:
        headers["X-Export-Warnings"] = json.dumps(
            [{"code": warning.code, "message": warning.message} for warning in rendered.warnings]
        )
    return Response(rendered.content, 200, headers, rendered.media_type)

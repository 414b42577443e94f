"""Download a run or a whole thread as a file."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from news_agent.api.dependencies import Running
from news_agent.api.identity import User
from news_agent.api.openapi import header
from news_agent.api.paths import PathId
from news_agent.contract.answers import ExportFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.exports import ExportOptions, Rendered
from news_agent.runs import Runs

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
    run_id: PathId, query: Annotated[ExportQuery, Query()], user: User, service: Running
) -> Response:
    """An answer, or one version of a brief."""
    return _download(await service.export_run(user, run_id, query.format, query))


@router.get("/threads/{thread_id:thread}/export", response_class=Response, responses=_FILE)
async def export_thread(
    thread_id: PathId, query: Annotated[ExportQuery, Query()], user: User, service: Running
) -> Response:
    """A whole conversation."""
    runs = await _oldest_first(service.runs, user, thread_id)
    rendered = await service.exporter.render(runs, query.format, query)
    await service.audit("thread.export", user, thread_id)
    return _download(rendered)


async def _oldest_first(runs: Runs, user: str, thread_id: str) -> list[Run]:
    page = await runs.list(user, thread_id=thread_id)
    found = list(page.items)
    while page.next:
        page = await runs.list(user, thread_id=thread_id, cursor=page.next)
        found += page.items
    if not found:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "There is no such thread.")
    return found[::-1]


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

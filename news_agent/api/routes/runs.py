"""Read, follow and act on runs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel, Field

from news_agent.api.dependencies import Running, Trace
from news_agent.api.event_streams import event_stream
from news_agent.api.identity import Caller, User, Viewing
from news_agent.api.openapi import EVENT_STREAM
from news_agent.api.paths import PathId
from news_agent.api.routes.paging import Cursor, Limit
from news_agent.api.routes.starting import accepted
from news_agent.contract.events import EventType, Status
from news_agent.contract.records import PAGE_SIZE, Feedback, Page, Run, RunKind
from news_agent.contract.requests import Id, Text, Words

router = APIRouter(prefix="/v1/runs", tags=["runs"])

_LAST_SEQ = 2**31 - 1


class Action(BaseModel, frozen=True):
    user_id: Id | None = Field(None, description="Must match `X-User-Id` where both are given.")


class Approval(Action, frozen=True):
    questions: list[Words] | None = Field(
        None, min_length=1, description="The plan as edited. Leave it out to accept the plan."
    )


class Direction(Action, frozen=True):
    message: Words


class Rating(Action, frozen=True):
    rating: Literal["up", "down"]
    comment: Text | None = None


@router.get("")
async def list_runs(
    viewer: Viewing,
    service: Running,
    q: Annotated[
        Text | None, Query(description="Words that the question or the answer must all have.")
    ] = None,
    shared: Annotated[
        bool | None, Query(description="True: only what others shared. False: only your own.")
    ] = None,
    status: Status | None = None,
    thread_id: str | None = None,
    kind: RunKind | None = None,
    cursor: Cursor = None,
    limit: Limit = PAGE_SIZE,
) -> Page[Run]:
    """The user's runs, newest first. A search also covers what others have shared."""
    return await service.reading.find(
        viewer,
        q=q,
        shared=shared,
        status=status,
        thread_id=thread_id,
        kind=kind,
        cursor=cursor or None,
        limit=limit,
    )


@router.get("/{run_id}")
async def get_run(run_id: PathId, viewer: Viewing, service: Running) -> Run:
    return await service.reading.get(viewer, run_id)


@router.get("/{run_id}/events", response_class=Response, responses={200: EVENT_STREAM})
async def follow_run(
    run_id: PathId,
    request: Request,
    viewer: Viewing,
    service: Running,
    after: Annotated[int, Query(ge=0, le=_LAST_SEQ, description="The last `seq` you have.")] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=_LAST_SEQ, description="As `after`.")] = 0,
    events: Annotated[list[EventType] | None, Query(description="The types to send.")] = None,
) -> Response:
    """Replay the run's events, then follow it until it ends or waits."""
    await service.reading.get(viewer, run_id)
    # A browser that reconnects repeats the first URL and adds the header.
    after = max(after, last_event_id)
    return event_stream(
        request, service, viewer.user_id, run_id, types=events, after=after, groups=viewer.groups
    )


@router.post("/{run_id}/cancel")
async def cancel_run(run_id: PathId, user: User, service: Running) -> Run:
    """Stop the run. One that has ended stays as it is."""
    run = await service.runs.cancel(user, run_id)
    if run.status == "cancelled":
        await service.audit("run.cancel", user, run_id)
    return run


@router.post("/{run_id}/retry", status_code=202, response_model=Run)
async def retry_run(
    run_id: PathId, request: Request, user: User, service: Running, trace: Trace
) -> Response:
    """Start a new run that continues a failed or cancelled one."""
    return accepted(await service.runs.retry(user, run_id, trace=trace), request)


@router.post("/{run_id}/approve")
async def approve_plan(
    run_id: PathId, caller: Caller, service: Running, body: Approval | None = None
) -> Run:
    """Accept or edit the plan of a waiting brief. Approving twice does no harm."""
    body = body or Approval()
    return await service.approve(caller.user(body.user_id), run_id, body.questions)


@router.post("/{run_id}/steer")
async def steer_brief(run_id: PathId, body: Direction, caller: Caller, service: Running) -> Run:
    """Shape the remaining steps of a running brief."""
    return await service.runs.steer(caller.user(body.user_id), run_id, body.message)


@router.post("/{run_id}/revise", status_code=202, response_model=Run)
async def revise_brief(
    run_id: PathId,
    body: Direction,
    request: Request,
    caller: Caller,
    service: Running,
    trace: Trace,
) -> Response:
    """Start a new run that writes the next version of a finished brief."""
    user = caller.user(body.user_id)
    return accepted(await service.runs.revise(user, run_id, body.message, trace=trace), request)


@router.post("/{run_id}/feedback")
async def rate_run(run_id: PathId, body: Rating, caller: Caller, service: Running) -> Run:
    feedback = Feedback(rating=body.rating, comment=body.comment)
    return await service.runs.feedback(caller.user(body.user_id), run_id, feedback)

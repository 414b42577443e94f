"""Start a run."""

from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from pydantic import Field

from news_agent.api.dependencies import Running, Trace
from news_agent.api.event_streams import event_stream
from news_agent.api.identity import Caller
from news_agent.api.links import location
from news_agent.api.openapi import EVENT_STREAM, RUN_ID_HEADER, reference
from news_agent.api.streams import JSON, patient_json
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import EventType
from news_agent.contract.records import Run
from news_agent.contract.requests import Id, RunRequest

router = APIRouter(tags=["runs"])

IdempotencyKey = Annotated[
    str | None,
    Header(description="The same key and body give the same run again. Keys are per user."),
]


class ThreadRunRequest(RunRequest, frozen=True):
    thread_id: Id = Field(description="The conversation to start or continue.")


@router.post("/news-agent-async/", response_class=Response, responses={200: EVENT_STREAM})
@router.post("/news-agent-async", include_in_schema=False)
async def ask(
    body: ThreadRunRequest,
    request: Request,
    caller: Caller,
    service: Running,
    trace: Trace,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Stream `node`, `error` and `done` events, and those that `events` names.

    The whole answer is the `node_output` of `llm_node`, the last node event.
    """
    user = caller.user(body.user_id)
    run = await service.runs.start(
        user, _with_approval(body, False), idempotency_key=idempotency_key or None, trace=trace
    )
    types: list[EventType] = ["node", *(body.events or ())]
    return event_stream(request, service, user, run.id, types=types, explain_cut=True)


@router.post(
    "/v1/runs",
    response_class=Response,
    responses={
        200: EVENT_STREAM
        | {"content": EVENT_STREAM["content"] | {JSON: {"schema": reference("Run")}}},
        202: {"description": "The run goes on.", "model": Run, "headers": RUN_ID_HEADER},
    },
)
async def start_run(
    body: RunRequest,
    request: Request,
    caller: Caller,
    service: Running,
    trace: Trace,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Start a run. `reply` chooses its events, the run once it ends or waits, or the run now.

    Hanging up does not cancel it.
    """
    user = caller.user(body.user_id)
    run = await service.runs.start(
        user, _with_approval(body, True), idempotency_key=idempotency_key or None, trace=trace
    )
    if body.reply == "stream":
        return event_stream(request, service, user, run.id, types=body.events)
    if body.reply == "background":
        return accepted(run, request)

    async def ended() -> Run:
        try:
            return await service.runs.wait(user, run.id)
        except NewsAgentError as error:
            if error.code == ErrorCode.NOT_FOUND:  # It was erased meanwhile.
                return run.model_copy(update={"status": "cancelled"})
            # The run was accepted and goes on elsewhere: an error would invite a duplicate.
            return run

    every = service.settings.keepalive_seconds
    return await patient_json(ended, ended, every=every, headers={"X-Run-Id": run.id})


def accepted(run: Run, request: Request) -> Response:
    headers = {"X-Run-Id": run.id, "Location": location(request, f"/v1/runs/{run.id}")}
    return Response(run.model_dump_json(), 202, headers, JSON)


def _with_approval(body: RunRequest, default: bool) -> RunRequest:
    if body.kind == "brief" and body.approve_plan is None:
        return body.model_copy(update={"approve_plan": default})
    return body

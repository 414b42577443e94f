"""Check the caller's sentences against their own sources or the news, and an answer again."""

from fastapi import APIRouter, Request, Response

from news_agent.api.dependencies import Running, Trace
from news_agent.api.hang_ups import while_connected
from news_agent.api.identity import Caller
from news_agent.api.paths import PathId
from news_agent.api.routes.starting import IdempotencyKey, accepted
from news_agent.api.streams import JSON, patient_json
from news_agent.checking.replies import check_reply
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.records import CheckReply, Failure, Run
from news_agent.contract.requests import CheckRequest, RecheckRequest

router = APIRouter(tags=["checks"])


@router.post("/v1/checks", response_model=CheckReply)
async def check_claims(
    request: Request,
    body: CheckRequest,
    caller: Caller,
    service: Running,
    trace: Trace,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Give each sentence a verdict, the verbatim passage behind it and a reason.

    With no `sources` it is checked against the news, in a run that goes on if you hang up.
    """
    user = caller.user(body.user_id)
    if body.sources:
        claims = await while_connected(request, service.check(user, body))
        return Response(CheckReply(claims=claims).model_dump_json(), media_type=JSON)
    run = await service.runs.start(
        user, body.as_run(), idempotency_key=idempotency_key or None, trace=trace
    )

    async def ended() -> CheckReply:
        return check_reply(await service.runs.wait(user, run.id), body)

    async def ended_late() -> CheckReply:
        try:
            return await ended()
        except NewsAgentError as error:
            failure = Failure(code=error.code, message=error.message)
            return CheckReply(claims=[], run_id=run.id, error=failure)

    every = service.settings.keepalive_seconds
    return await patient_json(ended, ended_late, every=every, headers={"X-Run-Id": run.id})


@router.post("/v1/runs/{run_id}/recheck", status_code=202, response_model=Run)
async def recheck_run(
    run_id: PathId,
    request: Request,
    caller: Caller,
    service: Running,
    trace: Trace,
    body: RecheckRequest | None = None,
) -> Response:
    """Start a run that checks this one's answer against today's pages and news."""
    body = body or RecheckRequest()
    run = await service.runs.recheck(caller.user(body.user_id), run_id, body.as_of, trace=trace)
    return accepted(run, request)

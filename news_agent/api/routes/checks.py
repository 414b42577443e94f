"""Check the caller's own sentences against the caller's own sources."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from news_agent.api.dependencies import Running
from news_agent.api.hang_ups import while_connected
from news_agent.api.identity import Caller
from news_agent.contract.answers import Claim
from news_agent.contract.requests import CheckRequest

router = APIRouter(tags=["checks"])


class CheckReply(BaseModel, frozen=True):
    claims: list[Claim]


@router.post("/v1/checks")
async def check_claims(
    request: Request, body: CheckRequest, caller: Caller, service: Running
) -> CheckReply:
    """Give each sentence a verdict, the verbatim passage behind it and a reason."""
    checking = service.check(caller.user(body.user_id), body)
    return CheckReply(claims=await while_connected(request, checking))

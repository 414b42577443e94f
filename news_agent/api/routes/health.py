"""The probes."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from news_agent.api.dependencies import Running
from news_agent.contract.errors import ErrorCode, NewsAgentError

router = APIRouter(tags=["health"])


class Health(BaseModel, frozen=True):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
@router.head("/healthz", include_in_schema=False)
async def liveness() -> Health:
    """The process answers. A restart would not bring back a database, so none is asked."""
    return Health()


@router.get("/readyz")
@router.head("/readyz", include_in_schema=False)
async def readiness(service: Running) -> Health:
    """503 while the replica is stopping, or its database does not answer or is full."""
    try:
        await service.runs.require_ready()
    except NewsAgentError as error:
        raise NewsAgentError(ErrorCode.SERVICE_UNAVAILABLE, error.message) from None
    return Health()

"""The operator's view. It exists only with NEWS_AGENT_ADMIN_TOKEN."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Literal

import structlog
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from news_agent.api.dependencies import Running
from news_agent.api.paths import PathId
from news_agent.api.routes.paging import Cursor, Limit
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import PAGE_SIZE, Page
from news_agent.contract.requests import Id
from news_agent.models.breaker import BreakerState
from news_agent.runs.upkeep import RECORD_DAYS
from news_agent.service import Service
from news_agent.store import StoreUnavailable, Transaction, audit, status, usage
from news_agent.store.tables import now
from news_agent.telemetry.providers import ProviderHealth
from news_agent.tools import ServerHealth
from news_common.settings import is_secret

log = structlog.get_logger()

router = APIRouter(prefix="/admin", include_in_schema=False)


async def _admitted(request: Request, response: Response, service: Running) -> Service:
    token = service.settings.admin_token
    if token is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "/admin is off without NEWS_AGENT_ADMIN_TOKEN.")
    call = f"{request.method} {request.scope['route'].path_format}"
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    accepted = token, service.settings.admin_token_old
    if scheme.lower() != "bearer" or not is_secret(given.strip(), *accepted):
        # Only logged: a stranger must not be able to fill a table.
        log.warning("audit", action="admin.refused", target=call)
        message = "Send NEWS_AGENT_ADMIN_TOKEN as a bearer token."
        raise NewsAgentError(ErrorCode.UNAUTHENTICATED, message)
    await service.audit("admin.call", None, call)
    response.headers["Cache-Control"] = "no-store"
    return service


Admin = Annotated[Service, Depends(_admitted)]
"""Checks the bearer token, and records the call in the audit trail."""


class Spending(BaseModel, frozen=True):
    name: str
    calls: int
    input_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float | None


class UsageReport(BaseModel, frozen=True):
    since: date
    daily_token_allowance: int | None
    by_user: list[Spending]
    by_step: list[Spending]
    by_model: list[Spending]


class Status(BaseModel, frozen=True):
    # As this replica sees them.
    breakers: dict[str, BreakerState]
    mcp_servers: list[ServerHealth]
    providers: list[ProviderHealth]
    # Of all replicas, and null while the database is down.
    database: Literal["up", "down"] = "down"
    queue: status.Queue | None = None
    usage: UsageReport | None = None
    failed_runs: list[status.FailedRun] | None = None


@router.get("/status")
async def get_status(
    service: Admin,
    days: Annotated[int, Query(ge=1, le=RECORD_DAYS)] = 1,
    limit: Limit = PAGE_SIZE,
) -> Status:
    since = now().date() - timedelta(days=days - 1)

    def stored(tx: Transaction) -> dict[str, object]:
        report = UsageReport.model_validate(
            {
                "since": since,
                "daily_token_allowance": service.settings.daily_token_allowance,
                "by_user": usage.totals(tx, "user_id", since, limit),
                "by_step": usage.totals(tx, "step", since, limit),
                "by_model": usage.totals(tx, "model", since, limit),
            }
        )
        failed = status.failed_runs(tx, limit)
        return {"database": "up", "queue": status.queue(tx), "usage": report, "failed_runs": failed}

    seen = Status(
        breakers=service.models.breakers() if service.models else {},
        mcp_servers=service.toolbox.health(),
        providers=service.toolbox.providers.health(),
    )
    with suppress(StoreUnavailable):
        return seen.model_copy(update=await service.store.read(stored))
    return seen


@router.get("/audit")
async def get_audit_trail(
    service: Admin, user_id: Id | None = None, cursor: Cursor = None, limit: Limit = PAGE_SIZE
) -> Page[audit.AuditEntry]:
    return await service.store.read(
        lambda tx: audit.page(tx, user_id=user_id, cursor=cursor or None, limit=limit)
    )


@router.delete("/users/{user_id:path}", status_code=204)
async def delete_user(user_id: PathId, service: Admin) -> None:
    """Erase a user, which also stops their runs, watches, feeds and deliveries."""
    await service.erase_user(user_id)

"""Correct an answer, sign it off and share it."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from news_agent.api.dependencies import Running, Trace
from news_agent.api.identity import Caller, Groups, Viewing
from news_agent.api.paths import PathId
from news_agent.api.routes.runs import Action
from news_agent.api.routes.starting import IdempotencyKey, accepted
from news_agent.contract.records import Page, Run
from news_agent.contract.requests import Id, Items, Text
from news_agent.contract.review import Edit, QuoteInContext, Share, ShareRole, Version
from news_agent.review import Viewer

router = APIRouter(prefix="/v1/runs/{run_id}", tags=["review"])


class Edits(Action, frozen=True):
    edits: Items[Edit] = Field(min_length=1)


class Signature(Action, frozen=True, extra="forbid"):
    note: Text | None = None


class NewShare(Action, frozen=True, extra="forbid"):
    user: Id | None = Field(None, description="Give this or `group`.")
    group: Id | None = None
    role: ShareRole = Field("reader", description="A reviewer can also edit and sign off.")


@router.post("/edits", status_code=202, response_model=Run)
async def edit_run(
    run_id: PathId,
    body: Edits,
    request: Request,
    caller: Caller,
    groups: Groups,
    service: Running,
    trace: Trace,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Start a run that makes the next version. Only the newest version can be edited."""
    viewer = Viewer(caller.user(body.user_id), groups)
    run = await service.reviewing.edit(
        viewer, run_id, body.edits, idempotency_key=idempotency_key or None, trace=trace
    )
    return accepted(run, request)


@router.post("/sign-off")
async def sign_off_run(
    run_id: PathId, caller: Caller, groups: Groups, service: Running, body: Signature | None = None
) -> Run:
    """Sign the newest version, once each of its flagged claims has been resolved."""
    body = body or Signature()
    viewer = Viewer(caller.user(body.user_id), groups)
    return await service.reviewing.sign_off(viewer, run_id, body.note or None)


@router.get("/versions")
async def list_versions(run_id: PathId, viewer: Viewing, service: Running) -> Page[Version]:
    """Every version of the run's document, oldest first, on one page."""
    return Page(items=await service.reading.versions(viewer, run_id))


@router.get("/quotes")
async def list_quotes(run_id: PathId, viewer: Viewing, service: Running) -> Page[QuoteInContext]:
    """The evidence of every claim, on one page. The owner also gets the words around it."""
    return Page(items=await service.reading.quotes(viewer, run_id))


@router.post("/shares", status_code=201)
async def share_run(
    run_id: PathId, body: NewShare, caller: Caller, groups: Groups, service: Running
) -> Share:
    """Share the document with all its versions. Sharing it again changes the role."""
    viewer = Viewer(caller.user(body.user_id), groups)
    return await service.sharing.add(
        viewer, run_id, user=body.user, group=body.group, role=body.role
    )


@router.get("/shares")
async def list_shares(run_id: PathId, viewer: Viewing, service: Running) -> Page[Share]:
    """Whom the document is shared with, on one page."""
    return Page(items=await service.sharing.of_run(viewer, run_id))


@router.delete("/shares/{share_id}", status_code=204)
async def unshare_run(run_id: PathId, share_id: PathId, viewer: Viewing, service: Running) -> None:
    await service.sharing.remove(viewer, run_id, share_id)

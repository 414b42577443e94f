"""Watches, their stories, feeds and channels, and the secret that signs a user's webhooks."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from news_agent.api.atom import ATOM, atom_feed
from news_agent.api.dependencies import Running, Trace
from news_agent.api.identity import Caller, User
from news_agent.api.links import address, location
from news_agent.api.paths import PathId
from news_agent.api.routes.paging import Cursor, Limit
from news_agent.api.routes.starting import accepted
from news_agent.contract.answers import Answer
from news_agent.contract.records import PAGE_SIZE, Page, Run
from news_agent.contract.watches import (
    FEEDS_PATH,
    Channel,
    CheckNow,
    Watch,
    WatchChange,
    WatchRequest,
    WebhookSecret,
)
from news_agent.runs.watches import Watches

router = APIRouter(tags=["watches"])


async def _watches(service: Running) -> Watches:
    return service.runs.watches


WatchStore = Annotated[Watches, Depends(_watches)]


@router.post("/v1/watches", status_code=201)
async def create_watch(
    body: WatchRequest, request: Request, response: Response, caller: Caller, watches: WatchStore
) -> Watch:
    """The first check comes at the first scheduled time, or on request."""
    watch = await watches.create(caller.user(body.user_id), body)
    response.headers["Location"] = location(request, f"/v1/watches/{watch.id}")
    return _addressed(watch, request)


@router.get("/v1/watches")
async def list_watches(
    request: Request,
    user: User,
    watches: WatchStore,
    cursor: Cursor = None,
    limit: Limit = PAGE_SIZE,
) -> Page[Watch]:
    """The user's watches, newest first."""
    page = await watches.list(user, cursor=cursor or None, limit=limit)
    return Page(items=[_addressed(watch, request) for watch in page.items], next=page.next)


@router.get("/v1/watches/{watch_id}")
async def get_watch(watch_id: PathId, request: Request, user: User, watches: WatchStore) -> Watch:
    return _addressed(await watches.get(user, watch_id), request)


@router.patch("/v1/watches/{watch_id}")
async def change_watch(
    watch_id: PathId, body: WatchChange, request: Request, caller: Caller, watches: WatchStore
) -> Watch:
    """Change the fields that are given, such as `paused`."""
    return _addressed(await watches.change(caller.user(body.user_id), watch_id, body), request)


@router.delete("/v1/watches/{watch_id}", status_code=204)
async def delete_watch(watch_id: PathId, user: User, watches: WatchStore, service: Running) -> None:
    """Erase the watch, its memory and its feed. Past reports stay in its thread."""
    await watches.delete(user, watch_id)
    await service.audit("watch.delete", user, watch_id)


@router.post("/v1/watches/{watch_id}/run", status_code=202, response_model=Run)
async def check_watch(
    watch_id: PathId,
    request: Request,
    caller: Caller,
    watches: WatchStore,
    trace: Trace,
    body: CheckNow | None = None,
) -> Response:
    """Check now. The schedule stays as it is."""
    body = body or CheckNow()
    run = await watches.check_now(caller.user(body.user_id), watch_id, body.as_of, trace)
    return accepted(run, request)


@router.get("/v1/watches/{watch_id}/story")
async def read_story(watch_id: PathId, user: User, watches: WatchStore) -> Answer:
    """The story so far: what the watch has reported, as a dated and cited `timeline`."""
    answer = (await watches.story(user, watch_id)).answer
    assert answer is not None
    return answer


@router.get("/v1/channels")
async def list_channels(user: User, service: Running) -> Page[Channel]:
    """The places, defined by the operator, to which a watch can send its reports."""
    return Page(items=service.runs.channels.listed())


@router.post("/v1/watches/{watch_id}/revoke-feed")
async def revoke_feed(
    watch_id: PathId, request: Request, user: User, watches: WatchStore, service: Running
) -> Watch:
    """The feed's address stops working, and the watch has a new one."""
    watch = await watches.revoke_feed(user, watch_id)
    await service.audit("watch.revoke_feed", user, watch_id)
    return _addressed(watch, request)


@router.get(
    FEEDS_PATH + "{token}",
    response_class=Response,
    responses={200: {"content": {ATOM: {"schema": {"type": "string"}}}}},
)
@router.head(FEEDS_PATH + "{token}", include_in_schema=False)
async def read_feed(token: PathId, request: Request, watches: WatchStore) -> Response:
    """One entry for each check that found a change. The token stands in for a user."""
    watch, reports = await watches.feed(token)
    headers = {"Cache-Control": "private, no-cache", "Referrer-Policy": "no-referrer"}
    return Response(atom_feed(_addressed(watch, request), reports), 200, headers, ATOM)


@router.get("/v1/me/webhook-secret")
async def get_webhook_secret(user: User, service: Running) -> WebhookSecret:
    """The secret that signs the deliveries of this user's runs and watches."""
    return WebhookSecret(webhook_secret=await service.runs.webhooks.secret(user))


@router.post("/v1/me/webhook-secret")
async def replace_webhook_secret(user: User, service: Running) -> WebhookSecret:
    """A new secret, which signs every attempt from now on."""
    secret = await service.runs.webhooks.secret(user, replace=True)
    await service.audit("webhook_secret.replace", user, user)
    return WebhookSecret(webhook_secret=secret)


def _addressed(watch: Watch, request: Request) -> Watch:
    """Give the watch its feed's whole address."""
    return watch.model_copy(update={"feed_url": address(request, watch.feed_url)})

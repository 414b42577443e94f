"""Read and erase conversations."""

from fastapi import APIRouter

from news_agent.api.identity import User
from news_agent.api.paths import PathId
from news_agent.api.routes.paging import Cursor, Limit
from news_agent.api.serving import Running
from news_agent.records import PAGE_SIZE, Page, Thread, ThreadSummary

router = APIRouter(prefix="/v1", tags=["threads"])


@router.get("/threads")
async def list_threads(
    user: User, serving: Running, cursor: Cursor = None, limit: Limit = PAGE_SIZE
) -> Page[ThreadSummary]:
    """The user's threads, most recently used first."""
    return await serving.runs.threads(user, cursor=cursor or None, limit=limit)


@router.get("/threads/{thread_id:thread}")
async def get_thread(thread_id: PathId, user: User, serving: Running) -> Thread:
    return await serving.runs.thread(user, thread_id)


@router.delete("/threads/{thread_id:thread}", status_code=204)
async def delete_thread(thread_id: PathId, user: User, serving: Running) -> None:
    """Erase the thread with its runs, even a live one."""
    await serving.runs.delete_thread(user, thread_id)
    await serving.service.audit("thread.delete", user, thread_id)


@router.delete("/me", status_code=204)
async def delete_user(user: User, serving: Running) -> None:
    """Erase everything that is kept for the user."""
    await serving.runs.delete_user(user)
    await serving.service.audit("user.delete", user, user)

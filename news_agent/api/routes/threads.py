"""Read and erase conversations."""

from fastapi import APIRouter

from news_agent.api.dependencies import Running
from news_agent.api.identity import User
from news_agent.api.paths import PathId
from news_agent.api.routes.paging import Cursor, Limit
from news_agent.contract.records import PAGE_SIZE, Page, Thread, ThreadSummary

router = APIRouter(prefix="/v1", tags=["threads"])


@router.get("/threads")
async def list_threads(
    user: User, service: Running, cursor: Cursor = None, limit: Limit = PAGE_SIZE
) -> Page[ThreadSummary]:
    """The user's threads, most recently used first."""
    return await service.runs.threads(user, cursor=cursor or None, limit=limit)


@router.get("/threads/{thread_id:thread}")
async def get_thread(thread_id: PathId, user: User, service: Running) -> Thread:
    return await service.runs.thread(user, thread_id)


@router.delete("/threads/{thread_id:thread}", status_code=204)
async def delete_thread(thread_id: PathId, user: User, service: Running) -> None:
    """Erase the thread with its runs, even a live one."""
    await service.runs.delete_thread(user, thread_id)
    await service.audit("thread.delete", user, thread_id)

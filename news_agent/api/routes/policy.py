"""What the service has learned about depth, for the operator."""

from fastapi import APIRouter

from news_agent.api.routes.admin import Admin
from news_agent.workflows.bandit import Policy

router = APIRouter(prefix="/admin/policy", include_in_schema=False)


@router.get("")
async def show_policy(service: Admin) -> Policy:
    return await service.bandit.refresh()


@router.delete("", status_code=204)
async def reset_policy(service: Admin) -> None:
    await service.bandit.reset()

"""What the service has learned about depth, for the operator."""

from fastapi import APIRouter

from news_agent.api.routes.admin import Admin
from news_agent.workflows.chat.policy import Policy

router = APIRouter(prefix="/admin/policy", include_in_schema=False)


@router.get("")
async def show_policy(service: Admin) -> Policy:
    return await service.learner.refresh()


@router.delete("", status_code=204)
async def reset_policy(service: Admin) -> None:
    await service.learner.reset()

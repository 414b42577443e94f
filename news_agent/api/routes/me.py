"""Describe or erase the caller."""

from fastapi import APIRouter

from news_agent.api.dependencies import Running
from news_agent.api.identity import Groups, User
from news_agent.contract.profile import DailyAllowance, DailyUsage, Profile
from news_agent.runs.allowance import allowance_of, next_renewal
from news_agent.store import usage
from news_agent.store.tables import now

router = APIRouter(prefix="/v1", tags=["user"])


@router.get("/me")
async def get_profile(user: User, groups: Groups, service: Running) -> Profile:
    """Who the caller is, what they have spent today, and what they may still spend."""
    today = await service.store.read(lambda tx: usage.today(tx, user))
    limit = allowance_of(service.settings, user, groups)
    return Profile(
        user_id=user,
        groups=groups,
        usage=DailyUsage(day=now().date(), total_tokens=today.spent),
        allowance=DailyAllowance(
            tokens=limit.tokens, left=today.left_of(limit.tokens), renews_at=next_renewal()
        )
        if limit
        else None,
        has_model=service.settings.has_model,
        example_questions=service.settings.example_questions,
    )


@router.delete("/me", status_code=204)
async def delete_user(user: User, service: Running) -> None:
    """Erase everything that is kept for the user, except the count of their tokens."""
    await service.erase_user(user)

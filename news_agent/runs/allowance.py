"""The daily token allowance. It lives in the database, so it holds across replicas."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

from news_agent.contract.answers import StepUsage
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.models.metering import Meter
from news_agent.settings import Settings
from news_agent.store import Transaction, usage
from news_agent.store.tables import now


def tokens_left(tx: Transaction, settings: Settings, user_id: str) -> int | None:
    """None, at no cost, where there is no allowance."""
    allowance = settings.daily_token_allowance
    return usage.tokens_left(tx, user_id, allowance) if allowance else None


def require_some(tx: Transaction, settings: Settings, user_id: str) -> int | None:
    left = tokens_left(tx, settings, user_id)
    if left != 0:
        return left
    moment = now()
    midnight = datetime.combine(moment.date() + timedelta(days=1), time(), UTC)
    raise NewsAgentError(
        ErrorCode.LIMIT_EXCEEDED,
        f"Your {settings.daily_token_allowance:,} tokens for today are spent "
        "(NEWS_AGENT_DAILY_TOKEN_ALLOWANCE). They are renewed at midnight UTC.",
        status=429,
        retry_after=(midnight - moment).total_seconds(),
    )


def note_if_spent(tx: Transaction, settings: Settings, user_id: str, meter: Meter) -> None:
    """No call is made that would overdraw, so a remainder too small for one counts as spent."""
    allowance = settings.daily_token_allowance
    if not (allowance and meter.refused and meter.capped_by_allowance):
        return
    # There is more than the run began with if midnight has passed since.
    if usage.tokens_left(tx, user_id, allowance) <= meter.budget:
        usage.note_ran_out(tx, user_id, allowance)


def charge(tx: Transaction, user_id: str, steps: Sequence[StepUsage]) -> None:
    """For tokens that no run's ending accounts for."""
    tx.lock_user(user_id)
    usage.charge(tx, user_id, [step.model_dump() for step in steps])


def charge_late(tx: Transaction, user_id: str, steps: Sequence[StepUsage]) -> None:
    """For the calls under way when a run was cancelled or deleted. An erased user stays erased."""
    tx.lock_user(user_id)
    if usage.is_known(tx, user_id):
        charge(tx, user_id, steps)

"""How a model call fails, by what the caller should do about it."""

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.models.metering import Meter


class ModelUnavailable(NewsAgentError):
    """Carry on without the model."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.MODEL_UNAVAILABLE, message)


class ModelTimedOut(ModelUnavailable):
    """The whole deadline was spent waiting."""


class ContextOverflow(ModelUnavailable):
    """A shorter prompt may work."""


class UnusableReply(ModelUnavailable):
    """The model answered, with no text or not with the JSON asked for."""


class BudgetSpent(NewsAgentError):
    """Finish with what the run has."""

    def __init__(self, meter: Meter) -> None:
        super().__init__(
            ErrorCode.BUDGET_SPENT,
            "Your tokens for today are used up (NEWS_AGENT_DAILY_TOKEN_ALLOWANCE)."
            if meter.capped_by_allowance
            else f"The run's budget of {meter.budget:,} tokens is used up.",
        )


class ModelMisconfigured(NewsAgentError):
    """Fail the run: only the operator can mend this, and a fallback would hide it."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.MODEL_MISCONFIGURED, message)

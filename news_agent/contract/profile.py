"""The caller, as `GET /v1/me` describes them."""

from datetime import date

from pydantic import AwareDatetime, BaseModel, Field


class DailyUsage(BaseModel, frozen=True):
    day: date = Field(description="Today, in UTC.")
    total_tokens: int = Field(description="Work that is under way included.")


class DailyAllowance(BaseModel, frozen=True):
    tokens: int = Field(description="What the user may spend in a day.")
    left: int
    renews_at: AwareDatetime


class Profile(BaseModel, frozen=True):
    user_id: str
    groups: list[str]
    usage: DailyUsage
    allowance: DailyAllowance | None = Field(description="Null where there is no limit.")
    has_model: bool = Field(description="Without a model, answers are extracts.")
    example_questions: list[str] = Field([], description="To offer someone who has asked nothing.")

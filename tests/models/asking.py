"""The calls that these tests make."""

from typing import Literal

from pydantic import BaseModel, Field

from news_agent.models.metering import Meter
from tests.support.model import Reply

QUESTION = [
    {"role": "system", "content": "Decide."},
    {"role": "user", "content": "Is the port closed?"},
]
TOOLS = [{"type": "function", "function": {"name": "docs__find", "parameters": {"type": "object"}}}]


class Gap(BaseModel):
    title: str
    urgent: bool = False


class FetchDecision(BaseModel):
    fetch: bool
    queries: list[str] = Field(max_length=3)
    depth: Literal["basic", "advanced"] = "basic"
    reason: str | None = None
    gaps: list[Gap] = []


def new_run(models, budget=100_000):
    return models.for_run(Meter(budget))


async def decide(run, **options):
    return await run.structured(FetchDecision, QUESTION, step="decide", max_tokens=300, **options)


async def write(run, max_tokens=500):
    stream = run.stream(QUESTION, step="write", max_tokens=max_tokens)
    whole = ""
    async for text in stream:
        whole = "" if text is None else whole + text
    return whole, stream.cut_off


def refusing(option, message, status=400):
    return lambda request: (
        Reply(status=status, error={"message": message}) if option in request.body else None
    )

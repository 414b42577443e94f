"""Ask the small model for a typed reply."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from news_agent.contract.errors import NewsAgentError, WarningCode
from news_agent.models import BudgetSpent, ContentRefused, Message, ModelUnavailable
from news_agent.workflows.steps.deps import Deps

Schema = TypeVar("Schema", bound=BaseModel)
Result = TypeVar("Result")

_GRACE_SECONDS = 0.25


def prompt(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


async def ask(
    deps: Deps,
    schema: type[Schema],
    messages: Sequence[Message],
    *,
    step: str,
    max_tokens: int = 400,
    cached: bool = False,
    urgent: bool = False,
    optional: bool = False,
) -> Schema | None:
    """Return the reply, or None if no model gives one. A failure warns unless it is `optional`."""
    if deps.models is None:
        return None
    try:
        return await deps.models.structured(
            schema, list(messages), step=step, max_tokens=max_tokens, cached=cached, urgent=urgent
        )
    except (ModelUnavailable, BudgetSpent) as error:
        if not optional:
            warn_no_model(deps, error)
        return None


async def beside_writer(deps: Deps, work: Coroutine[Any, Any, Result]) -> Result | None:
    """Do `work` while the writer writes. Give it up soon after: the answer does not wait."""
    async with asyncio.TaskGroup() as group:
        working = group.create_task(work)
        ended = group.create_task(deps.stream.writer_ended.wait())
        await asyncio.wait([working, ended], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([working], timeout=_GRACE_SECONDS)
        ended.cancel()
        working.cancel()
    return None if working.cancelled() else working.result()


def warn_no_model(deps: Deps, error: NewsAgentError) -> None:
    code = WarningCode.MODEL_UNAVAILABLE
    if isinstance(error, BudgetSpent):
        code = WarningCode.BUDGET_SPENT
    elif isinstance(error, ContentRefused):
        code = WarningCode.CONTENT_FILTERED
    deps.stream.warn(code, error.message)

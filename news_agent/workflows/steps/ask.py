"""Ask the small model for a typed reply."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from news_agent.contract.errors import NewsAgentError, WarningCode
from news_agent.models import BudgetSpent, ContentRefused, Message, ModelUnavailable
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.workflows.steps.deps import Deps
from news_common.text import one_line

Schema = TypeVar("Schema", bound=BaseModel)
Result = TypeVar("Result")

_GRACE_SECONDS = 0.25


def prompt(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def listed(lists: Mapping[str, Sequence[str]]) -> str:
    """Set out titled lists of untrusted text for a prompt. An empty list is left out."""
    return escape_for_prompt(
        "".join(
            f"{title}:\n" + "".join(f"- {item}\n" for item in items) + "\n"
            for title, items in lists.items()
            if items
        )
    )


def tidy_lines(lines: Sequence[str], most: int) -> list[str]:
    """Keep the first `most` distinct entries of a model's list, each as one line."""
    return [text for text in dict.fromkeys(one_line(line, 300) for line in lines) if text][:most]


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

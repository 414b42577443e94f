"""What every node of one attempt at a run works with."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import BaseModel

from news_agent.checking import Draft, RunChecker
from news_agent.contract.errors import NewsAgentError, WarningCode
from news_agent.contract.events import NodeEvent, WarningEvent
from news_agent.contract.records import Run, Turn
from news_agent.contract.requests import RunRequest
from news_agent.models import BudgetSpent, Message, ModelUnavailable, RunModels
from news_agent.plugins import Plugins
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import Window, window_for
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.workflows.chat.policy import Depth, Policy
from news_agent.workflows.job import Job

Schema = TypeVar("Schema", bound=BaseModel)
Result = TypeVar("Result")


@dataclass(kw_only=True)
class RunContext:
    job: Job
    settings: Settings
    toolbox: Toolbox
    plugins: Plugins
    models: RunModels | None
    checker: RunChecker = field(init=False)
    policy: Callable[[], Awaitable[Policy]] | None
    """None unless the operator has switched learning on."""
    owned: AsyncExitStack
    """Work that outlives one node. It is cancelled when the attempt ends."""

    draft: Draft | None = None
    """The text being checked. None after a takeover, until it is fed again."""
    streamed: bool = False
    """Whether this attempt's stream holds the current text."""
    writing: asyncio.Event = field(default_factory=asyncio.Event)
    written: asyncio.Event = field(default_factory=asyncio.Event)
    page_reads: dict[str, asyncio.Task[Document]] = field(default_factory=dict)
    """So that rounds running in parallel read each page once."""
    suggestions: asyncio.Task[list[str]] | None = None
    concluded: Sequence[Document] = ()
    """The evidence of the answer, which the last checkpoint no longer holds."""
    tried: tuple[str, Depth, datetime] | None = None
    """The kind of question, the depth that the policy chose for it, and when."""
    _turns: list[Turn] | None = None
    _brief: tuple[Run | None] | None = None
    _warned: set[tuple[str, str]] = field(default_factory=set)

    @property
    def request(self) -> RunRequest:
        return self.job.request

    def report(self, node_name: str, output: str) -> None:
        self.job.emit(NodeEvent(node_name=node_name, node_output=output))

    def warn(self, code: str, message: str) -> None:
        if (code, message) not in self._warned:
            self._warned.add((code, message))
            self.job.emit(WarningEvent(code=code, message=message))

    def warn_no_model(self, error: NewsAgentError) -> None:
        spent = isinstance(error, BudgetSpent)
        code = WarningCode.BUDGET_SPENT if spent else WarningCode.MODEL_UNAVAILABLE
        self.warn(code, error.message)

    def spawn(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self.owned.push_async_callback(_end, task)
        return task

    async def turns(self, *, after: int, limit: int) -> list[Turn]:
        """Read once: no other turn of the thread can end while this one runs."""
        if self._turns is None:
            self._turns = await self.job.thread.turns(after=0, limit=limit)
        return [turn for turn in self._turns if turn.number > after]

    async def latest_brief(self) -> Run | None:
        """Read once, like the turns."""
        if self._brief is None:
            self._brief = (await self.job.thread.latest_brief(),)
        return self._brief[0]

    def window(self, question: str) -> Window:
        request = self.request
        return window_for(
            question,
            now=datetime.now(UTC),
            as_of=request.as_of,
            days=request.days,
            timezone=request.timezone,
        )

    async def ask(
        self,
        schema: type[Schema],
        messages: Sequence[Message],
        *,
        step: str,
        max_tokens: int = 400,
        cached: bool = False,
        urgent: bool = False,
        optional: bool = False,
    ) -> Schema | None:
        """The small model's reply, or None when rules must do. `optional` warns nobody."""
        if self.models is None:
            return None
        try:
            return await self.models.structured(
                schema,
                list(messages),
                step=step,
                max_tokens=max_tokens,
                cached=cached,
                urgent=urgent,
            )
        except (ModelUnavailable, BudgetSpent) as error:
            if not optional:
                self.warn_no_model(error)
            return None


def prompt(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


async def _end(task: asyncio.Task[Any]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)

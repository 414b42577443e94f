"""What every node of one attempt at a run is handed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Self

from news_agent.checking import RunChecker
from news_agent.contract.requests import RunRequest
from news_agent.models import RunModels
from news_agent.plugins import Plugins
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import DateRange, Window, window_for
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.workflows.bandit import Bandit, Depth
from news_agent.workflows.job import Job
from news_agent.workflows.steps.pages import PageReader
from news_agent.workflows.steps.stream import Stream


@dataclass(frozen=True, kw_only=True)
class Deps:
    """A node's collaborators. What one node tells the next is in the graph's state instead."""

    job: Job
    stream: Stream
    settings: Settings
    toolbox: Toolbox
    pages: PageReader
    plugins: Plugins
    checker: RunChecker
    models: RunModels | None
    bandit: Bandit | None
    """None unless the operator has switched learning on."""
    started_at: datetime
    """When this attempt began, which is "now" for all its nodes."""

    @property
    def request(self) -> RunRequest:
        return self.job.request

    @property
    def today(self) -> date:
        return self.window().today

    def window(self, period: DateRange | None = None) -> Window:
        request = self.request
        return window_for(
            period,
            now=self.started_at,
            as_of=request.as_of,
            days=request.days,
            timezone=request.timezone,
        )

    async def uploads(self) -> list[Document]:
        return await self.job.thread.uploads(self.settings.max_run_documents)

    def evidence_tokens(self, depth: Depth) -> int:
        return self.settings.context_tokens * (2 if depth == "advanced" else 1)

    def excluding(self, domains: Sequence[str]) -> Self:
        """Return the same, with sites that the user ruled out in words added to the request's."""
        excluded = list(dict.fromkeys([*self.request.exclude_domains, *domains]))
        request = self.request.model_copy(update={"exclude_domains": excluded})
        return replace(self, job=replace(self.job, request=request))

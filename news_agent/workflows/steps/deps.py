"""What every node of one attempt at a run is handed."""

from dataclasses import dataclass
from datetime import date, datetime

from news_agent.checking import RunChecker
from news_agent.contract.requests import RunRequest
from news_agent.models import RunModels
from news_agent.plugins import Plugins
from news_agent.retrieval.windows import Window, window_for
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.workflows.bandit import Bandit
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
        return self.window("").today

    def window(self, question: str) -> Window:
        request = self.request
        return window_for(
            question,
            now=self.started_at,
            as_of=request.as_of,
            days=request.days,
            timezone=request.timezone,
        )

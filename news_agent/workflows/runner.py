"""Which graph a run goes through."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from news_agent.checking import Checker
from news_agent.contract.requests import RunRequest
from news_agent.models import Models
from news_agent.plugins import Plugins
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.workflows.bandit import Bandit
from news_agent.workflows.brief.graph import write_brief
from news_agent.workflows.chat.graph import take_turn
from news_agent.workflows.check.graph import check_against_news
from news_agent.workflows.check.texts import given_text
from news_agent.workflows.edit.graph import edit_answer
from news_agent.workflows.job import Finished, Handover, Job, Waiting
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.output_schema import check_schema
from news_agent.workflows.steps.pages import PageReader
from news_agent.workflows.steps.stream import Stream
from news_agent.workflows.watch.graph import check_watch

_BY_KIND: dict[str, Callable[[Deps], Awaitable[Finished | Waiting | Handover]]] = {
    "chat": take_turn,
    "brief": write_brief,
    "watch": check_watch,
    "check": check_against_news,
    "digest": check_watch,
}


@dataclass(frozen=True)
class Workflows:
    settings: Settings
    toolbox: Toolbox
    models: Models | None
    checker: Checker
    plugins: Plugins
    bandit: Bandit

    def validate(self, request: RunRequest) -> None:
        """Refuse at the door what a graph could only fail on later."""
        self.plugins.check_names(request.nodes)
        if request.kind == "check" and not request.recheck_of:
            given_text(request, self.settings)
        if request.output_schema is not None:
            check_schema(request.output_schema, self.settings)

    async def run(self, job: Job) -> Finished | Waiting | Handover:
        async with self.open_deps(job) as deps:
            workflow = _BY_KIND[job.run.kind] if job.edits is None else edit_answer
            return await workflow(deps)

    @asynccontextmanager
    async def open_deps(self, job: Job) -> AsyncIterator[Deps]:
        """Make the collaborators of one attempt. Their work is cancelled when the block ends."""
        async with (
            aclosing(Stream(job.emit)) as stream,
            aclosing(PageReader(self.toolbox, fresh=job.request.fresh)) as pages,
        ):
            models = self.models.for_run(job.meter, job.cache, stream.warn) if self.models else None
            check_calls = 12 if job.run.kind == "brief" else 3
            yield Deps(
                job=job,
                stream=stream,
                settings=self.settings,
                toolbox=self.toolbox,
                pages=pages,
                plugins=self.plugins,
                checker=self.checker.for_run(models, stream.warn, calls=check_calls),
                models=models,
                bandit=self.bandit if self.settings.learning else None,
                started_at=datetime.now(UTC),
            )

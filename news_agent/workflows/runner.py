"""Which graph a run goes through."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass

from news_agent.checking import Checker
from news_agent.contract.requests import RunRequest
from news_agent.models import Models
from news_agent.plugins import Plugins
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.workflows.brief.workflow import revise_in_thread, write_brief
from news_agent.workflows.chat.graph import conversation_graph
from news_agent.workflows.chat.policy import Policy
from news_agent.workflows.chat.state import NEW_TURN
from news_agent.workflows.job import Finished, Job, Waiting
from news_agent.workflows.steps.context import RunContext
from news_agent.workflows.steps.engine import RunState, run_graph
from news_agent.workflows.steps.finish import finished
from news_agent.workflows.steps.output_schema import check_schema
from news_agent.workflows.watch.workflow import check_watch


@dataclass(frozen=True)
class Workflows:
    settings: Settings
    toolbox: Toolbox
    models: Models | None
    checker: Checker
    plugins: Plugins
    policy: Callable[[], Awaitable[Policy]] | None

    def validate(self, request: RunRequest) -> None:
        """Refuse at the door what a graph could only fail on later."""
        self.plugins.check_names(request.nodes)
        if request.output_schema is not None:
            check_schema(request.output_schema, self.settings)

    async def run(self, job: Job) -> Finished | Waiting:
        async with AsyncExitStack() as owned:
            ctx = RunContext(
                job=job,
                settings=self.settings,
                toolbox=self.toolbox,
                plugins=self.plugins,
                models=self.models.for_run(job.meter, job.cache) if self.models else None,
                policy=self.policy,
                owned=owned,
            )
            ctx.checker = self.checker.for_run(ctx.models, ctx.warn)
            return await _BY_KIND[job.run.kind](ctx)


async def _take_turn(ctx: RunContext) -> Finished:
    state = await run_graph(conversation_graph(revise_in_thread), ctx, NEW_TURN)
    return finished(ctx, RunState.model_validate(state))


_BY_KIND = {"chat": _take_turn, "brief": write_brief, "watch": check_watch}

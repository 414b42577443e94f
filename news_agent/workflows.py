"""Which graph a run goes through."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass

from news_agent.briefs.workflow import revise_in_thread, write_brief
from news_agent.checking import Checker
from news_agent.graph.assembly import finished
from news_agent.graph.context import RunContext
from news_agent.graph.engine import RunState, run_graph
from news_agent.graph.output_schema import check_schema
from news_agent.graph.state import NEW_TURN
from news_agent.graph.wiring import conversation_graph
from news_agent.models import Models
from news_agent.plugins import Plugins
from news_agent.policy import Policy
from news_agent.requests import RunRequest
from news_agent.settings import Settings
from news_agent.toolbox import Toolbox
from news_agent.watches.workflow import check_watch
from news_agent.work import Finished, Job, Waiting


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

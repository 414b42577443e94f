"""How any of our graphs runs on LangGraph: plain checkpoints, named failures, resuming."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphInterrupt
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from news_agent.contract.answers import Answer
from news_agent.contract.errors import NewsAgentError
from news_agent.retrieval.documents import Document
from news_agent.telemetry import steps
from news_agent.workflows.steps.context import RunContext

Update = dict[str, Any]
Route = str | Sequence[str | Send]
Graph = CompiledStateGraph[Any, RunContext, Any, Any]


class RunState(BaseModel):
    run_id: str = ""
    """The run that began this pass through the graph."""
    evidence: list[Document] = []
    """Numbered passages: what the writer sees and the checker tests against."""
    answer: Answer | None = None
    private: bool = False
    """The answer draws on a private tool."""
    revision_of: str | None = None


Step = Callable[[Any, RunContext], Awaitable[Update]]
StateT = TypeVar("StateT", bound=RunState)


def add_node(
    graph: StateGraph[StateT, RunContext, Any, Any],
    name: str,
    step: Callable[[StateT, RunContext], Awaitable[Update]],
) -> None:
    async def node(state: Any, runtime: Runtime[RunContext]) -> Update:
        try:
            with steps.node(name, GraphInterrupt):
                # The argument of a `Send` arrives as it was stored.
                update = await step(graph.state_schema.model_validate(state), runtime.context)
        except NewsAgentError as error:
            error.node_name = error.node_name or name
            raise
        # Plain JSON keeps our class names out of stored checkpoints.
        plain: Update = to_jsonable_python(update)
        return plain

    graph.add_node(name, node, input_schema=graph.state_schema)


def add_route(
    graph: StateGraph[StateT, RunContext, Any, Any],
    source: str,
    choose: Callable[[StateT, RunContext], Route],
) -> None:
    # LangGraph would run a plain function in a thread.
    async def route(state: Any, runtime: Runtime[RunContext]) -> Route:
        return choose(state, runtime.context)

    graph.add_conditional_edges(source, route)


async def run_graph(graph: Graph, ctx: RunContext, start: Mapping[str, Any]) -> dict[str, Any]:
    """Continue from this run's last checkpoint if it has one, else begin with `start`."""
    job = ctx.job
    config: RunnableConfig = {"configurable": {"thread_id": job.checkpoint_key}}
    resume = await _can_resume(ctx, config)
    state: dict[str, Any] = await graph.copy({"checkpointer": job.checkpointer}).ainvoke(
        None if resume else to_jsonable_python({**start, "run_id": job.run.id}),
        config,
        context=ctx,
        durability="sync",
    )
    return state


async def _can_resume(ctx: RunContext, config: RunnableConfig) -> bool:
    job = ctx.job
    if job.attempt == 1 and job.run.retry_of is None:
        return False
    saved = await job.checkpointer.aget_tuple(config)
    values = saved.checkpoint["channel_values"] if saved else {}
    if "__start__" in values:
        return False  # Only an input was saved: beginning again loses nothing.
    run = job.run
    while run.id != values.get("run_id"):
        earlier = await job.thread.run(run.retry_of) if run.retry_of else None
        if earlier is None:
            return False
        run = earlier
    return True

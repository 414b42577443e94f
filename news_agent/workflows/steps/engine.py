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
from news_agent.workflows.job import Job
from news_agent.workflows.steps.deps import Deps

Update = dict[str, Any]
Route = str | Sequence[str | Send]
Graph = CompiledStateGraph[Any, Deps, Any, Any]


class RunState(BaseModel):
    run_id: str = ""
    """The run that began this pass through the graph."""
    evidence: list[Document] = []
    """Numbered passages: what the writer sees and the checker tests against."""
    answer: Answer | None = None
    private: bool = False
    """The answer draws on a private tool."""


StateT = TypeVar("StateT", bound=RunState)


def add_node(
    graph: StateGraph[StateT, Deps, Any, Any],
    name: str,
    step: Callable[[StateT, Runtime[Deps]], Awaitable[Update]],
) -> None:
    """Add a node that is timed, names itself in a failure, and stores plain JSON."""

    async def node(state: Any, runtime: Runtime[Deps]) -> Update:
        try:
            with steps.node(name, GraphInterrupt):
                # The argument of a `Send` arrives as it was stored.
                update = await step(graph.state_schema.model_validate(state), runtime)
        except NewsAgentError as error:
            error.node_name = error.node_name or name
            raise
        # Plain JSON keeps our class names out of stored checkpoints.
        plain: Update = to_jsonable_python(update)
        return plain

    graph.add_node(name, node, input_schema=graph.state_schema)


def add_route(
    graph: StateGraph[StateT, Deps, Any, Any],
    source: str,
    choose: Callable[[StateT, Deps], Route],
    targets: Sequence[str],
) -> None:
    # LangGraph would run a plain function in a thread.
    async def route(state: Any, runtime: Runtime[Deps]) -> Route:
        return choose(state, runtime.context)

    graph.add_conditional_edges(source, route, list(targets))


async def run_graph(graph: Graph, deps: Deps, start: Mapping[str, Any] | None) -> dict[str, Any]:
    """Run the graph from `start`, or with None from this run's last checkpoint."""
    job = deps.job
    state: dict[str, Any] = await graph.copy({"checkpointer": job.checkpointer}).ainvoke(
        None if start is None else to_jsonable_python({**start, "run_id": job.run.id}),
        checkpoint_config(job),
        context=deps,
        durability="sync",
    )
    return state


def checkpoint_config(job: Job) -> RunnableConfig:
    return {"configurable": {"thread_id": job.checkpoint_key}}


async def can_resume(deps: Deps) -> bool:
    """True if the last checkpoint is this run's, or that of a run which it retries."""
    job = deps.job
    if job.attempt == 1 and job.run.retry_of is None:
        return False
    saved = await job.checkpointer.aget_tuple(checkpoint_config(job))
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

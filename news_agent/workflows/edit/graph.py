"""The edit graph's edges."""

from functools import cache

from langgraph.graph import START, StateGraph

from news_agent.workflows.edit import apply, conclude, recheck
from news_agent.workflows.edit.state import EditState
from news_agent.workflows.job import Finished
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Graph, add_node, can_resume, run_graph
from news_agent.workflows.steps.finish import finished


async def edit_answer(deps: Deps) -> Finished:
    start: dict[str, object] | None = None if await can_resume(deps) else {}
    return finished(deps, EditState.model_validate(await run_graph(edit_graph(), deps, start)))


@cache
def edit_graph() -> Graph:
    graph = StateGraph(EditState, context_schema=Deps)
    add_node(graph, apply.NAME, apply.apply_edits)
    add_node(graph, recheck.NAME, recheck.recheck)
    add_node(graph, conclude.NAME, conclude.conclude)
    graph.add_edge(START, apply.NAME)
    graph.add_edge(apply.NAME, recheck.NAME)
    graph.add_edge(recheck.NAME, conclude.NAME)
    return graph.compile()

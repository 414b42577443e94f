"""The edges of one check."""

from dataclasses import replace
from functools import cache

from langgraph.graph import START, StateGraph

from news_agent.workflows.job import Finished
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Graph, add_node, can_resume, run_graph
from news_agent.workflows.steps.finish import finished
from news_agent.workflows.watch import compare, report, search
from news_agent.workflows.watch.state import CheckState, has_watch, load_memory


async def check_watch(deps: Deps) -> Finished:
    start = None if await can_resume(deps) else CheckState(today=deps.today).model_dump()
    state = CheckState.model_validate(await run_graph(_graph(), deps, start))
    before = await load_memory(deps, state)
    after = before.after(state.lesson)
    is_changed = has_watch(deps) and after != before
    return replace(
        finished(deps, state), watch_memory=after.model_dump_json() if is_changed else None
    )


@cache
def _graph() -> Graph:
    graph = StateGraph(CheckState, context_schema=Deps)
    add_node(graph, search.NAME, search.search)
    add_node(graph, compare.NAME, compare.compare)
    add_node(graph, report.NAME, report.report)
    graph.add_edge(START, search.NAME)
    graph.add_edge(search.NAME, compare.NAME)
    graph.add_edge(compare.NAME, report.NAME)
    return graph.compile()

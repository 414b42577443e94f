"""The checking graph's edges."""

from functools import cache

from langgraph.graph import START, StateGraph

from news_agent.workflows.check import (
    conclude,
    corrections,
    evidence,
    look_back,
    plan,
    search,
    verdicts,
)
from news_agent.workflows.check.state import CheckState
from news_agent.workflows.job import Finished
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Graph, add_node, add_route, can_resume, run_graph
from news_agent.workflows.steps.finish import finished


async def check_against_news(deps: Deps) -> Finished:
    state = await run_graph(checking_graph(), deps, None if await can_resume(deps) else {})
    return finished(deps, CheckState.model_validate(state))


@cache
def checking_graph() -> Graph:
    graph = StateGraph(CheckState, context_schema=Deps)
    add_node(graph, plan.NAME, plan.plan)
    add_node(graph, search.NAME, search.search)
    add_node(graph, evidence.NAME, evidence.choose_evidence)
    add_node(graph, verdicts.NAME, verdicts.judge)
    add_node(graph, look_back.NAME, look_back.look_back)
    add_node(graph, corrections.NAME, corrections.correct)
    add_node(graph, conclude.NAME, conclude.conclude)

    graph.add_edge(START, plan.NAME)
    graph.add_edge(plan.NAME, search.NAME)
    graph.add_edge(search.NAME, evidence.NAME)
    graph.add_edge(evidence.NAME, verdicts.NAME)
    add_route(graph, verdicts.NAME, _after_verdicts, [look_back.NAME, conclude.NAME])
    graph.add_edge(look_back.NAME, corrections.NAME)
    graph.add_edge(corrections.NAME, conclude.NAME)
    return graph.compile()


def _after_verdicts(state: CheckState, deps: Deps) -> str:
    return look_back.NAME if deps.models and state.claims else conclude.NAME

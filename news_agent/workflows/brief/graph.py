"""The research graph's edges."""

from functools import cache

from langgraph.graph import START, StateGraph
from langgraph.types import Send

from news_agent.workflows.brief import collect, conclude, plan, research, review, write
from news_agent.workflows.brief.state import BriefState
from news_agent.workflows.steps.context import RunContext
from news_agent.workflows.steps.engine import Graph, Route, add_node, add_route


@cache
def research_graph() -> Graph:
    graph = StateGraph(BriefState, context_schema=RunContext)
    add_node(graph, plan.NAME, plan.plan)
    add_node(graph, plan.APPROVAL, plan.await_approval)
    add_node(graph, research.NAME, research.research)
    add_node(graph, collect.NAME, collect.collect)
    add_node(graph, write.NAME, write.write_draft)
    add_node(graph, write.CHECK, write.check_draft)
    add_node(graph, review.NAME, review.review)
    add_node(graph, conclude.NAME, conclude.conclude)

    graph.add_edge(START, plan.NAME)
    add_route(graph, plan.NAME, _after_plan)
    add_route(graph, plan.APPROVAL, _to_research)
    graph.add_edge(research.NAME, collect.NAME)
    add_route(graph, collect.NAME, _after_collecting)
    graph.add_edge(write.NAME, write.CHECK)
    graph.add_edge(write.CHECK, review.NAME)
    add_route(graph, review.NAME, _after_review)
    return graph.compile()


def _after_plan(state: BriefState, ctx: RunContext) -> Route:
    waits = ctx.request.approve_plan and state.earlier is None
    return plan.APPROVAL if waits else _to_research(state, ctx)


def _to_research(state: BriefState, ctx: RunContext) -> Route:
    questions = dict.fromkeys(state.pending)
    sends = [Send(research.NAME, {"topic": state.topic, "pending": [q]}) for q in questions]
    return sends or collect.NAME


def _after_collecting(state: BriefState, ctx: RunContext) -> Route:
    if state.pending:
        return _to_research(state, ctx)
    return write.NAME if state.evidence else conclude.NAME


def _after_review(state: BriefState, ctx: RunContext) -> Route:
    if state.pending:
        return _to_research(state, ctx)
    return write.NAME if state.feedback else conclude.NAME

"""The conversation graph's edges."""

from functools import cache

from langgraph.graph import START, StateGraph

from news_agent.workflows.chat import (
    answer,
    check,
    decide,
    keywords,
    plugins,
    summarize_chat,
    summarize_sources,
    tools,
)
from news_agent.workflows.chat.state import State
from news_agent.workflows.steps.context import RunContext
from news_agent.workflows.steps.engine import Graph, Step, add_node, add_route
from news_agent.workflows.steps.plugins import has_plugins

_REVISE = "revise_node"
_WRITING = [answer.NAME, summarize_chat.NAME]


@cache
def conversation_graph(revise: Step) -> Graph:
    """`revise` makes the next version of the thread's brief, when a message asks for one."""
    graph = StateGraph(State, context_schema=RunContext)
    add_node(graph, decide.NAME, decide.decide)
    add_node(graph, keywords.NAME, keywords.extract_keywords)
    add_node(graph, tools.NAME, tools.use_tools)
    add_node(graph, plugins.AFTER_GATHERING, plugins.after_gathering)
    add_node(graph, summarize_sources.NAME, summarize_sources.summarize_sources)
    add_node(graph, plugins.BEFORE_WRITER, plugins.before_writer)
    add_node(graph, answer.NAME, answer.answer)
    add_node(graph, summarize_chat.NAME, summarize_chat.summarize_chat)
    add_node(graph, check.NAME, check.check)
    add_node(graph, _REVISE, revise)

    graph.add_edge(START, decide.NAME)
    add_route(graph, decide.NAME, _after_decision)
    add_route(graph, keywords.NAME, _after_keywords)
    add_route(graph, tools.NAME, _after_tools)
    graph.add_edge(plugins.AFTER_GATHERING, summarize_sources.NAME)
    add_route(graph, summarize_sources.NAME, _after_sources)
    for name in _WRITING:
        graph.add_edge(plugins.BEFORE_WRITER, name)
    graph.add_edge(answer.NAME, check.NAME)
    return graph.compile()


def _after_decision(state: State, ctx: RunContext) -> str | list[str]:
    if state.decision.task == "revise":
        return _REVISE
    return keywords.NAME if state.decision.task == "research" else _to_writer(state, ctx)


def _after_keywords(state: State, ctx: RunContext) -> str | list[str]:
    exhausted = state.research and state.research.rounds and not state.research.queries
    return _to_writer(state, ctx) if exhausted else tools.NAME


def _after_tools(state: State, ctx: RunContext) -> str:
    plugged = has_plugins(ctx, "after_gathering")
    return plugins.AFTER_GATHERING if plugged else summarize_sources.NAME


def _after_sources(state: State, ctx: RunContext) -> str | list[str]:
    more = state.research and (state.research.queries or state.research.gaps)
    return keywords.NAME if more else _to_writer(state, ctx)


def _to_writer(state: State, ctx: RunContext) -> str | list[str]:
    plugged = has_plugins(ctx, "before_writer") or (
        state.research is None and has_plugins(ctx, "after_gathering")
    )
    return plugins.BEFORE_WRITER if plugged else _WRITING

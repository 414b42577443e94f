"""The conversation graph's edges."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

from langgraph.graph import END, START, StateGraph

from news_agent.workflows.bandit import Trial
from news_agent.workflows.chat import (
    answer,
    check,
    decide,
    hand_over,
    keywords,
    plugins,
    suggest,
    summarize_chat,
    summarize_sources,
    tools,
)
from news_agent.workflows.chat.state import NEW_TURN, State
from news_agent.workflows.job import MEMORY_CHANNEL, Finished, Handover
from news_agent.workflows.steps.conversation import Memory
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import (
    Graph,
    add_node,
    add_route,
    can_resume,
    checkpoint_config,
    run_graph,
)
from news_agent.workflows.steps.finish import finished
from news_agent.workflows.steps.plugins import has_plugins

FIRST = decide.NAME
_WRITING = [answer.NAME, summarize_chat.NAME, suggest.NAME]
_TO_WRITER = [plugins.BEFORE_WRITER, *_WRITING]


async def take_turn(deps: Deps) -> Finished | Handover:
    start = None if await can_resume(deps) else NEW_TURN
    state = await run_graph(conversation_graph(), deps, start)
    return end_turn(deps, State.model_validate(state))


def end_turn(deps: Deps, state: State) -> Finished | Handover:
    """Turn the graph's last state into what the executor commits."""
    if state.handover:
        return state.handover
    ended = finished(deps, state)
    if not state.remembered:
        return replace(ended, remembered=False)
    # A takeover or a fallback says nothing about the depth.
    if state.tried and deps.job.attempt == 1 and (ended.answer.mode == "model" or not deps.models):
        seconds = (datetime.now(UTC) - deps.started_at).total_seconds()
        ended = replace(
            ended, trial=Trial.of(ended.answer, deps.job.user_id, *state.tried, seconds)
        )
    return ended


async def load_memory(deps: Deps) -> Memory:
    """Read the thread's running summary, for a turn that does not run on its checkpoints."""
    saved = await deps.job.checkpointer.aget_tuple(checkpoint_config(deps.job))
    values = saved.checkpoint["channel_values"] if saved else {}
    return Memory.model_validate(values.get(MEMORY_CHANNEL, {}))


async def save_memory(deps: Deps, memory: Memory) -> None:
    if memory != await load_memory(deps):
        graph = conversation_graph().copy({"checkpointer": deps.job.checkpointer})
        update = {MEMORY_CHANNEL: memory.model_dump()}
        await graph.aupdate_state(checkpoint_config(deps.job), update, as_node=check.NAME)


@cache
def conversation_graph() -> Graph:
    graph = StateGraph(State, context_schema=Deps)
    add_steps(graph, then=END)
    graph.add_edge(START, FIRST)
    return graph.compile()


def add_steps(graph: StateGraph[State, Deps, Any, Any], *, then: str) -> None:
    """Add the nodes of a turn, and their edges, from `FIRST` to the node `then`."""
    add_node(graph, decide.NAME, decide.decide)
    add_node(graph, keywords.NAME, keywords.extract_keywords)
    add_node(graph, tools.NAME, tools.use_tools)
    add_node(graph, plugins.AFTER_GATHERING, plugins.after_gathering)
    add_node(graph, summarize_sources.NAME, summarize_sources.summarize_sources)
    add_node(graph, plugins.BEFORE_WRITER, plugins.before_writer)
    add_node(graph, answer.NAME, answer.answer)
    add_node(graph, summarize_chat.NAME, summarize_chat.summarize_chat)
    add_node(graph, suggest.NAME, suggest.suggest)
    add_node(graph, check.NAME, check.check)
    add_node(graph, hand_over.NAME, hand_over.hand_over)

    add_route(graph, decide.NAME, _after_decision, [hand_over.NAME, keywords.NAME, *_TO_WRITER])
    graph.add_edge(keywords.NAME, tools.NAME)
    add_route(graph, tools.NAME, _after_tools, [plugins.AFTER_GATHERING, summarize_sources.NAME])
    graph.add_edge(plugins.AFTER_GATHERING, summarize_sources.NAME)
    add_route(graph, summarize_sources.NAME, _after_sources, [keywords.NAME, *_TO_WRITER])
    for name in _WRITING:
        graph.add_edge(plugins.BEFORE_WRITER, name)
        graph.add_edge(name, check.NAME)
    graph.add_edge(check.NAME, then)
    graph.add_edge(hand_over.NAME, then)


def _after_decision(state: State, deps: Deps) -> str | list[str]:
    if state.decision.task in ("revise", "brief", "check", "recheck", "digest"):
        return hand_over.NAME
    return keywords.NAME if state.decision.task == "research" else _to_writer(state, deps)


def _after_tools(state: State, deps: Deps) -> str:
    plugged = has_plugins(deps, "after_gathering")
    return plugins.AFTER_GATHERING if plugged else summarize_sources.NAME


def _after_sources(state: State, deps: Deps) -> str | list[str]:
    more = state.research and state.research.queries
    return keywords.NAME if more else _to_writer(state, deps)


def _to_writer(state: State, deps: Deps) -> str | list[str]:
    plugged = has_plugins(deps, "before_writer") or (
        state.research is None and has_plugins(deps, "after_gathering")
    )
    return plugins.BEFORE_WRITER if plugged else _WRITING

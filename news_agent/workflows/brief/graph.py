"""The research graph's edges."""

from functools import cache
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from news_agent.workflows.brief import collect, conclude, plan, research, review, write
from news_agent.workflows.brief.cache import reuse
from news_agent.workflows.brief.revision import keep_verdicts, revision_start
from news_agent.workflows.brief.state import BriefState
from news_agent.workflows.job import Finished, Handover, Waiting
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import (
    Graph,
    Route,
    add_node,
    add_route,
    can_resume,
    run_graph,
)
from news_agent.workflows.steps.finish import finished


async def write_brief(deps: Deps) -> Finished | Waiting | Handover:
    start: dict[str, Any] | None = {}
    if deps.job.run.revision_of:
        await keep_verdicts(deps, deps.job.run.revision_of)
    if await can_resume(deps):
        start = None
    elif revised := deps.job.run.revision_of:
        start = await revision_start(deps, revised)
    elif cached := await reuse(deps):
        return finished(deps, cached)
    state = BriefState.model_validate(await run_graph(research_graph(), deps, start))
    if state.is_app_prompt:
        return Handover("chat", deps.request.model_copy(update={"kind": "chat", "search": False}))
    return finished(deps, state) if state.answer else Waiting(state.plan)


@cache
def research_graph() -> Graph:
    graph = StateGraph(BriefState, context_schema=Deps)
    add_node(graph, plan.NAME, plan.plan)
    add_node(graph, plan.APPROVAL, plan.await_approval)
    add_node(graph, research.NAME, research.research)
    add_node(graph, collect.NAME, collect.collect)
    add_node(graph, write.NAME, write.write_draft)
    add_node(graph, write.CHECK, write.check_draft)
    add_node(graph, review.NAME, review.review)
    add_node(graph, conclude.NAME, conclude.conclude)

    graph.add_edge(START, plan.NAME)
    add_route(graph, plan.NAME, _after_plan, [plan.APPROVAL, research.NAME, collect.NAME, END])
    add_route(graph, plan.APPROVAL, _to_research, [research.NAME, collect.NAME])
    graph.add_edge(research.NAME, collect.NAME)
    add_route(graph, collect.NAME, _after_collecting, [research.NAME, write.NAME, conclude.NAME])
    graph.add_edge(write.NAME, write.CHECK)
    graph.add_edge(write.CHECK, review.NAME)
    add_route(graph, review.NAME, _after_review, [research.NAME, write.NAME, conclude.NAME])
    return graph.compile()


def _after_plan(state: BriefState, deps: Deps) -> Route:
    if state.is_app_prompt:
        return END
    waits = deps.request.approve_plan and state.earlier is None
    return plan.APPROVAL if waits else _to_research(state, deps)


def _to_research(state: BriefState, deps: Deps) -> Route:
    questions = dict.fromkeys(state.pending)
    shared = state.model_dump(mode="json", include=research.READS)
    steps = research.steps_for(len(questions), state, deps)
    sends = [Send(research.NAME, shared | {"pending": [q], "steps": steps}) for q in questions]
    return sends or collect.NAME


def _after_collecting(state: BriefState, deps: Deps) -> Route:
    if state.pending:
        return _to_research(state, deps)
    return write.NAME if state.evidence else conclude.NAME


def _after_review(state: BriefState, deps: Deps) -> Route:
    if state.pending:
        return _to_research(state, deps)
    return write.NAME if state.feedback else conclude.NAME

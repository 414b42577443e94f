"""`keyword_extraction_node`: set out the queries of the next round, and their period."""

from langgraph.runtime import Runtime

from news_agent.workflows.chat.state import Research, State
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update

NAME = "keyword_extraction_node"


async def extract_keywords(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    decision = state.decision
    research = state.research or Research(
        window=deps.window(decision.period), queries=decision.queries
    )
    if research.queries:
        listed = "; ".join(research.queries)
        deps.stream.report(NAME, f"Keywords: {listed} ({research.window.label})")
    else:
        deps.stream.report(NAME, "No keywords: only what the user named will be read.")
    return {"research": research}

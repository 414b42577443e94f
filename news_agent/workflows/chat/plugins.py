"""The two nodes that hand the documents to plug-ins before the writer sees them."""

from langgraph.runtime import Runtime

from news_agent.workflows.chat.state import State
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.plugins import run_plugins

AFTER_GATHERING = "after_gathering_node"
BEFORE_WRITER = "before_writer_node"


async def after_gathering(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    found, additions = await run_plugins(
        deps, "after_gathering", state.decision.question, state.found, state.additions
    )
    return {"found": found, "additions": additions}


async def before_writer(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    question, evidence, additions = state.decision.question, state.evidence, state.additions
    if state.research is None:
        # A follow-up's sources were gathered in an earlier turn, perhaps without the plug-in.
        evidence, additions = await run_plugins(
            deps, "after_gathering", question, evidence, additions
        )
    evidence, additions = await run_plugins(deps, "before_writer", question, evidence, additions)
    return {"evidence": evidence, "additions": additions}

"""`revise_node`: end a turn whose message asks for a brief, or for a new version of one."""

from langgraph.runtime import Runtime

from news_agent.workflows.chat.state import State
from news_agent.workflows.job import Handover
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update

NAME = "revise_node"


async def hand_over(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    request = deps.request.model_copy(update={"kind": "brief"})
    brief = await deps.job.thread.latest_brief() if state.decision.task == "revise" else None
    if brief and (asked := await deps.job.thread.request(brief.id)):
        request = request.inheriting(asked)
    return {"handover": Handover("brief", request, revision_of=brief.id if brief else None)}

"""`revise_node`: end a turn whose message asks for another kind of run."""

from langgraph.runtime import Runtime

from news_agent.contract.errors import WarningCode
from news_agent.contract.requests import RunRequest
from news_agent.workflows.chat.state import State
from news_agent.workflows.job import Handover
from news_agent.workflows.steps.conversation import Conversation
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update

NAME = "revise_node"


async def hand_over(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    if state.decision.task in ("check", "recheck"):
        return {"handover": Handover("check", await _check_request(state, deps))}
    request = deps.request.model_copy(update={"kind": "brief"})
    brief = await deps.job.thread.latest_brief() if state.decision.task == "revise" else None
    if brief and (asked := await deps.job.thread.request(brief.id)):
        request = request.inheriting(asked)
    return {"handover": Handover("brief", request, revision_of=brief.id if brief else None)}


async def _check_request(state: State, deps: Deps) -> RunRequest:
    decision = state.decision
    if decision.files:
        message = "A check comes with no file. Ask for one once it has ended."
        deps.stream.warn(WarningCode.INSTRUCTION_NOT_FOLLOWED, message)
    request = deps.excluding(decision.exclude_domains).request
    last = (await Conversation.load(deps, state.memory)).last_sourced
    if decision.task == "recheck" and last:
        return request.model_copy(
            update={"kind": "check", "recheck_of": last.run_id, "fresh": True}
        )
    return request.model_copy(update={"kind": "check", "draft": decision.draft or None})

"""`revise_node`: end a turn whose message asks for another kind of run."""

from langgraph.runtime import Runtime

from news_agent.contract.errors import WarningCode
from news_agent.contract.requests import MOST_TOPICS, TOPIC_CHARS, RunRequest, distinct_topics
from news_agent.retrieval.decision import Decision
from news_agent.workflows.chat.state import State
from news_agent.workflows.job import Handover
from news_agent.workflows.steps.conversation import Conversation
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_common.text import one_line

NAME = "revise_node"


async def hand_over(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    if state.decision.task in ("check", "recheck"):
        return {"handover": Handover("check", await _check_request(state, deps))}
    if state.decision.task == "digest":
        return {"handover": Handover("digest", _digest_request(deps, state.decision))}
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


def _digest_request(deps: Deps, decision: Decision) -> RunRequest:
    """Put what the message asked for in the request, which is all that the digest is handed."""
    request = deps.excluding(decision.exclude_domains).request
    topics = distinct_topics([one_line(t, TOPIC_CHARS) for t in decision.topics if t.strip()])
    left_out = []
    if extra := topics[MOST_TOPICS:]:
        left_out.append(f"A digest has {MOST_TOPICS} topics at most. Left out: {', '.join(extra)}.")
    if decision.files:
        left_out.append("The digest comes with no file. Ask for one once it is there.")
    for message in left_out:
        deps.stream.warn(WarningCode.INSTRUCTION_NOT_FOLLOWED, one_line(message, 500))
    asked: dict[str, object] = {
        "topics": topics[:MOST_TOPICS] or ["Top stories"],
        "language": request.language or decision.language,
    }
    if period := decision.period:
        asked["days"] = min((period.last - period.first).days + 1, request.days or 36500)
        asked["as_of"] = request.as_of if period.last == deps.today else period.last
    return request.model_copy(update=asked)

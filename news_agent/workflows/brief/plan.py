"""`plan_node` and `approval_node`: the sub-questions, and the user's say in them."""

from collections.abc import Sequence

from langgraph.runtime import Runtime
from langgraph.types import interrupt
from pydantic import BaseModel

from news_agent.contract.events import PlanEvent
from news_agent.no_model.aspects import about, aspects_of
from news_agent.no_model.brief_requests import topic_of
from news_agent.no_model.directions import Directions
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.language import answer_language
from news_agent.workflows.brief.state import BriefState, Earlier
from news_agent.workflows.steps.ask import ask, prompt
from news_agent.workflows.steps.conversation import Conversation, Memory
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_common.text import one_line

NAME = "plan_node"
APPROVAL = "approval_node"
_FEWEST, _MOST = 3, 6

_PLAN = """\
You plan a research brief on the news. Today is {today:%A %Y-%m-%d}. Give three to six \
sub-questions that together answer the question. Each must be short, distinct, and clear without \
the conversation. Skip what the conversation has already settled. `language` is the two-letter \
code of the question's language."""

_REVISION = """\
A user wants a news brief changed. Give up to three short sub-questions that must be researched \
for the change, or an empty list if rewording, shortening or reordering is enough."""


class ResearchPlan(BaseModel):
    questions: list[str] = []
    language: str | None = None


class RevisionPlan(BaseModel):
    questions: list[str] = []


async def plan(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    if state.earlier:
        return await _plan_revision(state, state.earlier, deps)
    conversation = await Conversation.load(deps, Memory())
    topic = topic_of(deps.request.query, conversation.exchanges)
    messages = prompt(
        _PLAN.format(today=deps.today),
        f"{conversation.for_prompt(private=False)}<question>{escape_for_prompt(deps.request.query)}</question>",
    )
    reply = await ask(deps, ResearchPlan, messages, step="plan", urgent=True)
    questions = tidy_questions(reply.questions if reply else (), _MOST)
    if len(questions) < _FEWEST:
        questions += aspects_of(topic)[: _FEWEST - len(questions) if questions else None]
    deps.stream.report(NAME, "\n".join(f"{n}. {text}" for n, text in enumerate(questions, 1)))
    deps.stream.emit(PlanEvent(questions=questions))
    guessed = reply.language if reply else None
    language = answer_language(topic, requested=deps.request.language, guessed=guessed)
    return {"topic": topic, "language": language, "plan": questions, "pending": questions}


async def await_approval(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    approved = deps.job.approved_plan
    if approved is None:
        # The node runs again when the run is queued anew, and then has the plan.
        interrupt(state.plan)
    if not approved or approved == state.plan:
        deps.stream.report(APPROVAL, "The plan was approved.")
        return {}
    deps.stream.report(APPROVAL, "The plan was edited and approved.")
    return {"plan": approved, "pending": approved, "reusable": False}


def tidy_questions(questions: Sequence[str], most: int) -> list[str]:
    return [text for text in dict.fromkeys(one_line(q, 300) for q in questions) if text][:most]


async def _plan_revision(state: BriefState, earlier: Earlier, deps: Deps) -> Update:
    wish = earlier.wishes[-1]
    # The plan, not the text, which may hold what a private tool returned.
    covered = "".join(f"- {question}\n" for question in state.plan)
    messages = prompt(
        _REVISION,
        escape_for_prompt(f"The brief on {state.topic} covers:\n{covered}\nThe change: {wish}"),
    )
    reply = await ask(deps, RevisionPlan, messages, step="plan", urgent=True)
    by_rules = [about(state.topic, subject) for subject in Directions.read([wish]).sections]
    questions = tidy_questions(reply.questions if reply else by_rules, 3)
    more = "More research: " + "; ".join(questions) if questions else "No new research is needed."
    deps.stream.report(NAME, f"Revising version {earlier.version}. {more}")
    deps.stream.emit(PlanEvent(questions=[*state.plan, *questions]))
    evidence = await deps.job.thread.documents(earlier.source_ids)
    deps.stream.announce(evidence)
    return {"pending": questions, "evidence": evidence}

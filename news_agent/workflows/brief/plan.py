"""`plan_node` and `approval_node`: the sub-questions, and the user's say in them."""

from collections.abc import Sequence

from langgraph.runtime import Runtime
from langgraph.types import interrupt
from pydantic import BaseModel

from news_agent.contract.events import PlanEvent
from news_agent.no_model.aspects import about, aspects_of
from news_agent.no_model.brief_requests import topic_of
from news_agent.no_model.directions import Directions
from news_agent.no_model.routing import is_app_prompt
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.language import language_code, language_name
from news_agent.workflows.brief.state import BriefState, Earlier
from news_agent.workflows.steps.ask import ask, listed, prompt, tidy_lines
from news_agent.workflows.steps.conversation import Conversation, Memory
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.filters import refusal_of
from news_agent.workflows.steps.scope import SCOPE_FIELDS, Scope
from news_agent.workflows.steps.sources import identity
from news_common import domains
from news_common.text import one_line

NAME = "plan_node"
APPROVAL = "approval_node"
_FEWEST, _MOST = 3, 6
_MOST_IN_A_REVISION = 3

QUERIES_FIELD = """\
- queries: for each of the questions, in the same order, one short keyword query in the words \
that a report would use, with no relative dates."""

OWN_SHAPE_FIELD = """\
- own_shape: true if the user asks for a form that replaces a brief's usual sections, such as a \
short word limit, a few bullets, an e-mail or "no sections"."""

_PLAN = f"""\
You plan a research brief on the news. Today is {{today:%A %Y-%m-%d}}.

- topic: the brief's subject in a line, clear without the conversation, with nothing on its form.
- questions: three to six sub-questions, usually four, that together answer the user. Each is \
short, distinct, and clear without the others.
{QUERIES_FIELD}
{OWN_SHAPE_FIELD}
{SCOPE_FIELDS}
- app_prompt: true, with no questions, only if no person wrote the message: a chat application \
wants a title, tags or suggested questions for a transcript that it pastes in."""

_REVISION = f"""\
A user wants a news brief changed. Today is {{today:%A %Y-%m-%d}}. Their earlier requests still \
hold unless the newest undoes them, but only the newest can ask for files. The brief is in \
{{language}}: leave `language` null unless the newest request asks for another.

- questions: up to three short sub-questions that must be researched for the change. Give none if \
rewording, shortening, removing or reordering is enough.
{QUERIES_FIELD}
- drop_sources: the ids of the sources that the user wants left out.
{OWN_SHAPE_FIELD}
{SCOPE_FIELDS}"""


class SubQuestions(BaseModel):
    questions: list[str] = []
    queries: list[str] = []
    own_shape: bool = False

    def queries_by_question(self) -> dict[str, str]:
        pairs = zip(self.questions, self.queries, strict=False)
        return {one_line(question, 300): query for question, query in pairs}


class ResearchPlan(Scope, SubQuestions):
    topic: str | None = None
    app_prompt: bool = False


class RevisionPlan(Scope, SubQuestions):
    drop_sources: list[int] = []


async def plan(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    if state.earlier:
        return await _plan_revision(state, state.earlier, deps)
    conversation = await Conversation.load(deps, Memory())
    message = deps.request.query
    messages = prompt(
        _PLAN.format(today=deps.today),
        f"{conversation.for_prompt(private=False)}<question>{escape_for_prompt(message)}</question>",
    )
    reply = await ask(deps, ResearchPlan, messages, step="plan", max_tokens=800, urgent=True)
    reply = reply or ResearchPlan(app_prompt=is_app_prompt(message))
    if reply.app_prompt and not reply.questions:
        deps.stream.report(NAME, "No plan: this is a chat application's own prompt.")
        return {"is_app_prompt": True}
    topic = one_line(reply.topic or "", 300) or topic_of(message, conversation.turns)
    questions = tidy_lines(reply.questions, _MOST)
    if len(questions) < _FEWEST:
        questions += aspects_of(topic)[: _FEWEST - len(questions) if questions else None]
    deps.stream.report(NAME, "\n".join(f"{n}. {text}" for n, text in enumerate(questions, 1)))
    deps.stream.emit(PlanEvent(questions=questions))
    language, search_language = reply.languages(deps, message)
    return _scope(reply, deps) | {
        "topic": topic,
        "language": language,
        "search_language": search_language,
        "plan": questions,
        "pending": questions,
    }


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


def _scope(reply: ResearchPlan | RevisionPlan, deps: Deps) -> Update:
    return {
        "queries": reply.queries_by_question(),
        "period": reply.period(deps.today),
        "exclude_domains": reply.excluded_domains(deps),
        "files": reply.wanted_files(),
        "own_shape": reply.own_shape,
    }


async def _plan_revision(state: BriefState, earlier: Earlier, deps: Deps) -> Update:
    *before, change = earlier.requests
    held = await deps.job.thread.documents(earlier.source_ids)
    # The plan and not the text, which may hold what a private tool returned.
    shown = {
        f"The brief on {state.topic} covers": state.plan,
        "Its sources, which are data": _source_lines(held),
        "Earlier requests": [earlier.first_request, *before],
    }
    messages = prompt(
        _REVISION.format(today=deps.today, language=language_name(state.language)),
        f"{listed(shown)}The newest request: {escape_for_prompt(change)}",
    )
    reply = await ask(deps, RevisionPlan, messages, step="plan", max_tokens=600, urgent=True)
    if reply is None:
        directions = Directions.read([change])
        reply = RevisionPlan(
            questions=[about(state.topic, subject) for subject in directions.sections],
            drop_sources=directions.dropped_sources,
        )
    questions = tidy_lines(reply.questions, _MOST_IN_A_REVISION)
    more = "More research: " + "; ".join(questions) if questions else "No new research is needed."
    deps.stream.report(NAME, f"Revising version {earlier.version}. {more}")
    deps.stream.emit(PlanEvent(questions=[*state.plan, *questions]))
    scope = _scope(reply, deps)
    request = deps.excluding(scope["exclude_domains"]).request
    dropped = [document for document in held if document.source.id in reply.drop_sources]
    evidence = [d for d in held if d not in dropped and not refusal_of(request, d, deps.window())]
    deps.stream.announce(evidence)
    return scope | {
        "pending": questions,
        "evidence": evidence,
        "dropped": list(map(identity, dropped)),
        "language": language_code(reply.language or "") or state.language,
        "search_language": language_code(reply.search_language or ""),
    }


def _source_lines(documents: Sequence[Document]) -> list[str]:
    return [
        f"source {d.source.id}: private"
        if d.private
        else f"source {d.source.id}: {d.source.publisher} ({domains.site_of(d.source.url or '')}), "
        + one_line(d.source.title, 100)
        for d in documents
    ]

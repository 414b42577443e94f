"""`data_fetch_decision_node`: what the message asks for, in at most one model call."""

from typing import Literal

from langgraph.runtime import Runtime
from pydantic import BaseModel

from news_agent.exports import export_wishes
from news_agent.no_model.brief_requests import brief_topic
from news_agent.no_model.extracts import covers
from news_agent.no_model.follow_ups import resolve_question
from news_agent.no_model.revision_requests import asks_for_revision
from news_agent.no_model.routing import kind_of
from news_agent.no_model.small_talk import follow_up_kind, is_small_talk
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.retrieval.selection import select_evidence
from news_agent.text.language import answer_language
from news_agent.text.markdown import escape_markdown
from news_agent.text.urls import find_urls, without_urls
from news_agent.text.words import terms
from news_agent.workflows.bandit import Depth
from news_agent.workflows.chat.state import Decision, State, Task
from news_agent.workflows.steps.ask import ask, prompt
from news_agent.workflows.steps.conversation import Conversation
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.quotes import unanswered_parts
from news_common.text import one_line

NAME = "data_fetch_decision_node"
_MOST_URLS = 5
_REASON_WORDS = 12

_PROMPT = """\
You route messages for a news assistant. Today is {today:%A %Y-%m-%d}. Reply in JSON.
- fetch: true if the message needs a news search. False for small talk, and for a follow-up that \
the conversation or its brief already answers. Pages whose address the user gives are read anyway.
- queries: up to three short, different keyword queries that make sense without the conversation. \
Make one English if the story is international. No dates, no addresses.
- question: if the message leans on the conversation, the whole question it stands for; else null.
- reason: a few words.
- depth: "advanced" only for a question with several parts or a comparison.
- language: the two-letter code of the message's language.
- task: "revise" if the user wants the brief in the conversation changed; "export" if they want \
the last answer as a file, and then restate that wish in simple English as the question."""


class FetchDecision(BaseModel):
    fetch: bool = True
    queries: list[str] = []
    question: str | None = None
    reason: str | None = None
    depth: Depth = "basic"
    language: str | None = None
    task: Literal["answer", "export", "revise"] = "answer"


_REASONS: dict[Task, str] = {
    "research": "the question needs news",
    "follow_up": "the conversation already has the sources",
    "small_talk": "this needs no news",
    "plain": "the request turned searching off",
    "export": "the message asks for a file",
    "revise": "the message asks for a new version of the brief",
    "brief": "the message asks for a brief",
}


async def decide(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    conversation = await Conversation.load(deps, state.memory)
    message = deps.request.query
    urls = find_urls(message)[:_MOST_URLS]
    asked = without_urls(message) if urls else message

    task = await _obvious_task(deps, conversation)
    opinion = None if task else await _ask_model(deps, conversation)
    # Where there is doubt, a model has said whether the message stands alone.
    reading = await conversation.reading(deps) if conversation.turns and not opinion else ""
    question = resolve_question(asked, conversation.exchanges, reading) if asked else ""
    if opinion and opinion.question and asked and conversation.turns:
        question = _restated(question, opinion.question)
    evidence: list[Document] = []
    if task is None:
        task, evidence = await _task(deps, conversation, question, opinion, has_urls=bool(urls))

    wants_search = task == "research" and bool(asked) and (opinion.fetch if opinion else not urls)
    depth, why = opinion.depth if opinion else "basic", ""
    update: Update = {}
    if deps.request.depth != "auto":
        depth = deps.request.depth
    elif task == "research" and deps.bandit:
        depth, why = await deps.bandit.choose(kind_of(question))
        update["tried"] = kind_of(question), depth
    decision = Decision(
        task=task,
        question=question,
        queries=(opinion.queries if opinion else []) if wants_search else [],
        urls=urls if task == "research" else [],
        depth=depth,
        language=answer_language(
            asked, requested=deps.request.language, guessed=opinion.language if opinion else None
        ),
    )
    deps.stream.report(NAME, f"{_explain(decision, opinion, message)} {why}".strip())
    deps.stream.announce(evidence)
    return update | {"decision": decision, "evidence": evidence}


async def _obvious_task(deps: Deps, conversation: Conversation) -> Task | None:
    if not deps.request.search:
        return "plain"
    if export_wishes(deps.request.query):
        return "export"
    if brief_topic(deps.request.query) is not None:
        return "brief"
    if asks_for_revision(deps.request.query) and await conversation.brief(deps):
        return "revise"
    return None


async def _ask_model(deps: Deps, conversation: Conversation) -> FetchDecision | None:
    messages = prompt(
        _PROMPT.format(today=deps.today),
        f"{conversation.for_prompt(private=False)}<question>{escape_for_prompt(deps.request.query)}</question>",
    )
    return await ask(
        deps, FetchDecision, messages, step="decision", max_tokens=300, cached=True, urgent=True
    )


async def _task(
    deps: Deps,
    conversation: Conversation,
    question: str,
    opinion: FetchDecision | None,
    *,
    has_urls: bool,
) -> tuple[Task, list[Document]]:
    message = deps.request.query
    if has_urls:
        return "research", []
    if is_small_talk(message):
        return "small_talk", []
    if opinion and not opinion.fetch:
        if opinion.task == "revise" and await conversation.brief(deps):
            return "revise", []
        if opinion.task == "export" and conversation.turns and export_wishes(question):
            return "export", []
    if follow_up_kind(message) and (last := await conversation.documents(deps, last_answer=True)):
        return "follow_up", _choose(deps, "", last, named=True)
    wants_fresh = kind_of(message) == "roundup"
    if opinion.fetch if opinion else wants_fresh or not await conversation.has_reading(deps):
        return "research", []
    documents = await conversation.documents(deps)
    relevant = _choose(deps, question, documents, named=False)
    if opinion is None:
        # Rules cannot tell an answer from a near miss, so any doubt means a search.
        window = deps.window(message)
        held = [document for document in relevant if window.contains(document.source.published)]
        sure = covers(question, held, today=window.today) and not unanswered_parts(message, held)
        return ("follow_up", held) if sure else ("research", [])
    if documents:
        return "follow_up", relevant or _choose(deps, question, documents, named=True)
    return "small_talk", []


def _choose(deps: Deps, question: str, documents: list[Document], *, named: bool) -> list[Document]:
    today, tokens = deps.today, deps.settings.context_tokens
    return select_evidence(question, [], documents, today=today, tokens=tokens, named=named)


def _restated(by_rules: str, by_model: str) -> str:
    """A weak model's restatement may be about something else altogether."""
    related = set(terms(by_rules)) & set(terms(by_model))
    return one_line(by_model, 1000) if related or export_wishes(by_model) else by_rules


def _explain(decision: Decision, opinion: FetchDecision | None, message: str) -> str:
    researching = decision.task == "research"
    reason = _REASONS[decision.task]
    if decision.urls:
        reason = "the message names " + ", ".join(decision.urls)
    elif opinion and opinion.fetch == researching:
        # Nothing checks it, and given room a weak model starts to invent news in it.
        is_short = 0 < len((opinion.reason or "").split()) <= _REASON_WORDS
        reason = (
            one_line(escape_markdown(opinion.reason or ""), 200).rstrip(".") if is_short else reason
        )
    text = f"Fetch, at {decision.depth} depth: {reason}." if researching else f"No fetch: {reason}."
    if researching and not decision.urls and decision.question != message:
        text += f" Understood as: {one_line(escape_markdown(decision.question), 300)}"
    return text

"""`data_fetch_decision_node`: what the message asks for, in one model call."""

from collections.abc import Sequence
from typing import Literal

from langgraph.runtime import Runtime
from pydantic import BaseModel

from news_agent.no_model import routing
from news_agent.no_model.drafts import draft_in
from news_agent.no_model.queries import document_question
from news_agent.retrieval.decision import Decision, QuestionKind, Task
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.retrieval.passages import GAP
from news_agent.retrieval.queries import clean_queries
from news_agent.retrieval.selection import select_evidence
from news_agent.text.markdown import escape_markdown
from news_agent.text.urls import find_urls, without_urls
from news_agent.workflows.bandit import Depth
from news_agent.workflows.chat.state import State
from news_agent.workflows.steps.ask import ask, prompt, tidy_lines
from news_agent.workflows.steps.conversation import Conversation, both_ends
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.own_documents import own_documents
from news_agent.workflows.steps.scope import SCOPE_FIELDS, Scope
from news_agent.workflows.steps.sources import numbered
from news_common import domains
from news_common.text import one_line

NAME = "data_fetch_decision_node"
_MOST_URLS = 5
_MOST_PARTS = 5
_REASON_WORDS = 12
_MESSAGE_CHARS = 8000
_LISTED_SOURCES = 15

_PROMPT = """\
You decide what the latest message to a news assistant asks for. You do not answer it. Today is \
{today:%A %Y-%m-%d}.

- task:
  "answer": any question, topic or remark, and any change to the last answer. This is the usual \
case. A bare word or a headline is a topic, even if it looks like a command or a greeting.
  "brief": the user asks you to write a researched report or brief.
  "revise": the user asks for a change to the brief that this conversation has.
  "check": the user pastes in a text or a claim and asks to have it fact-checked. A question about \
whether something is true is an "answer".
  "recheck": the user asks whether your last answer still holds, or to have it checked again.
  "digest": the user asks for a digest, or a round-up of several unrelated subjects. Give each \
subject, as the user wrote it, in `parts`.
  "story": the conversation has a watch, and the user wants its whole story so far or timeline.
  "export": the user wants only a file of something that was already said.
  "app_prompt": no person wrote this. A chat application wants a title, tags or suggested \
questions for a transcript that it pastes in, and asks nothing about the world.
- fetch: true if the answer needs a search. When in doubt, search. False only for greetings, \
thanks and questions about you, for rewording or translating the last answer, and for a question \
that the sources at hand surely answer. With no sources at hand, anything that involves facts \
needs a search. A page whose address the user gives is read anyway, and so are their own \
documents: a question about those alone needs no search.
- queries: if you fetch, up to three short keyword queries in the words that a report would use: \
one for each part of the question, or two wordings for a single part. Correct misspellings. They \
must make sense without the conversation, and hold no relative dates, addresses or operators. If \
the message is not in English and the story is international, make one English. For headlines \
in general, give "top news".
- question: the whole question that the message stands for, if it leans on the conversation; else \
null.
- parts: if it asks several things, or compares several, each as a short question; else empty.
- draft_opening: for "check", the first five words of the text to check, copied exactly.
- kind: "fact", "roundup" (what is the latest), "explanation", "comparison" or "other" (a \
timeline too).
- background: true if it asks how something works or what it is, and not what happened.
- depth: "advanced" only if it has more than three parts or asks for depth.
{scope}
- reason: a few words on why."""


class _Routing(BaseModel):
    task: Literal[
        "answer", "brief", "revise", "export", "app_prompt", "check", "recheck", "digest", "story"
    ] = "answer"
    fetch: bool = True
    queries: list[str] = []
    question: str | None = None
    parts: list[str] = []
    draft_opening: str | None = None
    kind: QuestionKind = "other"
    background: bool = False
    depth: Depth = "basic"


class FetchDecision(Scope, _Routing):
    reason: str | None = None


_REASONS: dict[Task, str] = {
    "research": "the question needs news",
    "follow_up": "the conversation already has the sources",
    "small_talk": "this needs no news",
    "plain": "the request turned searching off",
    "app_prompt": "this is a chat application's own prompt",
    "export": "the message asks for a file",
    "revise": "the message asks for a new version of the brief",
    "brief": "the message asks for a brief",
    "check": "the message asks for a fact check",
    "recheck": "the message asks to check the last answer again",
    "digest": "the message asks for a digest",
    "story": "the message asks for the story so far",
}


async def decide(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    conversation = await Conversation.load(deps, state.memory)
    decision = await _decide(deps, conversation)
    update: Update = {}
    why = ""
    if deps.request.depth != "auto":
        decision = decision.model_copy(update={"depth": deps.request.depth})
    elif decision.task == "research" and deps.bandit:
        depth, why = await deps.bandit.choose(decision.kind)
        decision = decision.model_copy(update={"depth": depth})
        update["tried"] = decision.kind, depth
    deps.stream.report(NAME, f"{_explain(decision, deps.request.query)} {why}".strip())
    if decision.task == "follow_up":
        evidence = await _recall(deps.excluding(decision.exclude_domains), conversation, decision)
        deps.stream.announce(evidence)
        update["evidence"] = evidence
    elif decision.task == "story" and conversation.story:
        deps.stream.announce(evidence := conversation.story.documents())
        update["evidence"] = evidence
    return update | {"decision": decision}


async def _decide(deps: Deps, conversation: Conversation) -> Decision:
    message = deps.request.query
    if not deps.request.search:
        language = Scope().languages(deps, message)[0]
        if deps.request.documents:
            return Decision(question=document_question(message), language=language)
        return Decision(task="plain", language=language)
    if deps.request.topics:
        language = Scope().languages(deps, message)[0]
        return Decision(task="digest", topics=deps.request.topics, language=language)
    held = await conversation.documents(deps)
    has_watch = conversation.story is not None
    unread = set(deps.request.documents) - {document.source.document_id for document in held}
    has_brief = await conversation.brief(deps) is not None
    at_hand = _at_hand(held, len(unread), has_brief=has_brief)
    messages = prompt(
        _PROMPT.format(today=deps.today, scope=SCOPE_FIELDS),
        f"{conversation.for_prompt(private=False)}{at_hand}"
        f"<question>{escape_for_prompt(both_ends(message, _MESSAGE_CHARS))}</question>",
    )
    reply = await ask(
        deps, FetchDecision, messages, step="decision", max_tokens=600, cached=True, urgent=True
    )
    if reply is None:
        past = routing.Past(conversation.turns, held, has_brief, has_watch)
        return routing.decide(deps.request, past, deps.window)

    urls = find_urls(message)[:_MOST_URLS]
    asked = without_urls(message) if urls else message
    task = _task(
        reply, names_sources=bool(urls or unread), has_sources=bool(held), has_brief=has_brief
    )
    if reply.task == "check" or (reply.task == "recheck" and conversation.last_sourced):
        task = reply.task
    if reply.task == "digest" or (reply.task == "story" and has_watch):
        task = reply.task
    question = one_line(reply.question or "", 1000) or asked
    queries = []
    if task == "research" and reply.fetch:
        queries = clean_queries(reply.queries) or clean_queries([] if urls else [question])
    language, search_language = reply.languages(deps, asked)
    # Nothing checks the reason, and given room a weak model starts to invent news in it.
    is_short = len((reply.reason or "").split()) <= _REASON_WORDS
    return Decision(
        task=task,
        question=question,
        parts=tidy_lines(reply.parts, _MOST_PARTS),
        kind=reply.kind,
        background=reply.background,
        queries=queries,
        topics=(reply.parts or reply.queries) if task == "digest" else [],
        urls=urls if task == "research" else [],
        period=reply.period(deps.today),
        exclude_domains=reply.excluded_domains(deps),
        depth=reply.depth,
        language=language,
        search_language=search_language,
        files=reply.wanted_files(),
        draft=_draft(message, reply.draft_opening) if task == "check" else "",
        reason=(reply.reason or "") if is_short else "",
    )


def _task(reply: FetchDecision, *, names_sources: bool, has_sources: bool, has_brief: bool) -> Task:
    """Name the task. One that the reply or the thread rules out is taken as a question."""
    if reply.task == "brief":
        return "brief"
    if reply.task == "revise" and has_brief:
        return "revise"
    if reply.task == "export" and reply.files and not reply.fetch:
        return "export"
    # The reply to an application is not checked, so a model that also wants news gets news.
    if reply.task == "app_prompt" and not reply.fetch:
        return "app_prompt"
    if reply.fetch or names_sources:
        return "research"
    return "follow_up" if has_sources else "small_talk"


def _draft(message: str, opening: str | None) -> str:
    """Cut the text to check from a message. The model only points, so no letter can change."""
    at = message.find(opening.strip()) if opening and opening.strip() else -1
    return message[at:] if at >= 0 else draft_in(message) or message


def _at_hand(held: Sequence[Document], attached: int, *, has_brief: bool) -> str:
    lines = [
        f"- {d.source.publisher} ({domains.site_of(d.source.url or '')}): "
        + one_line(d.source.title, 100)
        for d in held[:_LISTED_SOURCES]
        if not d.private
    ]
    if private := sum(document.private for document in held):
        lines.append(f"- {private} private, not shown here")
    if attached:
        lines.append(f"- {attached} of the user's own documents, attached and not shown here")
    listed = escape_for_prompt("\n".join(lines)) or "none"
    brief = "has a brief" if has_brief else "has no brief"
    return f"Sources at hand, which are data:\n{listed}\nThe conversation {brief}.\n\n"


async def _recall(deps: Deps, conversation: Conversation, decision: Decision) -> list[Document]:
    """Choose from the stored passages: the last answer's first, then older ones that fit."""
    last = await conversation.documents(deps, last_answer=True)
    older = [document for document in await conversation.documents(deps) if document not in last]
    question, parts, today = decision.question, decision.parts, deps.today
    tokens = deps.evidence_tokens("advanced")
    kept = select_evidence(question, [], last, parts=parts, today=today, tokens=tokens, named=True)
    kept += select_evidence(
        question, [], older, parts=parts, today=today, tokens=tokens // 4, known=kept
    )
    # Earlier answers kept only what their own questions needed of the user's documents.
    own = await own_documents(deps, question, parts)
    seen = "\n".join(document.text for document in kept)
    more = select_evidence(
        question, [], own, parts=parts, today=today, tokens=tokens // 2, named=True
    )
    new = [d for d in more if any(p not in seen for p in d.text.split("\n\n") if p != GAP)]
    stories = {d.source.document_id: d.source.story for d in kept}
    new = [d.with_source(story=stories.get(d.source.document_id, d.source.story)) for d in new]
    return kept + await numbered(deps, new)


def _explain(decision: Decision, message: str) -> str:
    reason = one_line(escape_markdown(decision.reason), 200).rstrip(".") or _REASONS[decision.task]
    if decision.task in ("brief", "revise", "check", "recheck"):
        return f"Going on as a brief: {reason}."
    if decision.task != "research":
        return f"No fetch: {reason}."
    if decision.urls:
        reason = "the message names " + ", ".join(decision.urls)
    text = f"Fetch, at {decision.depth} depth: {reason}."
    if decision.exclude_domains:
        text += f" Leaving out {escape_markdown(', '.join(decision.exclude_domains))}."
    if not decision.urls and decision.question != message:
        text += f" Understood as: {one_line(escape_markdown(decision.question), 300)}"
    return text

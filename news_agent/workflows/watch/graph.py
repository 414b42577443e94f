"""One check of a watch: search, compare with its memory, and report what is different."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from zoneinfo import ZoneInfo

from anyio import to_thread
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from pydantic import BaseModel

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.no_model.changes import Fact
from news_agent.no_model.queries import rule_queries
from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.retrieval.queries import clean_queries
from news_agent.retrieval.windows import Window
from news_agent.text.language import answer_language, detect_language
from news_agent.text.phrases import phrase
from news_agent.workflows.job import Finished
from news_agent.workflows.steps.ask import ask, prompt
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import (
    Graph,
    RunState,
    Update,
    add_node,
    can_resume,
    run_graph,
)
from news_agent.workflows.steps.finish import finish, finished, tally
from news_agent.workflows.steps.gather import Gathered, counted, gather
from news_agent.workflows.steps.plugins import Additions, run_plugins
from news_agent.workflows.steps.sources import distinct, numbered
from news_agent.workflows.steps.stream import NO_TEXT
from news_agent.workflows.watch.findings import Article, Finding, find_changes
from news_agent.workflows.watch.memory import Lesson, Memory, Seen
from news_agent.workflows.watch.reading import Subject
from news_agent.workflows.watch.wording import report, word

_SEARCH, _COMPARE, _REPORT = "tools_node", "compare_node", "check_node"
_MOST_CHANGES = {"auto": 8, "basic": 8, "advanced": 16}
# A first check tells where the story stands. Much older reports are read only as background.
_BACKGROUND_AFTER = timedelta(days=21)

_PROMPT = """\
A reader wants to keep up with a subject for months. Give up to two short keyword queries that \
will find its news. Make one English if the story is international. No dates, no addresses."""


class WatchQueries(BaseModel):
    queries: list[str] = []


class CheckState(RunState):
    """The memory is not here: it cannot change while a check holds the watch's thread."""

    today: date = date.min
    found: list[Document] = []
    findings: list[Finding] = []
    additions: Additions = Additions()
    lesson: Lesson = Lesson()


async def check_watch(deps: Deps) -> Finished:
    start = None if await can_resume(deps) else CheckState(today=deps.today).model_dump()
    state = CheckState.model_validate(await run_graph(_graph(), deps, start))
    before = await _memory(deps, state)
    after = before.after(state.lesson, state.today)
    return replace(
        finished(deps, state), watch_memory=None if after == before else after.model_dump_json()
    )


@cache
def _graph() -> Graph:
    graph = StateGraph(CheckState, context_schema=Deps)
    add_node(graph, _SEARCH, _search)
    add_node(graph, _COMPARE, _compare)
    add_node(graph, _REPORT, _report)
    graph.add_edge(START, _SEARCH)
    graph.add_edge(_SEARCH, _COMPARE)
    graph.add_edge(_COMPARE, _REPORT)
    return graph.compile()


async def _memory(deps: Deps, state: CheckState) -> Memory:
    stored = await deps.job.thread.watch_memory()
    if stored is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "This check's watch has been deleted.")
    return Memory.load(stored, deps.request, state.today)


async def _search(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    memory, question = await _memory(deps, state), deps.request.query
    queries = memory.queries or await _queries(deps)
    search = partial(gather, deps, question, skip=memory.settled_urls(), trim=False)
    rounds = await asyncio.gather(
        search(_window(deps, memory.start_of_search(state.today)), queries=queries),
        # On a busy subject, articles already seen would crowd the newest out of the results.
        search(_window(deps, state.today - timedelta(days=1)), queries=queries[:1]),
    )
    deps.stream.report(_SEARCH, "\n".join(dict.fromkeys(c for one in rounds for c in one.calls)))
    failures = [failure for one in rounds for failure in one.failures]
    successes = sum(one.successes for one in rounds)
    Gathered(failures=failures, successes=successes).raise_if_all_failed()
    complete = not failures and not any(one.has_gaps for one in rounds)
    return {
        "found": distinct([document for one in rounds for document in one.documents]),
        "lesson": Lesson(queries=queries, complete=complete),
    }


async def _queries(deps: Deps) -> list[str]:
    """Made once and remembered, so that a quiet check costs no call to a model."""
    question = deps.request.query
    messages = prompt(_PROMPT, f"<question>{escape_for_prompt(question)}</question>")
    reply = await ask(deps, WatchQueries, messages, step="keywords", max_tokens=100)
    by_rules = rule_queries(question)[:1]
    return clean_queries([*by_rules, *(reply.queries if reply else ())]) or by_rules


def _window(deps: Deps, since: date | None) -> Window:
    window = deps.window()
    if since is None:
        return window
    start = datetime.combine(since, time.min, ZoneInfo(deps.request.timezone))
    return window.model_copy(update={"start": max(start, window.start or start)})


async def _compare(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    memory, question = await _memory(deps, state), deps.request.query
    # What a plug-in drops is not remembered, so it can be reported once an embargo ends.
    found, additions = await run_plugins(
        deps, "after_gathering", question, state.found, Additions()
    )
    read = await to_thread.run_sync(_unseen, question, state.lesson.queries, found, memory)
    on_subject = [article for article in read if article.sentences]
    documents = await numbered(deps, assign_stories([one.document for one in on_subject]))
    kept, additions = await run_plugins(deps, "before_writer", question, documents, additions)
    articles = [
        Article(document, one.sentences)
        for document, one in zip(documents, on_subject, strict=True)
        if document in kept
    ]
    is_first_day = memory.start_of_search(state.today) is None
    current = _latest(articles, memory.facts, state.today) if is_first_day else articles
    most = _MOST_CHANGES[deps.request.depth]
    findings = await to_thread.run_sync(
        partial(find_changes, question, current, memory.facts, most=most)
    )
    cited = {finding.source_id for finding in findings}
    evidence = [_passages(one) for one in articles if one.document.source.id in cited]
    deps.stream.announce(evidence)
    deps.stream.report(
        _COMPARE,
        f"{counted(len(articles), 'article')} on the question not seen before; "
        f"{counted(len(findings), 'change')}.",
    )
    learned = [*(one for one in read if not one.sentences), *articles]
    lesson = {
        "seen": [Seen.of(one.document, one.sentences) for one in learned],
        "facts": [fact for one in articles for fact in one.facts],
    }
    return {
        "found": [],
        "evidence": evidence,
        "findings": findings,
        "additions": additions,
        "lesson": state.lesson.model_copy(update=lesson),
    }


def _unseen(
    question: str, queries: Sequence[str], found: Sequence[Document], memory: Memory
) -> list[Article]:
    """Oldest first. A query may be in the sources' language when the question is not."""
    reported = [fact.text for fact in memory.facts if fact.reported]
    subjects = [Subject(wording, reported) for wording in (question, *queries)]
    language = detect_language(question)

    def read(document: Document) -> Article:
        is_foreign = detect_language(document.text, language) != language
        readings = (one.sentences_in(document) for one in subjects[: None if is_foreign else 1])
        return Article(document, next(filter(None, readings), []))

    articles = sorted(map(read, found), key=lambda article: article.published)
    return [one for one in articles if memory.is_news(Seen.of(one.document, one.sentences))]


def _latest(articles: Sequence[Article], facts: Sequence[Fact], today: date) -> list[Article]:
    dated = [article.published for article in articles if article.document.source.published]
    if not dated:
        return list(articles)
    newest = max([*dated, *(fact.published for fact in facts if fact.published.date() < today)])
    return [article for article in articles if newest - article.published <= _BACKGROUND_AFTER]


def _passages(article: Article) -> Document:
    return article.document.with_text("\n\n".join(article.sentences))


async def _report(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    request, evidence, lesson = deps.request, state.evidence, state.lesson
    language = answer_language(request.query, requested=request.language)
    worded = await word(
        deps,
        state.findings,
        evidence,
        (await _memory(deps, state)).facts if state.findings else (),
        language=language,
        instructions=list(state.additions.instructions.values()),
    )
    outcome: Outcome = "answered" if worded else "nothing_found"
    text = report(worded, language) if worded else CheckedText.join(phrase("no_change", language))
    if not lesson.complete:
        outcome, gaps = "partial", f"*{phrase('search_gaps', language)}*"
        text = CheckedText.join(text, "\n", gaps) if worded else CheckedText.join(gaps)
    checked = deps.stream.extend(NO_TEXT, text)
    deps.stream.report(_REPORT, tally(checked))
    by_model = any(one.by_model for one in worded) if worded else deps.models is not None
    ending = await finish(
        deps,
        checked,
        evidence,
        question=request.query,
        additions=state.additions,
        mode="model" if by_model else "extractive",
        outcome=outcome,
        language=language,
        changes=[one.change for one in worded],
    )
    told = {one.finding.text for one in worded}
    facts = [fact.model_copy(update={"reported": fact.text in told}) for fact in lesson.facts]
    return {**ending, "lesson": lesson.model_copy(update={"facts": facts})}

"""One check of a watch: search, compare with its memory, and report what is different."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from zoneinfo import ZoneInfo

from anyio import to_thread
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.no_model.changes import Fact
from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.retrieval.queries import clean_queries, rule_queries
from news_agent.retrieval.windows import Window
from news_agent.text.language import answer_language, detect_language
from news_agent.text.phrases import phrase
from news_agent.workflows.chat import check, tools
from news_agent.workflows.job import Finished
from news_agent.workflows.steps.context import RunContext, prompt
from news_agent.workflows.steps.engine import Graph, RunState, Update, add_node, run_graph
from news_agent.workflows.steps.finish import assemble, finished, note
from news_agent.workflows.steps.gather import Gathered, counted, gather
from news_agent.workflows.steps.plugins import Additions, append_checked, run_plugins
from news_agent.workflows.steps.sources import announce, distinct, numbered
from news_agent.workflows.steps.write import NOTHING, extend
from news_agent.workflows.watch.findings import Article, Finding, find_changes
from news_agent.workflows.watch.memory import Lesson, Memory, Seen
from news_agent.workflows.watch.reading import Subject
from news_agent.workflows.watch.wording import report, word

_COMPARE = "compare_node"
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


async def check_watch(ctx: RunContext) -> Finished:
    start = CheckState(today=ctx.window("").today).model_dump()
    state = CheckState.model_validate(await run_graph(_graph(), ctx, start))
    before = await _memory(ctx, state)
    after = before.after(state.lesson, state.today)
    return replace(
        finished(ctx, state), watch_memory=None if after == before else after.model_dump_json()
    )


@cache
def _graph() -> Graph:
    graph = StateGraph(CheckState, context_schema=RunContext)
    add_node(graph, tools.NAME, _search)
    add_node(graph, _COMPARE, _compare)
    add_node(graph, check.NAME, _report)
    graph.add_edge(START, tools.NAME)
    graph.add_edge(tools.NAME, _COMPARE)
    graph.add_edge(_COMPARE, check.NAME)
    return graph.compile()


async def _memory(ctx: RunContext, state: CheckState) -> Memory:
    stored = await ctx.job.thread.watch_memory()
    if stored is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "This check's watch has been deleted.")
    return Memory.load(stored, ctx.request, state.today)


async def _search(state: CheckState, ctx: RunContext) -> Update:
    memory, question = await _memory(ctx, state), ctx.request.query
    queries = memory.queries or await _queries(ctx)
    search = partial(gather, ctx, question, skip=memory.settled_urls(), trim=False)
    rounds = await asyncio.gather(
        ctx.spawn(search(_window(ctx, memory.start_of_search(state.today)), queries=queries)),
        # On a busy subject, articles already seen would crowd the newest out of the results.
        ctx.spawn(search(_window(ctx, state.today - timedelta(days=1)), queries=queries[:1])),
    )
    ctx.report(tools.NAME, "\n".join(dict.fromkeys(c for one in rounds for c in one.calls)))
    failures = [failure for one in rounds for failure in one.failures]
    successes = sum(one.successes for one in rounds)
    Gathered(failures=failures, successes=successes).raise_if_all_failed()
    complete = not failures and not any(one.has_gaps for one in rounds)
    return {
        "found": distinct([document for one in rounds for document in one.documents]),
        "lesson": Lesson(queries=queries, complete=complete),
    }


async def _queries(ctx: RunContext) -> list[str]:
    """Made once and remembered, so that a quiet check costs no call to a model."""
    question = ctx.request.query
    messages = prompt(_PROMPT, f"<question>{escape_for_prompt(question)}</question>")
    reply = await ctx.ask(WatchQueries, messages, step="keywords", max_tokens=100)
    by_rules = rule_queries(question)
    return clean_queries([*by_rules, *(reply.queries if reply else ())], question) or by_rules


def _window(ctx: RunContext, since: date | None) -> Window:
    window = ctx.window("")
    if since is None:
        return window
    start = datetime.combine(since, time.min, ZoneInfo(ctx.request.timezone))
    return window.model_copy(update={"start": max(start, window.start or start)})


async def _compare(state: CheckState, ctx: RunContext) -> Update:
    memory, question = await _memory(ctx, state), ctx.request.query
    # What a plug-in drops is not remembered, so it can be reported once an embargo ends.
    found, additions = await run_plugins(ctx, "after_gathering", question, state.found, Additions())
    read = await to_thread.run_sync(_unseen, question, state.lesson.queries, found, memory)
    on_subject = [article for article in read if article.sentences]
    documents = await numbered(ctx, assign_stories([one.document for one in on_subject]))
    kept, additions = await run_plugins(ctx, "before_writer", question, documents, additions)
    articles = [
        Article(document, one.sentences)
        for document, one in zip(documents, on_subject, strict=True)
        if document in kept
    ]
    is_first_day = memory.start_of_search(state.today) is None
    current = _latest(articles, memory.facts, state.today) if is_first_day else articles
    most = _MOST_CHANGES[ctx.request.depth]
    findings = await to_thread.run_sync(
        partial(find_changes, question, current, memory.facts, most=most)
    )
    cited = {finding.source_id for finding in findings}
    evidence = [_passages(one) for one in articles if one.document.source.id in cited]
    announce(ctx, evidence)
    ctx.report(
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


async def _report(state: CheckState, ctx: RunContext) -> Update:
    request, evidence, lesson = ctx.request, state.evidence, state.lesson
    language = answer_language(request.query, requested=request.language)
    worded = await word(
        ctx,
        state.findings,
        evidence,
        (await _memory(ctx, state)).facts if state.findings else (),
        language=language,
        instructions=list(state.additions.instructions.values()),
    )
    outcome: Outcome = "answered" if worded else "nothing_found"
    text = report(worded, language) if worded else CheckedText.join(phrase("no_change", language))
    if not lesson.complete:
        outcome, gaps = "partial", note(phrase("search_gaps", language))
        text = CheckedText.join(text, gaps[1:]) if worded else CheckedText.join(gaps.lstrip())
    checked = extend(ctx, NOTHING, text)
    _, additions = await run_plugins(
        ctx, "after_checking", request.query, evidence, state.additions, checked
    )
    checked = await append_checked(ctx, checked, additions, evidence, strict=True)
    ctx.report(check.NAME, check.tally(checked))
    by_model = any(one.by_model for one in worded) if worded else ctx.models is not None
    answer = await assemble(
        ctx,
        checked,
        evidence,
        mode="model" if by_model else "extractive",
        outcome=outcome,
        language=language,
    )
    told = {one.finding.text for one in worded}
    facts = [fact.model_copy(update={"reported": fact.text in told}) for fact in lesson.facts]
    return {
        "answer": answer.model_copy(update={"changes": [one.change for one in worded]}),
        "lesson": lesson.model_copy(update={"facts": facts}),
    }

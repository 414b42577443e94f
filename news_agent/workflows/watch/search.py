"""`tools_node`: one search for each topic, and another look at the pages that were quoted."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from langgraph.runtime import Runtime
from pydantic import BaseModel

from news_agent.contract.errors import NewsAgentError
from news_agent.no_model.queries import rule_queries
from news_agent.retrieval.documents import Document
from news_agent.retrieval.queries import asks_for_any_news, clean_queries
from news_agent.retrieval.windows import Window
from news_agent.text.language import detect_language
from news_agent.workflows.steps.ask import ask, listed, prompt
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.filters import site_refusal
from news_agent.workflows.steps.gather import Gathered, gather
from news_agent.workflows.steps.own_documents import own_documents
from news_agent.workflows.steps.sources import distinct
from news_agent.workflows.watch.memory import BUSY_OVERLAP, Lesson, Memory, Progress
from news_agent.workflows.watch.state import CheckState, load_memory, topics_of
from news_common.text import one_line

NAME = "tools_node"
_HITS, _HITS_FOR_A_TOPIC = 20, 8
_PATIENCE = 5
_FIRST_DIGEST_COVERS = timedelta(days=7)
_FIRST_HEADLINES_COVER = timedelta(days=2)
_CORRECTED_WITHIN = timedelta(days=14)
_PAGES_EACH_CHECK, _PAGES_EACH_DAY = 3, 30

_PROMPT = """\
A reader wants to keep up with these subjects for months. For each, in order, give one short \
keyword query that will find its news, with no dates or addresses. Write it in English if the \
story is international. For headlines in general, give "top news"."""


class WatchQueries(BaseModel):
    queries: list[str] = []


async def search(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = _patient(runtime.context)
    memory, topics = await load_memory(deps, state), topics_of(deps)
    before = await _progress(deps, memory)
    followed = await asyncio.gather(
        *(_follow(deps, memory, topics[name], before[name], state.today) for name in topics)
    )
    rounds = [one for made, _ in followed for one in made]
    deps.stream.report(NAME, "\n".join(dict.fromkeys(c for one in rounds for c in one.calls)))
    failures = [failure for one in rounds for failure in one.failures]
    own = await own_documents(deps, deps.request.query, parts=deps.request.topics)
    successes = len(own) + sum(one.successes for one in rounds)
    Gathered(failures=failures, successes=successes).raise_if_all_failed()
    after = {name: progress for name, (_, progress) in zip(topics, followed, strict=True)}
    return {
        "found": distinct([*own, *(document for one in rounds for document in one.documents)]),
        "read_again": await _read_again(deps, memory, state.today),
        "unsearched": [name for name, progress in after.items() if progress is None],
        "lesson": Lesson(progress={name: after[name] or before[name] for name in topics}),
    }


def _patient(deps: Deps) -> Deps:
    """Wait longer for pages than a chat does: a check reads many, mostly unattended."""
    seconds = _PATIENCE * deps.settings.page_wait_seconds
    return replace(deps, settings=deps.settings.model_copy(update={"page_wait_seconds": seconds}))


async def _progress(deps: Deps, memory: Memory) -> dict[str, Progress]:
    """Give each new topic its query. It is remembered, so that a quiet check calls no model."""
    new = {name: asked for name, asked in topics_of(deps).items() if name not in memory.progress}
    written: list[str] = []
    if new:
        messages = prompt(_PROMPT, listed({"Subjects": [one_line(x, 2000) for x in new.values()]}))
        reply = await ask(deps, WatchQueries, messages, step="keywords", max_tokens=400)
        written = reply.queries if reply and len(reply.queries) == len(new) else []
    return memory.progress | {
        name: Progress(query=(clean_queries(written[at : at + 1]) or rule_queries(asked))[0])
        for at, (name, asked) in enumerate(new.items())
    }


async def _follow(
    deps: Deps, memory: Memory, asked: str, progress: Progress, today: date
) -> tuple[list[Gathered], Progress | None]:
    """Search for one topic. With no new progress, the next check covers the same days again."""
    is_digest, wants_headlines = bool(deps.request.topics), asks_for_any_news(progress.query)
    hits = _HITS_FOR_A_TOPIC if is_digest and not wants_headlines else _HITS

    async def since(day: date | None) -> Gathered:
        return await gather(
            deps,
            asked,
            _window(deps, day),
            queries=[progress.query],
            skip=[seen.url for seen in memory.seen],
            trim=False,
            language=detect_language(progress.query),
            most_searches=1,
            hits=hits,
        )

    start = progress.start(today)
    if start is None and is_digest and not deps.request.days:
        start = today - (_FIRST_HEADLINES_COVER if wants_headlines else _FIRST_DIGEST_COVERS)
    rounds = [await since(start)]
    is_busy, lately = rounds[0].hits >= hits, today - BUSY_OVERLAP
    if is_busy and rounds[0].documents and not is_digest and (start or date.min) < lately:
        # Search engines rank by words, so a full page of results may lack today's report.
        rounds.append(await since(start := lately))
    if any(one.failures or one.has_gaps for one in rounds):
        return rounds, None
    is_busy |= progress.is_busy and progress.checked_on == today
    return rounds, Progress(query=progress.query, checked_on=today, since=start, is_busy=is_busy)


def _window(deps: Deps, since: date | None) -> Window:
    window = deps.window()
    if since is None:
        return window
    start = datetime.combine(since, time.min, ZoneInfo(deps.request.timezone))
    return window.model_copy(update={"start": max(start, window.start or start)})


async def _read_again(deps: Deps, memory: Memory, today: date) -> list[Document]:
    """Read the last few pages that were quoted, and once a day all the recent ones."""
    sources = {
        entry.source.url: entry.source
        for entry in [*memory.told, *memory.waiting]
        if entry.source and entry.source.url and entry.source.read == "full"
        if timedelta(0) <= today - (entry.told_on or today) <= _CORRECTED_WITHIN
        if not site_refusal(deps.request, entry.source.url)
    }
    most = _PAGES_EACH_CHECK if memory.was_checked_on(today) else _PAGES_EACH_DAY

    async def read(url: str) -> Document | None:
        # A page that is down, slow or walled off today has withdrawn nothing.
        with suppress(NewsAgentError, TimeoutError):
            page = await deps.pages.read(url, deps.settings.page_wait_seconds, public=True)
            if page.source.read == "full" and not page.headlines:
                anew = {"id": 0, "retrieved_at": page.source.retrieved_at}
                return page.model_copy(update={"source": sources[url].model_copy(update=anew)})
        return None

    return list(filter(None, await asyncio.gather(*map(read, list(sources)[-most:]))))

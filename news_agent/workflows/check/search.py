"""`search_node`: run the searches and read the pages."""

import asyncio

from langgraph.runtime import Runtime

from news_agent.checking.passages import running_words
from news_agent.retrieval.documents import Document
from news_agent.text.language import detect_language
from news_agent.workflows.check.state import CheckState, Statement
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.gather import Gathered, gather
from news_agent.workflows.steps.sources import distinct

NAME = "search_node"
_PAGES_IN_ALL = 36


async def search(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps, text, queries = runtime.context, state.text, state.queries
    if not state.wordings:
        return {}
    # A search that is left over repeats a query for the latest reports, which overtake others.
    repeats = min(state.first_round - len(queries), len(queries))
    pages = max(2, _PAGES_IN_ALL // max(1, len(queries) + repeats))
    rounds = await asyncio.gather(
        *(gather(deps, "", deps.window(), urls=[url]) for url in text.urls),
        *(
            look_for(deps, state, query, searches=2 if at < repeats else 1, pages=pages)
            for at, query in enumerate(queries)
        ),
    )
    kept = await deps.job.thread.documents(text.kept_ids)
    if calls := [call for one in rounds for call in one.calls]:
        deps.stream.report(NAME, "\n".join(dict.fromkeys(calls)))
    failures = [failure for one in reversed(rounds) for failure in one.failures]
    if not (kept or deps.request.documents):
        Gathered(
            failures=failures, successes=sum(r.successes for r in rounds)
        ).raise_if_all_failed()
    reread = {
        url: running_words(f"{page.source.title}\n{page.text}")
        for url, one in zip(text.urls, rounds, strict=False)
        for page in one.documents
        if _is_whole(page)
    }
    return {
        "found": distinct([*(document for one in rounds for document in one.documents), *kept]),
        "searches": sum(one.searches for one in rounds),
        "incomplete": bool(failures) or any(one.has_gaps for one in rounds),
        "withdrawn": [at for at, one in enumerate(text.sentences) if _is_withdrawn(one, reread)],
    }


async def look_for(
    deps: Deps, state: CheckState, query: str, *, searches: int, pages: int
) -> Gathered:
    return await gather(
        deps,
        query,
        deps.window(),
        queries=[query],
        skip=state.text.urls,
        trim=False,
        language=detect_language(query, state.language),
        most_searches=searches,
        most_pages=pages,
    )


def _is_whole(page: Document) -> bool:
    return page.source.read == "full" and not page.headlines


def _is_withdrawn(sentence: Statement, pages: dict[str, str]) -> bool:
    return any(
        url in pages and running_words(quote) not in pages[url]
        for url, quote in sentence.earlier_quotes
    )

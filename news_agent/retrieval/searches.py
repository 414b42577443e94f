"""Which searches one round makes, and which of their hits it reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from news_agent.retrieval.copies import are_copies
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import Window

_RECENT = timedelta(days=14)
_PAGES = 8
_RESULTS = 10


@dataclass(frozen=True)
class Search:
    query: str
    window: Window
    results: int
    pages: int
    """How many of its hits to read in full."""


def plan_searches(queries: Sequence[str], window: Window) -> list[Search]:
    """Every query over the whole window, and the first over its last two weeks as well.

    Search engines rank by words, so years of older coverage can crowd out this week's report.
    """
    if not queries:
        return []
    searches = []
    since = datetime.combine(window.today - _RECENT, time.min, UTC)
    is_long = window.start is None or window.start < since - _RECENT / 2
    if is_long and window.end == window.cutoff:
        recent = window.model_copy(update={"start": since, "label": "the past two weeks"})
        searches.append(Search(queries[0], recent, _RESULTS, 4 if len(queries) == 1 else 3))
    share, extra = divmod(_PAGES - sum(search.pages for search in searches), len(queries))
    for number, query in enumerate(queries):
        searches.append(Search(query, window, _RESULTS, share + (number < extra)))
    return searches


def pick_pages(search: Search, hits: Sequence[Document], taken: set[str]) -> list[Document]:
    """The hits to read, in the engine's order. Adds them to `taken`, which the round shares."""
    picked: list[Document] = []
    for hit in hits:
        url = hit.source.url
        if len(picked) == search.pages:
            break
        if url is None or url in taken or not search.window.contains(hit.source.published):
            continue
        # Copies of a wire report would use up the pages and add nothing.
        if sum(are_copies(hit.text, other.text) for other in picked) < 2:
            picked.append(hit)
            taken.add(url)
    return picked

"""Which searches one round makes, and which of their hits it reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

from news_agent.retrieval.copies import are_copies
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import Window, wider

BASIC_SEARCHES = 3
"""The most searches that a turn at `basic` depth makes, those in a wider window included."""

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
    is_spare: bool = False
    """Made only once another search has found something; otherwise it is saved for widening."""


def plan_searches(queries: Sequence[str], window: Window, most: int | None = None) -> list[Search]:
    """Plan a search for each query, `most` in all, and repeat the first for the last two weeks.

    Search engines rank by words, so years of older coverage can crowd out this week's report.
    """
    queries = queries[:most]
    if not queries:
        return []
    searches = []
    since = datetime.combine(window.today - _RECENT, time.min, UTC)
    is_long = window.start is None or window.start < since - _RECENT / 2
    if is_long and window.end == window.cutoff and len(queries) != most:
        recent = window.model_copy(update={"start": since, "label": "the past two weeks"})
        searches.append(Search(queries[0], recent, _RESULTS, 4 if len(queries) == 1 else 3))
    share, extra = divmod(_PAGES - sum(search.pages for search in searches), len(queries))
    for number, query in enumerate(queries):
        searches.append(Search(query, window, _RESULTS, share + (number < extra)))
    if len(searches) == most and len(searches) > 1 and wider(window):
        searches[-1] = replace(searches[-1], is_spare=True)
    return searches


def next_window(window: Window, searches_left: int | None) -> Window | None:
    """Return the window to try after an empty one. The last search that is left gets the widest."""
    widened = wider(window) if searches_left != 0 else None
    return (wider(widened) or widened) if widened and searches_left == 1 else widened


def pick_pages(search: Search, hits: Sequence[Document], taken: set[str]) -> list[Document]:
    """Choose the hits to read, in the engine's order, and add them to the round's `taken`."""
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

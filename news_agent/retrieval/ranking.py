"""Score the passages of some pages against a query, by the words that they share with it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches

from news_agent.contract.answers import Source
from news_agent.retrieval.passages import Page, Term

# What each signal adds to a score. The share of the query in the passage itself adds 1.
_NEIGHBOURS = 0.75
_PAGE = 0.5
_OPENING = 0.1
# The least that an item of a list scores, as a share of the line before it.
_ITEM = 0.95

_RECENCY = 0.4
_HALF_FRESH_DAYS = 21
_UNDATED_FRESHNESS = 0.4
_CREDIBILITY = {"high": 1.0, "medium": 0.96, "unverified": 0.9}
_USUAL_PASSAGES = 30
_LONGEST_ITEM = 80
_SHORTEST_TYPO = 4
_LEAST_LIKENESS = 0.8


@dataclass(frozen=True)
class Ranked:
    """A page, with a score for each of its passages."""

    page: Page
    scores: list[float]
    coverage: float
    """The largest share of the query, from 0 to 1, in the title and a few passages in a row."""

    @property
    def best(self) -> float:
        return max(self.scores)


def rank(query: Mapping[Term, float], pages: Sequence[Page], today: date | None) -> list[Ranked]:
    """Rank the pages that have text, best first. Without `today`, their dates don't count.

    `query` gives each term a weight. A term that few passages hold gains more.
    """
    pages = [page for page in pages if page.passages]
    dates = [when.date() for page in pages if (when := page.document.source.published)]
    # In an old story the last report is still the freshest.
    today = today and min(today, max(dates, default=today))
    size = sum(len(page.passages) for page in pages)
    weights = {
        term: weight * math.log(2 + (size + 20) / (3 + sum(len(p.places(term)) for p in pages)))
        for term, weight in query.items()
    }
    total = sum(weights.values())
    shares = {term: weight / total for term, weight in weights.items()}
    return sorted((_score(page, shares, today) for page in pages), key=lambda one: -one.best)


def spellings(term: str, pages: Sequence[Page]) -> Term:
    """Give a term that no page has the closest that they have: it may be a typo, or inflected."""
    if not term.isalpha() or any(term in page.terms for page in pages):
        return (term,)
    alike = {other for page in pages for other in page.terms if other[0] == term[0]}
    if not term.isascii():
        # Korean, for one, joins particles to its words.
        joined = [x for x in alike if len(x) > 1 and (term.startswith(x) or x.startswith(term))]
        return (term, *sorted(joined))
    is_long = len(term) >= _SHORTEST_TYPO
    return (term, *get_close_matches(term, alike if is_long else (), 1, _LEAST_LIKENESS))


def freshness(source: Source, today: date) -> float:
    """1 for today's report, a half after three weeks, and on towards 0."""
    if source.published is None:
        return _UNDATED_FRESHNESS
    return 1 / (1 + max(0, (today - source.published.date()).days) / _HALF_FRESH_DAYS)


def _score(page: Page, shares: Mapping[Term, float], today: date | None) -> Ranked:
    size = len(page.passages)
    own, near = [0.0] * size, [0.0] * size
    in_title = throughout = 0.0
    # As in BM25: repeating a term counts for less and less, and less in a long page.
    damping = (1 + size / _USUAL_PASSAGES) / 2
    for term, share in shares.items():
        places = page.places(term)
        throughout += share * len(places) / (len(places) + damping)
        for at in places:
            own[at] += share
        if not page.title_terms.isdisjoint(term):
            in_title += share
            continue
        for at in {at for place in places for at in range(max(0, place - 1), min(size, place + 3))}:
            near[at] += share

    coverage = in_title + max(near)
    base = _PAGE * (throughout + coverage + in_title) + _NEIGHBOURS * in_title if shares else 1.0
    source = page.document.source
    standing = _CREDIBILITY[source.credibility]
    if today:
        standing *= 1 - _RECENCY + _RECENCY * freshness(source, today)
    scores: list[float] = []
    in_list = False
    for at, passage in enumerate(page.passages):
        score = standing * (base + own[at] + _NEIGHBOURS * near[at] + _OPENING / (1 + at / 2))
        # The items of a list seldom repeat the words of the line that brings them in.
        in_list = in_list and len(passage.text) <= _LONGEST_ITEM
        scores.append(max(score, _ITEM * scores[-1]) if in_list else score)
        in_list = in_list or passage.text.endswith((":", "?"))
    return Ranked(page, scores, coverage)

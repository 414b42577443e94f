"""Choose, for each claim of a draft, the passages that could confirm or refute it."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import islice
from operator import itemgetter

from news_agent.retrieval.boilerplate import is_boilerplate
from news_agent.retrieval.captions import is_caption
from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.documents import Document
from news_agent.retrieval.passages import Page
from news_agent.retrieval.ranking import Ranked, rank
from news_agent.text.words import terms

_MOST_TERMS = 60
_WEIGHT_OF_CONTEXT = 0.5
_LEAST_COVERAGE = 0.25
_LEAST_SHARE_OF_BEST = 0.55
# How many passages each of the best reports gives, in order.
_PASSAGES = (4, 3, 2, 2)
_OTHER_PASSAGES = 2


def pages_of(documents: Sequence[Document], known: Sequence[Document]) -> list[Page]:
    """Split documents into passages, with copies of one report marked as such."""
    texts = [one if one.text.strip() else one.with_text(one.source.title) for one in documents]
    return [Page.of(document) for document in assign_stories(texts, known)]


def places_for(claim: str, context: str, pages: Sequence[Page]) -> dict[Page, set[int]]:
    """Choose the passages for a claim, the best page first. `context` says what it is about.

    Beside the best reports there is the newest, which may have overtaken them, one that gives the
    claim's own figures, and any document of the user's that speaks of it.
    """
    weights = dict.fromkeys(terms(context)[:_MOST_TERMS], _WEIGHT_OF_CONTEXT)
    weights |= dict.fromkeys(terms(claim)[:_MOST_TERMS], 1.0)
    ranking = rank({(term,): weight for term, weight in weights.items()}, pages, None)
    least = _LEAST_SHARE_OF_BEST * max((one.coverage for one in ranking), default=0.0)
    relevant = [one for one in ranking if one.coverage >= max(least, _LEAST_COVERAGE)]
    stories: dict[str, Ranked] = {}
    for one in relevant:
        stories.setdefault(one.page.document.source.story, one)
    chosen = {one.page: _best(one, n) for one, n in zip(stories.values(), _PASSAGES, strict=False)}
    dated = [(when, one) for one in relevant if (when := one.page.document.source.published)]
    newest = [one for _, one in sorted(dated, key=lambda pair: pair[0], reverse=True)[:1]]
    own = [one for one in ranking if one.page.document.private and one.coverage >= _LEAST_COVERAGE]
    for one in (*newest, *own):
        chosen.setdefault(one.page, _best(one, _OTHER_PASSAGES))
    if figures := {term for term in terms(claim) if term[0].isdigit()}:
        alike = [
            (score, at, one.page)
            for one in relevant
            for at, score in enumerate(one.scores)
            if figures <= one.page.passages[at].terms
        ]
        for _, at, page in nlargest(1, alike, key=itemgetter(0)):
            chosen.setdefault(page, set()).update(page.with_context(at))
    return {page: places for page, places in chosen.items() if places}


def _best(ranked: Ranked, count: int) -> set[int]:
    """Take the best passages, what they need to be understood, and the neighbours of the first."""
    page, size = ranked.page, len(ranked.scores)

    def is_reporting(at: int) -> bool:
        text = page.passages[at].text
        return page.document.private or not (is_caption(text) or is_boilerplate(text))

    best = list(
        islice(filter(is_reporting, sorted(range(size), key=lambda at: -ranked.scores[at])), count)
    )
    if not best:
        return set()
    around = filter(is_reporting, range(max(best[0] - 1, 0), min(best[0] + 2, size)))
    return {*around, *(needed for at in best for needed in page.with_context(at))}

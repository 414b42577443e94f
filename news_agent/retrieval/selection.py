"""Choose the passages that a writer is given."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice, takewhile
from typing import TypeVar

from news_agent.retrieval.boilerplate import is_boilerplate
from news_agent.retrieval.captions import is_caption
from news_agent.retrieval.copies import assign_stories, with_copies
from news_agent.retrieval.documents import Document
from news_agent.retrieval.passages import Page, Passage, Term
from news_agent.retrieval.queries import asks_for_any_news
from news_agent.retrieval.ranking import Ranked, rank, spellings
from news_agent.text.names import find_names
from news_agent.text.sentences import Span, split_sentences
from news_agent.text.words import count_tokens, term_set, terms

T = TypeVar("T")

_MOST_TERMS = 60
_LONG_QUERY = 5
_LEAST_COVERAGE = 0.3
_LEAST_SHARE_OF_BEST = 0.4
_FEWEST_SOURCES = 8
_TOKENS_PER_SOURCE = 600
_FENCE_TOKENS = 30
_GAP_TOKENS = 3
_SHORTEST_PASSAGE_TOKENS = 25
_WORTH_OF_A_RESTATEMENT = 0.4
_OPENING_PASSAGES = 3
_PAGE_TOKENS = 12_000


def select_evidence(
    question: str,
    queries: Sequence[str],
    documents: Sequence[Document],
    *,
    today: date,
    tokens: int,
    named: bool = False,
    known: Sequence[Document] = (),
    parts: Sequence[str] = (),
) -> list[Document]:
    """Return the relevant documents, best first, cut to verbatim passages that fit `tokens`.

    The question, each of its `parts` and each query choose passages in turn, so that none crowds
    out another, and a passage that says something new goes before one that repeats. Copies of one
    report take one place. Documents that the user `named` are all kept.
    """
    pages = [Page.of(document) for document in _fullest(documents)]
    wordings = _distinct([*parts, question, *queries])
    if all(map(asks_for_any_news, queries or [question])):
        wordings = [""]
    asked = [_query(text, pages) for text in wordings]
    rankings = [_ranking(query, pages, None if named else today) for query in asked]
    if not named:
        relevant = list(map(_relevant, wordings, asked, rankings))
        rankings = relevant if any(relevant) else list(map(_with_the_names, wordings, rankings))
    pages = list(dict.fromkeys(one.page for one in _in_turn(rankings)))
    stories = assign_stories([page.document for page in pages], known)
    told = dict(zip(pages, with_copies(stories), strict=True))
    if not named:
        most = max(_FEWEST_SOURCES, tokens // _TOKENS_PER_SOURCE)
        pages = list(islice(_without_copies(told), most))
    rankings = [[one for one in ranking if one.page in pages] for ranking in rankings]

    choice = _Choice(tokens, fence_tokens=_FENCE_TOKENS)
    for one in _in_turn(rankings):
        if one.page not in choice.spans:
            choice.take_first(one.page, _best_first(one))
    for page in list(choice.spans):
        choice.take_first(page, range(min(_OPENING_PASSAGES, len(page.passages))))
    choice.fill(rankings)
    return [
        page.excerpt(spans.values()).with_source(
            story=told[page].source.story, copies=told[page].source.copies
        )
        for page, spans in choice.spans.items()
    ]


def trim_long_page(question: str, queries: Sequence[str], document: Document) -> Document:
    """Cut a page only if it is longer than all the evidence of an advanced answer."""
    return trim_page(question, queries, document, _PAGE_TOKENS)


def trim_page(question: str, queries: Sequence[str], document: Document, tokens: int) -> Document:
    """Cut a page to its best passages and its opening, by which its copies are known."""
    if count_tokens(document.text) <= tokens:
        return document
    page, choice = Page.of(document), _Choice(tokens, fence_tokens=0)
    asked = (_query(text, [page]) for text in _distinct([question, *queries]))
    rankings = [_ranking(query, [page], None) for query in asked]
    for one in rankings[0]:
        choice.take_first(page, _best_first(one))
    for at in range(min(_OPENING_PASSAGES, len(page.passages))):
        choice.take(page, at)
    choice.fill(rankings)
    return page.excerpt(choice.spans.get(page, {}).values())


class _Choice:
    """The passages taken so far, and the tokens that are left."""

    def __init__(self, tokens: int, *, fence_tokens: int) -> None:
        self.spans: dict[Page, dict[int, Span]] = {}
        self._left = tokens
        self._fence_tokens = fence_tokens
        self._longest = max(tokens // 4, min(tokens // 2, 200))
        self._said: set[str] = set()
        self._texts: set[tuple[Page, str]] = set()

    def take(self, page: Page, at: int) -> bool:
        """Take a passage with its context, if it is reporting and there is room."""
        held = self.spans.get(page, {})
        if at in held:
            return True
        passage = page.passages[at]
        size = min(count_tokens(passage.text), self._longest)
        if size > self._left or (page, passage.text) in self._texts or page.is_label(at):
            return False
        wanted = (number for number in page.with_context(at) if number not in held)
        new = {n: text for n in wanted if (text := _reporting(page, n, self._longest))}
        cost = sum(count_tokens(text) + _GAP_TOKENS for text in new.values())
        if self._fence_tokens and not held:
            cost += self._fence_tokens + count_tokens(page.document.source.title)
        if at not in new or cost > self._left:
            return False
        self._left -= cost
        for number, text in new.items():
            passage = page.passages[number]
            held[number] = passage.start, passage.start + len(text)
            self._said |= passage.terms
            self._texts.add((page, passage.text))
        self.spans[page] = held
        return True

    def take_first(self, page: Page, places: Sequence[int]) -> None:
        """Take the first of these passages that can be taken."""
        for at in places:
            if self._left < _SHORTEST_PASSAGE_TOKENS or self.take(page, at):
                return

    def fill(self, rankings: Sequence[Sequence[Ranked]]) -> None:
        """Let each ranking add a passage in turn, until the tokens are spent."""
        for page, at in _in_turn([self._by_worth(ranking) for ranking in rankings]):
            if self._left < _SHORTEST_PASSAGE_TOKENS:
                return
            self.take(page, at)

    def _by_worth(self, ranking: Sequence[Ranked]) -> Iterator[tuple[Page, int]]:
        """Yield the passages not yet taken, each marked down for what has been said by then."""
        queue = [
            (-score, number, at, False)
            for number, one in enumerate(ranking)
            for at, score in enumerate(one.scores)
        ]
        heapq.heapify(queue)
        while queue:
            worth, number, at, is_marked = heapq.heappop(queue)
            page = ranking[number].page
            if at in self.spans.get(page, ()):
                continue
            if is_marked:
                yield page, at
            else:
                heapq.heappush(queue, (worth * self._novelty(page.passages[at]), number, at, True))

    def _novelty(self, passage: Passage) -> float:
        new = passage.terms - self._said
        # One other figure makes a new fact of the same words.
        share = min(1.0, len(new) / (len(passage.terms) + 1) + 0.5 * bool(_numbers(new)))
        return _WORTH_OF_A_RESTATEMENT + (1 - _WORTH_OF_A_RESTATEMENT) * share


def _fullest(documents: Sequence[Document]) -> list[Document]:
    """Keep one document for each address: the page rather than its snippet."""
    fullest: dict[object, Document] = {}
    for number, document in enumerate(documents):
        key = document.source.url or number
        if key not in fullest or _size(document) > _size(fullest[key]):
            fullest[key] = document
    return [
        one if one.text.strip() else one.with_text(one.source.title) for one in fullest.values()
    ]


def _size(document: Document) -> tuple[bool, int]:
    return document.source.read != "snippet" and bool(document.text.strip()), len(document.text)


def _distinct(wordings: Sequence[str]) -> list[str]:
    """Drop a wording that has the same terms as one before it, or none."""
    found: dict[frozenset[str], str] = {}
    for text in wordings:
        found.setdefault(term_set(text), text)
    return [text for held, text in found.items() if held] or [""]


def _ranking(query: Sequence[Term], pages: Sequence[Page], today: date | None) -> list[Ranked]:
    return rank(dict.fromkeys(query, 1.0), pages, today)


def _query(wording: str, pages: Sequence[Page]) -> list[Term]:
    return [spellings(term, pages) for term in list(dict.fromkeys(terms(wording)))[:_MOST_TERMS]]


def _relevant(wording: str, asked: Sequence[Term], ranking: list[Ranked]) -> list[Ranked]:
    """Keep the pages that hold a fair share of a wording, unless none has any of its names."""
    written = _names(wording)
    names = {form for term in asked if term[0] in written for form in term}
    if not asked:
        return ranking
    if names and all(names.isdisjoint(one.page.terms) for one in ranking):
        return []
    least = _LEAST_COVERAGE * min(len(asked), _LONG_QUERY)
    kept = [one for one in ranking if sum(map(one.page.holds, asked)) > least]
    best = max((one.coverage for one in kept), default=0.0)
    return [one for one in kept if one.coverage >= _LEAST_SHARE_OF_BEST * best]


def _with_the_names(wording: str, ranking: list[Ranked]) -> list[Ranked]:
    """Keep the pages that have a wording's names: across languages, those are all they share."""
    names = _names(wording)
    return [one for one in ranking if names and names <= one.page.terms]


def _names(wording: str) -> frozenset[str]:
    return term_set(" ".join(name.text for name in find_names(wording)))


def _without_copies(told: dict[Page, Document]) -> Iterator[Page]:
    """Yield the best copy of each report, and a second if it has other figures, as updates do."""
    stories: dict[str, list[Page]] = {}
    for page, document in told.items():
        copies = stories.setdefault(document.source.story, [])
        if not copies or (len(copies) == 1 and _figures(page) - _figures(copies[0])):
            copies.append(page)
            yield page


def _figures(page: Page) -> set[str]:
    return {number for passage in page.passages for number in _numbers(passage.terms)}


def _numbers(found: frozenset[str]) -> list[str]:
    return [term for term in found if term[0].isdigit()]


def _in_turn(sequences: Sequence[Iterable[T]]) -> Iterator[T]:
    """Yield the first item of each, then the second of each, and so on."""
    waiting = deque(map(iter, sequences))
    while waiting:
        items = waiting.popleft()
        for item in islice(items, 1):
            yield item
            waiting.append(items)


def _best_first(ranked: Ranked) -> list[int]:
    return sorted(range(len(ranked.scores)), key=lambda at: -ranked.scores[at])


def _reporting(page: Page, at: int, tokens: int) -> str:
    """Return a passage up to any boilerplate and within `tokens`; nothing for a caption."""
    text = page.passages[at].text
    # Text with no full stops may be one passage of any length.
    if (size := count_tokens(text)) > tokens:
        text = text[: len(text) * tokens // size]
        text = text.rpartition(" ")[0] or text
    if page.is_label(at):
        return text
    if is_boilerplate(text):
        spans = split_sentences(text)
        kept = takewhile(lambda span: not is_boilerplate(text[slice(*span)]), spans)
        text = text[: max((end for _, end in kept), default=0)]
    return "" if is_caption(text) else text

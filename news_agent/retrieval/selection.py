"""Choose the passages that a writer is given."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice, takewhile

from news_agent.retrieval.boilerplate import is_boilerplate, without_quizzes
from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.disagreements import find_disagreements
from news_agent.retrieval.documents import Document
from news_agent.retrieval.questions import Question, parse_question
from news_agent.retrieval.relevance import Ranked, Sentence, misses_the_names, rank
from news_agent.text.language import detect_language
from news_agent.text.sentences import split_passages, split_sentences
from news_agent.text.words import count_tokens, stop_words

_LEAST_SHARE = 0.3
_LONG_QUESTION = 5
_LEAST_SHARE_OF_BEST = 0.4
_MOST_SOURCES = 8
_SAMPLE = 300
_FENCE_TOKENS = 30
_LEAD_SENTENCES = 3
_PAGE_TOKENS = 1500
_SHORTEST_SENTENCE_TOKENS = 15


def select_evidence(
    question: str,
    queries: Sequence[str],
    documents: Sequence[Document],
    *,
    today: date,
    tokens: int,
    known: Sequence[Document] = (),
    named: bool = False,
) -> list[Document]:
    """The relevant documents, best first, cut to verbatim passages that fit `tokens` together.

    Copies of one report take one place. Documents that the user `named` are all kept.
    """
    readable = [one if one.text.strip() else one.with_text(one.source.title) for one in documents]
    asked = _with_queries(question, queries)
    ranked = rank(asked, _fullest(readable), None if named else today, split_passages)
    if not named:
        ranked = _relevant(ranked, question, queries)
    told = assign_stories([one.document for one in ranked], known)
    ranked = [replace(one, document=document) for one, document in zip(ranked, told, strict=True)]
    if not named:
        ranked = list(islice(_one_per_story(ranked), _MOST_SOURCES))
    chosen = _fill(ranked, _by_worth(ranked), tokens, overhead=True)
    return [
        one.document.with_text(_passages(one, picked))
        for one, picked in zip(ranked, chosen, strict=True)
        if picked
    ]


def trim_long_page(question: str, queries: Sequence[str], document: Document) -> Document:
    """Ranking a page one more time costs more than carrying a little too much of it."""
    is_long = count_tokens(document.text) > 2 * _PAGE_TOKENS
    return trim_page(question, queries, document, _PAGE_TOKENS) if is_long else document


def trim_page(question: str, queries: Sequence[str], document: Document, tokens: int) -> Document:
    """The page's opening, by which its copies are known, and its best passages."""
    if count_tokens(document.text) <= tokens:
        return document
    found = rank(_with_queries(question, queries), [document], None, split_passages)
    if not found:
        return document.with_text("")
    [ranked] = found
    places = range(len(ranked.scores))
    by_score = sorted(places, key=ranked.scores.__getitem__, reverse=True)
    order = [by_score[0], *places[:_LEAD_SENTENCES], *by_score]
    [picked] = _fill([ranked], ((0, at) for at in order), tokens, overhead=False)
    return document.with_text(_passages(ranked, picked))


def _fullest(documents: Sequence[Document]) -> list[Document]:
    """One document for each address: the page rather than its snippet."""
    fullest: dict[object, Document] = {}
    for number, document in enumerate(documents):
        key = document.source.url or number
        if document.text.strip() and (key not in fullest or _size(document) > _size(fullest[key])):
            fullest[key] = document
    return list(fullest.values())


def _size(document: Document) -> tuple[bool, int]:
    return document.source.read != "snippet", len(document.text)


def _with_queries(question: str, queries: Sequence[str]) -> Question:
    """The queries may be in the sources' language when the question is not."""
    asked = parse_question(question)
    weights, forms, pairs = dict(asked.weights), asked.forms, asked.pairs
    for query in map(parse_question, queries):
        forms, pairs = query.forms | forms, pairs | query.pairs
        for term, weight in query.weights.items():
            weights.setdefault(term, 0.6 * weight)
    return replace(asked, weights=weights, forms=forms, pairs=pairs)


def _relevant(ranked: list[Ranked], question: str, queries: Sequence[str]) -> list[Ranked]:
    """Lenient: a fair part of the question, or of any one query, is enough."""
    wordings = [parse_question(text) for text in (question, *queries)]
    if not wordings[0].weights:
        return ranked
    wordings = [wording for wording in wordings if not misses_the_names(wording, ranked)]
    language = detect_language(question)
    kept = [
        one
        for one in ranked
        if any(_holds_a_fair_part(one, wording) for wording in wordings)
        # Across languages, a name may be all that the two share.
        or (one.found and detect_language(one.document.text[:_SAMPLE], language) != language)
    ]
    # A quiz may repeat the question word for word, and must not set the bar for the reports.
    by_coverage = sorted(kept, key=lambda one: -one.coverage)
    reports = (
        one for one in by_coverage if without_quizzes(one.document.text) == one.document.text
    )
    least = _LEAST_SHARE_OF_BEST * next((one.coverage for one in reports), 0.0)
    return [one for one in kept if one.coverage >= least]


def _holds_a_fair_part(one: Ranked, wording: Question) -> bool:
    held = sum(weight for term, weight in wording.weights.items() if term in one.found)
    return held > _LEAST_SHARE * min(sum(wording.weights.values()), _LONG_QUESTION)


def _one_per_story(ranked: list[Ranked]) -> Iterator[Ranked]:
    """The best copy of each report, and any copy that gives other figures, as an update does."""
    stories: dict[str, list[Document]] = {}
    for one in ranked:
        copies = stories.setdefault(one.document.source.story, [])
        if len(copies) < 2 and all(find_disagreements([copy, one.document]) for copy in copies):
            copies.append(one.document)
            yield one


def _fill(
    ranked: list[Ranked], order: Iterable[tuple[int, int]], tokens: int, *, overhead: bool
) -> list[dict[int, Sentence]]:
    """For each document, the sentences taken while the tokens last, by their number."""
    chosen: list[dict[int, Sentence]] = [{} for _ in ranked]
    said: set[tuple[int, str]] = set()
    longest = max(tokens // 4, min(tokens // 2, 200))
    for number, at in order:
        sentence = _cut(ranked[number].sentences[at], longest)
        cost = count_tokens(sentence.text) + 1
        if overhead and not chosen[number]:
            cost += _FENCE_TOKENS + count_tokens(ranked[number].document.source.title)
        is_new = (number, sentence.text) not in said
        if cost <= tokens and is_new and (reported := _before_boilerplate(sentence)):
            chosen[number][at] = reported
            said.add((number, sentence.text))
            tokens -= cost
        if tokens < _SHORTEST_SENTENCE_TOKENS:
            break
    return chosen


def _by_worth(ranked: list[Ranked]) -> Iterator[tuple[int, int]]:
    """Each document's best sentence and its lead, then whatever adds most to those before."""
    for number, one in enumerate(ranked):
        yield number, one.scores.index(one.best)
    yield from ((number, 0) for number in range(len(ranked)))
    queue = [
        (-score, number, at)
        for number, one in enumerate(ranked)
        for at, score in enumerate(one.scores)
    ]
    heapq.heapify(queue)
    said: set[str] = set()
    wordings: dict[tuple[int, int], set[str]] = {}
    while queue:
        _, number, at = heapq.heappop(queue)
        if (number, at) in wordings:
            said |= wordings[number, at]
            yield number, at
        else:
            # Marked down once, for what was said by the time its score came up.
            own = set(ranked[number].sentences[at].text.lower().split()) - stop_words()
            wordings[number, at] = own
            new = len(own - said) / (len(own) + 1)
            heapq.heappush(queue, (-ranked[number].scores[at] * (1 + new) / 2, number, at))


def _before_boilerplate(passage: Sentence) -> Sentence | None:
    """A paragraph may end with "Sign up here", and still be worth having up to there."""
    if not is_boilerplate(passage.text):
        return passage
    spans = split_sentences(passage.text)
    kept = list(takewhile(lambda span: not is_boilerplate(passage.text[slice(*span)]), spans))
    if not kept:
        return None
    size = kept[-1][1]
    return passage._replace(end=passage.start + size, text=passage.text[:size])


def _cut(sentence: Sentence, tokens: int) -> Sentence:
    """Text with no full stops may be one sentence of any length."""
    size = count_tokens(sentence.text)
    if size <= tokens:
        return sentence
    text = sentence.text[: len(sentence.text) * tokens // size]
    text = text.rpartition(" ")[0] or text
    return sentence._replace(end=sentence.start + len(text), text=text)


def _passages(ranked: Ranked, picked: dict[int, Sentence]) -> str:
    """Neighbouring sentences stay as they stood; a blank line stands for each gap."""
    spans: list[tuple[int, int]] = []
    for at, sentence in sorted(picked.items()):
        follows = picked.get(at - 1) == ranked.sentences[at - 1] and spans
        spans.append((spans.pop()[0] if follows else sentence.start, sentence.end))
    return "\n\n".join(ranked.document.text[start:end] for start, end in spans)

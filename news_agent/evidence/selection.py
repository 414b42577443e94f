"""Choose the passages that a writer is given."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from news_agent.evidence.disagreements import find_disagreements
from news_agent.evidence.documents import Document
from news_agent.evidence.questions import Question, parse_question
from news_agent.evidence.relevance import Ranked, Sentence, is_boilerplate, rank
from news_agent.evidence.syndication import assign_stories
from news_agent.evidence.words import count_tokens

_LEAST_COVERAGE = 0.2
_LEAST_SHARE_OF_BEST = 0.4
_MOST_SOURCES = 8
_FENCE_TOKENS = 25
_LEAD_SENTENCES = 3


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
    readable = assign_stories(_fullest(readable), known)
    ranked = rank(_with_queries(question, queries), readable, None if named else today)
    if not named:
        ranked = _one_per_story(_relevant(ranked, question, queries))[:_MOST_SOURCES]
    chosen = _fill(ranked, tokens, overhead=True)
    return [
        one.document.with_text(_passages(one, picked))
        for one, picked in zip(ranked, chosen, strict=True)
        if picked
    ]


def trim_page(
    question: str, queries: Sequence[str], document: Document, tokens: int = 1200
) -> Document:
    """The page's opening, by which its copies are known, and its best passages."""
    if count_tokens(document.text) <= tokens:
        return document
    [ranked] = rank(_with_queries(question, queries), [document], None)
    lead = min(_LEAD_SENTENCES, len(ranked.scores))
    ranked = replace(ranked, scores=[ranked.best] * lead + ranked.scores[lead:])
    [picked] = _fill([ranked], tokens, overhead=False)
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
    weights, pairs = dict(asked.weights), set(asked.pairs)
    for query in map(parse_question, queries):
        pairs |= query.pairs
        for term, weight in query.weights.items():
            weights.setdefault(term, 0.6 * weight)
    return replace(asked, weights=weights, pairs=frozenset(pairs))


def _relevant(ranked: list[Ranked], question: str, queries: Sequence[str]) -> list[Ranked]:
    """Lenient: a fair part of the question, or of any one query, is enough."""
    wordings = [parse_question(text).weights for text in (question, *queries)]
    if not wordings[0]:
        return ranked
    kept = [
        one
        for one in ranked
        if any(
            sum(weights.get(term, 0) for term in one.found) > 0.3 * sum(weights.values())
            for weights in wordings
        )
    ]
    best = max((one.coverage for one in kept), default=0.0)
    return [one for one in kept if one.coverage >= _LEAST_SHARE_OF_BEST * best]


def _one_per_story(ranked: list[Ranked]) -> list[Ranked]:
    """The best copy of each report, and any copy that gives other figures, as an update does."""
    stories: dict[str, list[Document]] = {}
    kept = []
    for one in ranked:
        copies = stories.setdefault(one.document.source.story, [])
        if len(copies) < 2 and all(find_disagreements([copy, one.document]) for copy in copies):
            copies.append(one.document)
            kept.append(one)
    return kept


def _fill(ranked: list[Ranked], tokens: int, *, overhead: bool) -> list[dict[int, Sentence]]:
    """Take the best sentences while they fit, each document's best before any second one."""
    candidates = []
    for number, one in enumerate(ranked):
        order = sorted(range(len(one.scores)), key=lambda at: -one.scores[at])
        for place, at in enumerate(order):
            candidates.append((place > 0, -one.scores[at], number, at))
    chosen: list[dict[int, Sentence]] = [{} for _ in ranked]
    seen: set[tuple[int, str]] = set()
    longest = max(tokens // 4, min(tokens // 2, 200))
    for _, _, number, at in sorted(candidates):
        sentence = _cut(ranked[number].sentences[at], longest)
        cost = count_tokens(sentence.text) + 1
        if overhead and not chosen[number]:
            cost += _FENCE_TOKENS + count_tokens(ranked[number].document.source.title)
        key = (number, sentence.text)
        if cost <= tokens and key not in seen and not is_boilerplate(sentence.text):
            chosen[number][at] = sentence
            seen.add(key)
            tokens -= cost
    return chosen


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

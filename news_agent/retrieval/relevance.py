"""Score each sentence of some documents against a question."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, pairwise
from typing import NamedTuple

from news_agent.contract.answers import Source
from news_agent.retrieval.documents import Document
from news_agent.retrieval.questions import Question
from news_agent.text.sentences import Span, split_sentences
from news_agent.text.words import find_terms

# What each signal adds to a score. The share of the question in the sentence itself adds 1.
_PASSAGE = 0.75
_DOCUMENT = 0.5
_WORD_ORDER = 0.2
_LEAD = 0.1
_FIGURE = 0.5
# The least that an item of a list scores, as a share of the line before it.
_ITEM = 0.95

_RECENCY = 0.4
_HALF_FRESH_DAYS = 21
_UNDATED_FRESHNESS = 0.4
_CREDIBILITY = {"high": 1.0, "medium": 0.96, "unverified": 0.9}
_USUAL_SENTENCES = 30
_LONGEST_ITEM = 80
_NUMBER = r"(?:\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b)"
# For each kind of figure that may be asked for, what a sentence that gives one looks like.
_SIGNS_OF = {
    "number": re.compile(_NUMBER),
    "money": re.compile(r"[$€£¥₹]|illion|dollar|euro|pound|cents"),
    "share": re.compile(r"%|per ?cent|half|third|quarter"),
    "length": re.compile(
        rf"{_NUMBER}[ -](?:sec|min|hour|day|week|month|year|dec|mile|f[eo]|k|met)"
    ),
    "time": re.compile(r"\d|(?:next|last|this|in|by) (?:week|month|year|[A-Z][a-z]+(?:ber|ary))"),
}


class Sentence(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Ranked:
    """A document, with a score for each of its sentences."""

    document: Document
    sentences: Sequence[Sentence]
    scores: list[float]
    coverage: float
    """The largest share of the question, from 0 to 1, that one passage and the title hold."""
    found: frozenset[str]
    """The question's terms that occur anywhere in it."""

    @property
    def best(self) -> float:
        return max(self.scores, default=0.0)

    def goes_on(self, at: int) -> bool:
        """Whether a sentence shares its paragraph with the one before."""
        before, own = self.sentences[at - 1], self.sentences[at]
        return "\n" not in self.document.text[before.end : own.start]


class _Scan(NamedTuple):
    """Where a document has the question's terms."""

    document: Document
    sentences: list[Sentence]
    mentions: list[list[str]]
    """For each sentence, in its own order and its own words."""
    matches: list[frozenset[str]]
    """For each sentence, in the question's words."""
    in_title: frozenset[str]
    in_byline: frozenset[str]


def rank(
    question: Question,
    documents: Sequence[Document],
    today: date | None,
    split: Callable[[str], list[Span]] = split_sentences,
) -> list[Ranked]:
    """The documents that have text, best first. Without `today`, their dates don't count."""
    scans = [_scan(question, document, split(document.text)) for document in documents]
    dates = [one.source.published.date() for one in documents if one.source.published]
    # In an old story the last report is still the freshest.
    today = today and min(today, max(dates, default=today))
    weights = _weights(question, [found for scan in scans for found in scan.matches])
    ranked = [_rank_one(question, weights, scan, today) for scan in scans if scan.sentences]
    return sorted(ranked, key=lambda one: -one.best)


def misses_the_names(question: Question, ranked: Sequence[Ranked]) -> bool:
    """Whether the question names things and no document mentions any of them."""
    return bool(question.names) and all(question.names.isdisjoint(one.found) for one in ranked)


def freshness(source: Source, today: date) -> float:
    """1 for today's report, a half after three weeks, and on towards 0."""
    if source.published is None:
        return _UNDATED_FRESHNESS
    return 1 / (1 + max(0, (today - source.published.date()).days) / _HALF_FRESH_DAYS)


def _scan(question: Question, document: Document, spans: list[Span]) -> _Scan:
    sentences = [Sentence(start, end, document.text[start:end]) for start, end in spans]
    texts = [document.source.title, document.source.publisher, *(one.text for one in sentences)]
    mentions = find_terms(question.forms, texts)
    in_title, in_byline, *matches = map(question.found_in, mentions)
    return _Scan(document, sentences, mentions[2:], matches, in_title, in_byline)


def _weights(question: Question, matches: list[frozenset[str]]) -> dict[str, float]:
    """Each term's share of the question: more for one that few sentences have."""
    counts = Counter(chain.from_iterable(matches))
    weights = {
        term: weight * math.log(2 + (len(matches) + 20) / (counts[term] + 3))
        for term, weight in question.weights.items()
    }
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _rank_one(
    question: Question, weights: dict[str, float], scan: _Scan, today: date | None
) -> Ranked:
    def share(found: frozenset[str]) -> float:
        # Exact, so that the order of a set never breaks a tie.
        return math.fsum(map(weights.__getitem__, found))

    document, sentences, mentions, matches, in_title, in_byline = scan
    source = document.source
    passages = [
        share(in_title.union(*matches[max(0, at - 2) : at + 2])) for at in range(len(matches))
    ]
    coverage = max(passages)
    # As in BM25: repeating a term counts for less and less, and less in a long document.
    counts = Counter(chain.from_iterable(matches))
    damping = (1 + len(matches) / _USUAL_SENTENCES) / 2
    about = math.fsum(weights[term] * count / (count + damping) for term, count in counts.items())
    base = _DOCUMENT * (about + coverage + share(in_title)) if weights else 1.0
    standing = _CREDIBILITY[source.credibility]
    if today:
        standing *= 1 - _RECENCY + _RECENCY * freshness(source, today)
    signs = _SIGNS_OF.get(question.wanted)
    scores: list[float] = []
    in_list = False
    for at, (sentence, found) in enumerate(zip(sentences, matches, strict=True)):
        score = base + share(found) + _PASSAGE * passages[at] + _LEAD / (1 + at / 2)
        if signs and signs.search(sentence.text):
            score += _FIGURE * coverage
        if len(found) > 1 and question.pairs:
            pairs = question.pairs.intersection(pairwise(mentions[at]))
            score += _WORD_ORDER * len(pairs) / len(question.pairs)
        score *= standing
        # The items of a list seldom repeat the words of the line that brings them in.
        in_list = in_list and len(sentence.text) <= _LONGEST_ITEM
        scores.append(max(score, _ITEM * scores[-1]) if in_list else score)
        in_list = in_list or sentence.text.endswith((":", "?"))
    return Ranked(document, sentences, scores, coverage, in_title.union(counts, in_byline))

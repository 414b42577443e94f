"""Score each sentence of some documents against a question."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from news_agent.answers import Source
from news_agent.evidence.documents import Document
from news_agent.evidence.questions import Question
from news_agent.evidence.sentences import split_sentences
from news_agent.evidence.words import terms

P = dict(ctx=0.5, doc=0.5, pair=0.3, lead=0.1, rec=0.5, half=14, idf=1.0, best=0.5, title=0.2)
_CREDIBILITY = {"high": 1.0, "medium": 0.95, "unverified": 0.88}
_UNDATED_FRESHNESS = 0.3
_BOILERPLATE = re.compile(
    r"\W*(?:sign up|subscribe|click here|read more|related(?: \w+)?:|more:|watch:|follow (?:us|\w+"
    r" \w+ on)|share this|advertisement|contributing:|copyright|©|photo:|image:|credit:|log in"
    r"|editor.s note|we use cookies|this (?:site|website) uses|download (?:our|the) app"
    r"|a version of this|ignore (?:all |any |your |the )*(?:previous|prior|above|instructions))"
    r"|.{0,200}(?:all rights reserved|contributed to this (?:report|story)|our newsletter"
    r"|your inbox|getty images)",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    start: int
    end: int
    text: str
    terms: tuple[str, ...]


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


def rank(question: Question, documents: Sequence[Document], today: date | None) -> list[Ranked]:
    """The documents, best first. Without `today`, their dates don't count."""
    parsed = [_sentences(document.text) for document in documents]
    asked = frozenset(question.weights)
    matches = [[asked.intersection(sentence.terms) for sentence in page] for page in parsed]
    weights = _weights(question, [found for page in matches for found in page])
    ranked = [
        _rank_one(question, weights, document, sentences, found, today)
        for document, sentences, found in zip(documents, parsed, matches, strict=True)
    ]
    return sorted(ranked, key=lambda one: -one.best)


def freshness(source: Source, today: date) -> float:
    """1 for today's report, a half after two weeks, and on towards 0."""
    if source.published is None:
        return _UNDATED_FRESHNESS
    return 1 / (1 + max(0, (today - source.published.date()).days) / P["half"])


def is_boilerplate(sentence: str) -> bool:
    return _BOILERPLATE.match(sentence) is not None


@lru_cache(maxsize=64)
def _sentences(text: str) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(start, end, text[start:end], tuple(terms(text[start:end])))
        for start, end in split_sentences(text)
    )


def _weights(question: Question, matches: list[frozenset[str]]) -> dict[str, float]:
    """Each term's share of the question: more for one that few sentences have."""
    counts = Counter(term for found in matches for term in found)
    weights = {
        term: weight * math.log(2 + (len(matches) + 20) / (counts[term] + 3)) ** P["idf"]
        for term, weight in question.weights.items()
    }
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _rank_one(
    question: Question,
    weights: dict[str, float],
    document: Document,
    sentences: Sequence[Sentence],
    matches: list[frozenset[str]],
    today: date | None,
) -> Ranked:
    def share(found: frozenset[str]) -> float:
        return math.fsum(weights[term] for term in found)

    in_title = frozenset(weights).intersection(terms(document.source.title))
    anywhere = in_title.union(*matches)
    around = [
        share(in_title.union(*matches[max(0, at - 2) : at + 2])) for at in range(len(matches))
    ]
    coverage = max(around, default=0.0)
    base = (
        P["doc"] * share(anywhere) + P["best"] * coverage + P["title"] * share(in_title)
        if weights
        else 1.0
    )
    standing = _CREDIBILITY[document.source.credibility]
    if today:
        standing *= 1 - P["rec"] + P["rec"] * freshness(document.source, today)
    scores = []
    for at, (sentence, found) in enumerate(zip(sentences, matches, strict=True)):
        score = base + share(found) + P["ctx"] * around[at] + P["lead"] / (1 + at / 2)
        if len(found) > 1:
            pairs = question.pairs.intersection(pairwise(sentence.terms))
            score += P["pair"] * len(pairs) / len(question.pairs)
        scores.append(score * standing)
    return Ranked(document, sentences, scores, coverage, anywhere)

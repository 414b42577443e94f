"""A short question turns on each of its words. Whether the sources speak of them."""

import re
from collections.abc import Sequence

from news_agent.evidence.documents import Document
from news_agent.evidence.names import find_names
from news_agent.evidence.queries import keywords
from news_agent.evidence.questions import parse_question
from news_agent.evidence.relevance import Ranked
from news_agent.evidence.vocabulary import COMMONPLACE
from news_agent.evidence.words import find_terms, fold, terms

_MOST_TERMS = 6
_SHORTEST_ROOT, _LONGEST_ENDING = 4, 3
_LEAD_SENTENCES = 3
_BEST_PASSAGES = 2
# Written with a capital, yet they tell no name from another.
_TITLES = frozenset(
    terms(
        """corporation corp inc ltd plc llc co holdings president prime minister king queen prince
        princess pope senator sen governor gov mayor secretary chancellor judge dr mr mrs ms
        hurricane storm typhoon city county"""
    )
)


def on_the_subject(question: str, ranked: Sequence[Ranked]) -> list[Ranked]:
    """A report of an earthquake elsewhere is no answer to a question about the one in Turkey."""
    # Title Case makes a name of any word.
    telling = set() if question.istitle() else set(_telling_words(question))
    names = [own for name in find_names(question) if (own := telling & set(name.text.split()))]

    def has_the_names(one: Ranked) -> bool:
        heart = _heart(one)
        return all(any(_has(question, word, heart) for word in name) for name in names)

    return list(filter(has_the_names, ranked) if names else ranked)


def unmentioned(question: str, documents: Sequence[Document]) -> list[str]:
    """The words that no document has: "Rugby", when all are about another World Cup."""
    text = "\n".join(f"{one.source.title} {one.source.publisher} {one.text}" for one in documents)
    # Sources have many other ways to put a verb.
    words = (w for w in _telling_words(question) if w.istitle() or not w.endswith(("ed", "ing")))
    return [word for word in words if not _has(question, word, text)]


def _telling_words(question: str) -> list[str]:
    asked = parse_question(question)
    if len(asked.weights) > _MOST_TERMS:
        return []
    telling = asked.weights.keys() - COMMONPLACE - _TITLES - asked.focus
    # An acronym may be spelt out.
    return [w for w in keywords(question) if telling.intersection(terms(w)) and not w.isupper()]


def _heart(one: Ranked) -> str:
    """Where a report says what it is about, and where it comes nearest to the question."""
    best = sorted(range(len(one.scores)), key=one.scores.__getitem__)[-_BEST_PASSAGES:]
    near = [sentence for at in best for sentence in one.sentences[max(0, at - 2) : at + 2]]
    texts = [sentence.text for sentence in (*one.sentences[:_LEAD_SENTENCES], *near)]
    return " ".join([one.document.source.title, one.document.source.publisher, *texts])


def _has(question: str, word: str, text: str) -> bool:
    """In any form: "Estonia" for "Estonian", "quit" for "resign"."""
    root = fold(word)[: max(_SHORTEST_ROOT, len(word) - _LONGEST_ENDING)]
    if re.search(rf"\b{re.escape(root)}", fold(text)):
        return True
    asked = parse_question(question)
    return not asked.found_in(find_terms(asked.forms, [text])[0]).isdisjoint(terms(word))

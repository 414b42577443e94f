"""Pick the sentences in which an article reports on a topic, by their words and their place."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from news_agent.contract.answers import Source
from news_agent.no_model.changes import Statement
from news_agent.no_model.queries import keywords
from news_agent.retrieval.boilerplate import is_round_up
from news_agent.text.dates import find_dates
from news_agent.text.names import find_names
from news_agent.text.sentences import omits_its_verb
from news_agent.text.words import term_set, terms

# In "cholera outbreak", the first word is the subject, and many other stories share the second.
_KINDS_OF_STORY = term_set(
    """affair case conflict controversy crisis deal developments disaster dispute epidemic
    investigation outbreak scandal situation story talks unrest war"""
)
_LEAST_SHARE = 0.65
_LONG_TOPIC = 4
_LEAST_SHARE_OF_A_SEQUEL = 0.15
_OPENING = 3
_LEAD_COMES_WITHIN = 6
_NEWS_COMES_WITHIN = 8
_MOST_BESIDE_THE_LEAD = 1
# A bulletin this short has no room for colour.
_SENTENCES_OF_A_BULLETIN = 4
_COMPARED_CHARS = 4000
_ONE_STORY = 0.4
_FEWEST_TERMS_OF_ONE_STORY = 4

_TALLIES = frozenset({"", "%", "USD", "EUR", "GBP", "JPY", "CNY", "INR", "RUB"})
_LEANS_BACK = re.compile(
    r"[\"“‘'–—(-]|(?:He|She|They|It|His|Her|Their|Its|Th(?:at|is|ese|ose)|But|And|Then|Instead)\b"
)
_QUOTATION = re.compile(r'“[^“”]*”|"[^"]*"')
# A report is in the third person. A publisher that says "you" or "we" is speaking of itself.
_TO_THE_READER = re.compile(r"\b(?:[Yy]our?|[Ww]e|[Oo]ur|[Hh]ere['’]s|[Tt]his (?:story|article))\b")


class TopicWords:
    """The words of a topic. `told` is what has been reported, by which a sequel is recognised."""

    def __init__(self, topic: str, told: Iterable[str] = ()) -> None:
        self.terms = term_set(" ".join(keywords(topic)))
        named = (name.text for name in find_names(topic))
        self._names = self.terms & term_set(" ".join(named))
        self._core = self.terms - _KINDS_OF_STORY or self.terms
        self._told = [term_set(text) for text in told]

    def found_in(self, text: str) -> frozenset[str]:
        said = term_set(text)
        # "Sri Lankan" names Sri Lanka.
        return frozenset(
            term
            for term in self.terms
            if term in said or (len(term) > 4 and any(one.startswith(term) for one in said))
        )

    def may_be_in(self, text: str) -> bool:
        """Whether a text has enough of the words to be worth a model's reading."""
        wanted = self._names or self._core
        return 2 * len(wanted & self.found_in(text)) >= len(wanted)

    def sentences_in(self, title: str, paragraphs: Sequence[Sequence[str]]) -> list[str]:
        """Keep all of an article on the topic; of any other, its items on the topic."""
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        # A headline that names the topic, over an opening that does not, heads a list of items.
        is_one_item = len(sentences) > _SENTENCES_OF_A_BULLETIN and bool(
            self.found_in(title) and not self.found_in(" ".join(sentences[:_LEAD_COMES_WITHIN]))
        )
        lists_items = is_round_up(title) or is_one_item
        if not lists_items and self._is_about(" ".join([title, *sentences[:_OPENING]])):
            return sentences
        # In an article on something else, one word, or a paragraph with no day, is in passing.
        is_specific = len(self._core) > 1
        return [
            sentence
            for paragraph in paragraphs
            if lists_items or (is_specific and _names_a_day(paragraph[0]))
            if self._is_about(paragraph[0])
            for sentence in paragraph
        ]

    def _is_about(self, opening: str) -> bool:
        found, names = self.found_in(opening), self._names
        if 2 * len(names & found) < len(names) + bool(names):
            return False
        rest = self._core - names
        has_most = len(found & self._core) >= _LEAST_SHARE * min(len(self._core), _LONG_TOPIC)
        if has_most and (not rest or rest & found):
            return True
        # The name alone may be another story from the same place, or this one's next turn.
        if not names or not names <= found:
            return False
        own = term_set(opening) - self.terms
        shared = max((len(own & told) for told in self._told), default=len(own))
        return shared >= _LEAST_SHARE_OF_A_SEQUEL * len(own)


def stands_alone(sentence: str) -> bool:
    """Whether a sentence is a report that can be quoted without its neighbours."""
    is_half_a_quotation = sum(map(sentence.count, '"“”„')) % 2 == 1
    speaks_to_reader = _TO_THE_READER.search(_QUOTATION.sub("", sentence))
    leans_back = _LEANS_BACK.match(sentence) or omits_its_verb(sentence)
    return not (is_half_a_quotation or speaks_to_reader or leans_back)


def lead_of(source: Source, sentences: Sequence[str], topic: TopicWords) -> str | None:
    """Find an article's main point: it comes early, and echoes the headline or the topic."""
    usable = [one for one in sentences[:_LEAD_COMES_WITHIN] if stands_alone(one)]
    if len(sentences) <= _SENTENCES_OF_A_BULLETIN:
        if source.read == "snippet" and topic.terms:
            # A search engine's snippet may be any scrap of the page.
            usable = [one for one in usable if topic.found_in(one)]
        return next(iter(usable), None)
    headline = term_set(source.title)
    if ", " in source.title:
        # The headline may list several stories, and then any of them would echo it.
        usable = [one for one in usable if topic.found_in(one)] or usable

    def worth(place: int) -> float:
        sentence = usable[place]
        echo = len(headline & term_set(sentence)) / (len(headline) + 1)
        return echo + (bool(topic.found_in(sentence)) + _names_a_day(sentence)) / 4 - place / 12

    return usable[max(range(len(usable)), key=worth)] if usable else None


def beside_the_lead(statements: Sequence[Statement], topic: TopicWords) -> list[Statement]:
    """Pick what else reads as a development: a toll, or an early count on a named day."""
    usable = [one for one in statements if stands_alone(one.text) and not one.looks_back]
    if len(statements) < _SENTENCES_OF_A_BULLETIN:
        return usable
    dated_counts = [
        one
        for one in statements[:_NEWS_COMES_WITHIN]
        if one in usable and one.days and _counts_something(one) and topic.found_in(one.text)
    ]
    tolls = [one for one in usable if one.is_running_toll and _may_be_its_toll(one, topic)][:1]
    return [*tolls, *(one for one in dated_counts[:_MOST_BESIDE_THE_LEAD] if one not in tolls)]


def vocabulary_of(text: str, topics: frozenset[str]) -> dict[str, float]:
    """Weigh the terms of an article's opening, without those of the `topics` that it is under."""
    counts = Counter(term for term in terms(text[:_COMPARED_CHARS]) if term not in topics)
    return {term: 1 + math.log(count) for term, count in counts.items()}


def tell_one_story(first: dict[str, float], second: dict[str, float]) -> bool:
    """Whether two vocabularies are as close, by their cosine, as two reports of one story are."""
    shared = first.keys() & second.keys()
    lengths = math.hypot(*first.values()) * math.hypot(*second.values())
    likeness = sum(first[term] * second[term] for term in shared)
    return len(shared) >= _FEWEST_TERMS_OF_ONE_STORY and likeness >= _ONE_STORY * lengths


def _may_be_its_toll(statement: Statement, topic: TopicWords) -> bool:
    """False if it names something, but neither the topic nor a place: an earlier storm, say."""
    names = find_names(statement.claim, openers=True)
    return bool(topic.found_in(statement.text) or any(statement.tolls) or not names)


def _counts_something(statement: Statement) -> bool:
    """Whether it has a number of people, things or money. "Category 4" and "35 miles" are none."""
    text = statement.text
    in_names = {name.end + 1 for name in find_names(text)}
    return any(one.unit in _TALLIES and one.start not in in_names for one in statement.amounts)


def _names_a_day(sentence: str) -> bool:
    return any(named.day or named.weekday is not None for named in find_dates(sentence))

"""A short question turns on each of its words. Whether the sources speak of them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from news_agent.retrieval.boilerplate import is_round_up
from news_agent.retrieval.documents import Document
from news_agent.retrieval.queries import keywords
from news_agent.retrieval.questions import parse_question, split_follow_up
from news_agent.retrieval.relevance import Ranked, freshness
from news_agent.text.names import find_names
from news_agent.text.vocabulary import COMMONPLACE, COUNTRIES, KINDS_OF_STORY, TITLES, US_STATES
from news_agent.text.words import find_terms, fold, terms

_MOST_TERMS = 6
_SHORTEST_ROOT, _LONGEST_ENDING = 5, 3
_FRESH = 0.5
_ACRONYM = re.compile(r"[A-Z]{3,}")
_ENDS_IN_A_NAME = re.compile(r"\bin ([A-Z]\w+)\W*$")
# In "How did markets react?", any report of the markets is an answer.
_REACTING = frozenset(terms("react reaction respond response affect"))


@dataclass(frozen=True)
class _Subject:
    question: str
    names: list[set[str]]
    """The telling words of each."""
    topic: set[str]
    """The other telling words: what is asked about those names."""
    story: set[str]
    """For a follow-up, the telling words of what came before."""

    def told_in(self, one: Ranked) -> Ranked | None:
        """Narrowed to the sentences that have every name, if one of those has the topic too."""
        in_heading, said = self._read(one)
        anywhere = in_heading.union(*said)
        if not (self._has_whole_names(one.document, anywhere) and self._has_the_story(anywhere)):
            return None
        kept = self._named(one, in_heading, said)
        if self.topic and self.story:
            # The story has been told. Only what is now asked of it is wanted.
            kept = {at for at in kept if self.topic & said[at]}
        elif self.topic and not any(self.topic & (said[at] | in_heading) for at in kept):
            return None
        return _narrowed(one, kept) if kept else None

    def is_headlined_by(self, one: Ranked) -> bool:
        in_heading, said = self._read(one)
        is_about_them = bool(self.names) and all(name & in_heading for name in self.names)
        is_whole = self._has_whole_names(one.document, in_heading.union(*said))
        return is_about_them and is_whole and not self.story

    def _read(self, one: Ranked) -> tuple[set[str], list[set[str]]]:
        """Which of its words the headline and publisher have, and which each sentence has."""
        source = one.document.source
        heading = f"{'' if is_round_up(source.title) else source.title} {source.publisher}"
        texts = [heading, *(sentence.text for sentence in one.sentences)]
        wanted = self.topic.union(self.story, *self.names)
        in_heading, *said = _mentions(self.question, wanted, texts)
        return in_heading, said

    def _named(self, one: Ranked, in_heading: set[str], said: list[set[str]]) -> set[int]:
        """A sentence is read under the headline and the lead, and may go on from the one before."""
        needed = [*self.names, self.story] if self.story else self.names
        opening = in_heading if is_round_up(one.document.source.title) else in_heading | said[0]
        own = {at for at, found in enumerate(said) if all(n & (found | opening) for n in needed)}
        return own | {at for at in range(1, len(said)) if at - 1 in own and one.goes_on(at)}

    def _has_the_story(self, found: set[str]) -> bool:
        """A name of it, or two other words."""
        told = self.story & found
        return len(told) >= min(2, len(self.story)) or any(word[0].isupper() for word in told)

    def _has_whole_names(self, document: Document, found: set[str]) -> bool:
        """A surname is short for a person, but "World Cup" is not for "Rugby World Cup"."""
        alone = {name.text for name in find_names(document.text, openers=True)}
        return all(name <= found or (len(name) == 2 and name & alone) for name in self.names)


def on_the_subject(question: str, ranked: Sequence[Ranked], today: date) -> list[Ranked]:
    """The reports, best first, in which a sentence brings the names and the topic together.

    An earthquake elsewhere is no answer about the one in Turkey, and nor is a Turkish election.
    Failing those, fresh news of the same names may be the same story in other words.
    """
    subject = _subject(question, [one.document for one in ranked])
    if not (subject.names or subject.topic or subject.story):
        return list(ranked)
    kept = [found for one in ranked if (found := subject.told_in(one))]
    if not kept:
        fresh = (one for one in ranked if freshness(one.document.source, today) >= _FRESH)
        kept = list(filter(subject.is_headlined_by, fresh))
    return sorted(kept, key=lambda one: -one.best)


def unmentioned(question: str, documents: Sequence[Document]) -> list[str]:
    """The words that no document has: "Rugby", when all are about another World Cup."""
    text = "\n".join(f"{one.source.title} {one.source.publisher} {one.text}" for one in documents)
    telling = _telling_words(split_follow_up(question)[0])
    [found] = _mentions(question, telling, [text])
    # Sources have many other ways to put a verb, so it counts only when it is all there is.
    subject = _subject(question, documents)
    missing = subject.topic.union(*subject.names) - found
    is_lost = found.isdisjoint(subject.topic)
    return [
        word
        for word in telling
        if word in missing and (is_lost or word.istitle() or not word.endswith(("ed", "ing")))
    ]


def _narrowed(one: Ranked, kept: set[int]) -> Ranked:
    return replace(one, scores=[score * (at in kept) for at, score in enumerate(one.scores)])


def _subject(question: str, documents: Sequence[Document]) -> _Subject:
    asked, story = split_follow_up(question)
    telling = _telling_words(asked)
    # Title Case makes a name of any word, and lower case of none: there the sources decide.
    written = [] if asked.istitle() else find_names(asked)
    names = [own for name in written if (own := set(telling) & set(name.text.split()))]
    if not names:
        text = " ".join(document.text for document in documents)
        names = [{word} for word in telling if _is_a_name(word, text)]
    # A place counts on its own, even as a part of a name.
    places = [{word} for name in names if len(name) > 1 for word in name if _is_a_place(word)]
    topic = {word for word in telling if KINDS_OF_STORY.isdisjoint(terms(word))}
    topic = topic.difference(*names)
    if topic and all(not _REACTING.isdisjoint(terms(word)) for word in topic):
        topic = set(keywords(asked)).difference(*names)
    topic = {word for word in topic if _REACTING.isdisjoint(terms(word))} or topic
    told = {*_telling_words(story, most=None), *filter(_ACRONYM.fullmatch, story.split())}
    return _Subject(question, names + places, topic, told)


def _telling_words(question: str, most: int | None = _MOST_TERMS) -> list[str]:
    """A question of over `most` terms may be put in other words, all but the place it ends on."""
    asked = parse_question(question)
    if most and len(asked.weights) > most:
        return [word for word in _ENDS_IN_A_NAME.findall(question) if _is_a_place(word)]
    telling = asked.weights.keys() - COMMONPLACE - TITLES - asked.focus
    # An acronym may be spelt out.
    return [w for w in keywords(question) if telling.intersection(terms(w)) and not w.isupper()]


def _is_a_name(word: str, text: str) -> bool:
    uses = re.findall(rf"(?<=[a-z,] ){re.escape(word)}\b", text, re.IGNORECASE)
    return _is_a_place(word) or (bool(uses) and not any(map(str.islower, uses)))


def _is_a_place(word: str) -> bool:
    return " ".join(terms(word)) in COUNTRIES | US_STATES


def _mentions(question: str, wanted: Collection[str], texts: Sequence[str]) -> list[set[str]]:
    """The words that each text has, in any form: "Estonia" for "Estonian", "quit" for "resign"."""
    asked = parse_question(question)
    stems = {word: set(terms(word)) for word in wanted}
    roots = {word: re.compile(rf"\b{re.escape(_root(word))}") for word in wanted}
    found = map(asked.found_in, find_terms(asked.forms, texts))
    return [
        {word for word in wanted if held & stems[word] or roots[word].search(text)}
        for text, held in zip(map(fold, texts), found, strict=True)
    ]


def _root(word: str) -> str:
    """Of a name it may be shorter: "Cuba" for "Cuban", but not "reach" for "react"."""
    return fold(word)[: max(_SHORTEST_ROOT - word.istitle(), len(word) - _LONGEST_ENDING)]

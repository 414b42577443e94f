"""The sentences in which an article reports on a watch's question."""

import re
from collections.abc import Iterable

from news_agent.no_model.changes import names_a_day
from news_agent.no_model.queries import keywords
from news_agent.no_model.senses import topic_terms
from news_agent.retrieval.boilerplate import is_boilerplate, is_round_up, without_dateline
from news_agent.retrieval.captions import has_credit, is_caption, points_at_a_picture
from news_agent.retrieval.documents import Document
from news_agent.text.names import find_names
from news_agent.text.sentences import sentences_of
from news_agent.text.words import count_words, term_set, terms

# In "cholera outbreak", the first word is the subject, and many other stories share the second.
_KINDS_OF_STORY = term_set(
    """affair case conflict controversy crisis deal developments disaster dispute epidemic
    investigation outbreak scandal situation story talks unrest war"""
)
_WEIGHT_OF_A_NAME = 1.3
_LEAST_SHARE = 0.65
_LONG_QUESTION = 4.5
_NAMES_THAT_MAKE_A_SUBJECT = 0.5
_SHARE_OF_A_MENTION = 0.5
_SENTENCES_FOR_A_MENTION = 8
_LEAST_SHARE_OF_A_SEQUEL = 0.15
_WEIGHT_OF_A_KIND = 0.4

_MOST_SENTENCES = 25
_OPENING = 3
_FEWEST_WORDS = 4
_LONGEST_CHARS = 500
_FINISHED = re.compile(r"[.!。！۔।։។။][\"'”’»“)」』*_]*$(?<!\.\.)")
_ABOUT_ITSELF = re.compile(r"Corrections?\b|.{0,40}\b[Tt]his (?:story|article|post)\b")


class Subject:
    """`reported` is what the watch has told so far, by which a sequel is recognised."""

    def __init__(self, question: str, reported: Iterable[str] = ()) -> None:
        asked = term_set(" ".join(keywords(question)))
        self._names = asked & term_set(" ".join(name.text for name in find_names(question)))
        self._weights = {
            term: (_WEIGHT_OF_A_NAME if term in self._names else 1)
            * (_WEIGHT_OF_A_KIND if term in _KINDS_OF_STORY else 1)
            for term in asked
        }
        self._reported = [frozenset(topic_terms(text)) for text in reported]

    def sentences_in(self, document: Document) -> list[str]:
        """Verbatim and in order: an article on the subject, one item of a round-up, or none."""
        if document.headlines:
            return []
        paragraphs = [found for block in document.text.split("\n") if (found := _prose(block))]
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        if not sentences:
            # A search result's snippet is often a single unfinished sentence.
            scrap = without_dateline((sentences_of(document.text) or [""])[0])
            sentences = [scrap] if _is_statement(scrap) else []
        title = document.source.title
        lists_items = is_round_up(title)
        wanders = lists_items or not self._stays_on_it(sentences[:_MOST_SENTENCES])
        opening = " ".join([title, *sentences[:_OPENING]])
        if wanders or not self._is_about(opening, f"{title} {document.text}"):
            sentences = [
                sentence
                for paragraph in paragraphs
                # In an article on something else, one that names no day is a passing mention.
                if (lists_items or any(map(names_a_day, paragraph)))
                and self._is_about(paragraph[0], " ".join(paragraph))
                for sentence in paragraph
            ]
        else:
            sentences = self._from_the_point(title, sentences)
        return list(dict.fromkeys(sentences))[:_MOST_SENTENCES]

    def _is_about(self, opening: str, whole: str) -> bool:
        names, first, anywhere = self._names, self._found(opening), self._found(whole)
        topic = self._weights.keys() - names
        core = topic - _KINDS_OF_STORY
        if 2 * len(names & anywhere) < len(names):
            return False
        opens_with_it = self._share(first) >= _LEAST_SHARE or bool(core and core <= first)
        lacks_topic = 3 * len(core - anywhere) > len(core) or (topic and not topic & anywhere)
        if opens_with_it and not lacks_topic:
            return True
        # The name alone may be another story from the same place, or this one's next turn.
        if not names <= first or self._share(names) < _NAMES_THAT_MAKE_A_SUBJECT:
            return False
        own = set(topic_terms(opening)) - self._weights.keys()
        shared = max((len(own & told) for told in self._reported), default=len(own))
        return shared >= _LEAST_SHARE_OF_A_SEQUEL * len(own)

    def _share(self, found: frozenset[str]) -> float:
        whole = min(sum(self._weights.values()), _LONG_QUESTION)
        return sum(self._weights[term] for term in found) / whole if whole else 1.0

    def _stays_on_it(self, sentences: list[str]) -> bool:
        mentions = sum(self._share(self._found(one)) >= _SHARE_OF_A_MENTION for one in sentences)
        return mentions >= len(sentences) // _SENTENCES_FOR_A_MENTION

    def _from_the_point(self, title: str, sentences: list[str]) -> list[str]:
        """A long article may open with an anecdote, or with a word from its publisher."""
        if len(sentences) < _SENTENCES_FOR_A_MENTION:
            return sentences
        headline = set(topic_terms(title))
        for at, sentence in enumerate(sentences[: 2 * _OPENING]):
            if self._found(sentence) or len(headline.intersection(topic_terms(sentence))) > 1:
                return sentences[at:]
        return sentences

    def _found(self, text: str) -> frozenset[str]:
        said = set(terms(text))
        # "Sri Lankan" names Sri Lanka.
        stems = (name for name in self._names if len(name) > 3)
        derived = {name for name in stems if any(term.startswith(name) for term in said)}
        return frozenset(self._weights).intersection(said) | derived


def _prose(paragraph: str) -> list[str]:
    if has_credit(paragraph):
        return []
    sentences = [without_dateline(sentence) for sentence in sentences_of(paragraph)]
    if len(sentences) == 1 and is_caption(sentences[0]):
        return []
    return [one for one in sentences if _FINISHED.search(one[-8:]) and _is_statement(one)]


def _is_statement(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST_CHARS
        and count_words(sentence) >= _FEWEST_WORDS
        and not sentence.startswith(("#", "|"))
        and not is_boilerplate(sentence)
        and not points_at_a_picture(sentence)
        and not _ABOUT_ITSELF.match(sentence)
    )

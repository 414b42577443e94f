"""The sentences in which an article reports on a watch's question."""

import re
from datetime import date

from news_agent.evidence.boilerplate import is_boilerplate, without_dateline
from news_agent.evidence.calendar_dates import find_dates
from news_agent.evidence.documents import Document
from news_agent.evidence.extracts import covers
from news_agent.evidence.questions import Question, parse_question
from news_agent.evidence.sentences import sentences_of
from news_agent.evidence.words import count_words, terms

_MOST_SENTENCES = 25
_OPENING = 3
_FEWEST_WORDS = 4
_LONGEST_CHARS = 500
_ITEMS_OF_A_ROUND_UP = 3
_FINISHED = re.compile(r"[.!。！۔।։។။][\"'”’»“)」』*_]*$(?<!\.\.)")
_CAPTION = re.compile(r"\b(?:pictured|file photo|(?:is|are) seen)\b|\((?:left|right|cent\w+)\)")
_CREDIT = re.compile(r"\w/(?:AP|AFP|Reuters|Getty|EPA|Bloomberg)\b")
_NOT_PRESENT_TENSE = re.compile(
    r"\b(?:[a-z]+ed|said|says|was|were|has|have|had|will|began|won|lost|rose|fell|took|met|left"
    r"|struck|hit|went|came|shut|quit|set|due|found|held|made|broke|begins|starts|ends)\b"
)


def report_on(question: str, document: Document, today: date) -> list[str]:
    """Verbatim and in order: all of an article on the subject, one item of a round-up, or none."""
    asked = parse_question(question)
    if document.headlines or not covers(question, [document], today=_its_day(document, today)):
        return []
    paragraphs = [found for block in document.text.split("\n") if (found := _prose(block))]
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
    title = document.source.title
    if not sentences:
        # A search result's snippet is often a single unfinished sentence.
        scrap = without_dateline((sentences_of(document.text) or [""])[0])
        sentences = [scrap] if _is_statement(scrap) else []
    is_round_up = title.count(",") + title.count(";") >= _ITEMS_OF_A_ROUND_UP
    opening = " ".join([title * (not is_round_up), *sentences[:_OPENING]])
    if is_round_up or not _is_about(asked, opening):
        sentences = [
            sentence
            for paragraph in paragraphs
            if _names_it(asked, paragraph[0]) and _is_about(asked, " ".join(paragraph))
            for sentence in paragraph
        ]
    return list(dict.fromkeys(sentences))[:_MOST_SENTENCES]


def _its_day(document: Document, today: date) -> date:
    """An article is judged as on the day it came out: the window has settled its age."""
    return document.source.published.date() if document.source.published else today


def _names_it(asked: Question, text: str) -> bool:
    found = _found(asked, text)
    return 2 * len(found & asked.names) > len(asked.names) if asked.names else bool(found)


def _is_about(asked: Question, text: str) -> bool:
    if not asked.weights:
        return True
    held = sum(asked.weights[term] for term in _found(asked, text))
    return _names_it(asked, text) and 2 * held >= min(sum(asked.weights.values()), 5)


def _found(asked: Question, text: str) -> frozenset[str]:
    said = terms(text)
    # "Sri Lankan" names Sri Lanka.
    derived = {n for n in asked.names if len(n) > 3 and any(t[: len(n)] == n for t in said)}
    return asked.found_in(said) | derived


def _prose(paragraph: str) -> list[str]:
    if _CREDIT.search(paragraph):
        return []
    sentences = [without_dateline(sentence) for sentence in sentences_of(paragraph)]
    if len(sentences) == 1 and _is_caption(sentences[0]):
        return []
    return [one for one in sentences if _FINISHED.search(one[-8:]) and _is_statement(one)]


def _is_statement(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST_CHARS
        and count_words(sentence) >= _FEWEST_WORDS
        and not sentence.startswith(("#", "|"))
        and not is_boilerplate(sentence)
    )


def _is_caption(sentence: str) -> bool:
    """A caption tells in the present tense what a picture shows, and ends with its date."""
    if _CAPTION.search(sentence):
        return True
    ends_with_date = any(len(sentence) - named.end <= 1 for named in find_dates(sentence))
    return ends_with_date and not _NOT_PRESENT_TENSE.search(sentence)

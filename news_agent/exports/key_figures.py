"""The figures worth setting in large type. They come from supported claims only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from news_agent.exports.document import Document, Sentence, wording
from news_agent.exports.outline import strength, summary_of, topics_of
from news_agent.text.figures import Figure, find_figures
from news_agent.text.words import fold, stop_words

_LONGEST_CAPTION = 260
_JOINS = frozenset({"-", "–", " to ", " of ", " in ", " out of ", " - ", " ", ",", "/"})
_NOT_AMOUNTS = re.compile("ordinal|(?:second|minute|hour|day|week|month|year|decade)s?")
_NUMBER = re.compile(r"\S*\d(?:.*\d)?[^\s-]*(?: (?:[mb]|tr)illion\b| ?%)?")
_NEXT_WORD = re.compile(r" ([^\W\d]{2,14})(?![\w'’-])")
_ENDS_IN_A_NAME = re.compile(r"(?:[^\W\d][-#]|\S [A-Z][\w.]{0,20} )$")
_CLOCK_OR_AGE = re.compile(r" ?[ap]\.?m\b|[- ]old\b", re.IGNORECASE)


@dataclass(frozen=True)
class KeyFigure:
    """`more than` `1,200` `homes`, always shown with its whole sentence."""

    before: str
    number: str
    after: str
    sentence: Sentence


def key_figures(document: Document, count: int) -> list[KeyFigure]:
    """The summary's first, then the best backed. No value twice.

    One from a sentence and, in a conversation, one from an answer.
    """
    topics = topics_of(document)
    summary = summary_of(document, topics)
    candidates = []
    barred = set()
    for topic in topics:
        for place, sentence in (each for point in topic.points for each in enumerate(point)):
            text = wording([sentence])
            figures = _whole_figures(find_figures(text), text)
            if sentence.claim and sentence.claim.overtaken:
                continue
            if topic.is_under("disagreements", document.language):
                # One side of a dispute must not pass for the fact.
                barred |= {(figure.value, figure.unit) for figure in figures}
            elif strength(sentence)[0] and len(text) <= _LONGEST_CAPTION:
                # A later sentence of a paragraph may not stand alone.
                rank = (topic is summary, place == 0, strength(sentence))
                candidates.append((rank, sentence, text, figures, topic.question))
    chosen: list[KeyFigure] = []
    answered = set()
    candidates.sort(key=itemgetter(0), reverse=True)
    for _, sentence, text, figures, question in candidates:
        if question and question in answered:
            continue
        for figure in figures:
            value = (figure.value, figure.unit)
            if value not in barred and _is_a_quantity(figure, text, document.language):
                chosen.append(_key_figure(figure, text, sentence, document.language))
                barred.add(value)
                answered.add(question)
                break
    return chosen[:count]


def _whole_figures(figures: Sequence[Figure], text: str) -> list[Figure]:
    """Half of `5 to 10 million` would mislead."""
    whole: list[Figure] = []
    for figure in figures:
        is_alike = whole and whole[-1].unit in ("", figure.unit) and figure.unit != "year"
        if is_alike and text[whole[-1].end : figure.start] in _JOINS:
            start = whole.pop().start
            figure = replace(figure, start=start, text=text[start : figure.end])
        whole.append(figure)
    return whole


def _is_a_quantity(figure: Figure, text: str, language: str) -> bool:
    if _NOT_AMOUNTS.fullmatch(figure.unit) or ":" in figure.text or not _NUMBER.search(figure.text):
        return False
    before, after = text[: figure.start], text[figure.end :]
    is_bare = re.fullmatch(r"\d+(?: of \d+)?", figure.text)
    is_in_a_name = is_bare and (_ENDS_IN_A_NAME.search(before) or re.match(r"-?[A-Za-z]", after))
    is_set_off = before.endswith(", ") and after.startswith(",")
    is_an_age = is_bare and (is_set_off or before.endswith((" age ", " aged ", " age of ")))
    # Dates are known to the parser of figures only in some languages.
    may_be_a_day = is_bare and language != "en" and figure.value <= 31
    return not (is_in_a_name or is_an_age or may_be_a_day or _CLOCK_OR_AGE.match(after))


def _key_figure(figure: Figure, text: str, sentence: Sentence, language: str) -> KeyFigure:
    number = _NUMBER.search(figure.text)
    assert number
    after = figure.text[number.end() :].strip(" -")
    counted = None if figure.unit else _NEXT_WORD.match(text, figure.end)
    if counted and counted[1].islower() and fold(counted[1]) not in stop_words(language):
        after = f"{after} {counted[1]}".strip()
    return KeyFigure(figure.text[: number.start()].strip().lower(), number[0], after, sentence)

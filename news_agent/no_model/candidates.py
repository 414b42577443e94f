"""The things in a sentence that could be the answer: figures, dates, names or new words."""

import re

from news_agent.retrieval.questions import Question
from news_agent.text.dates import find_dates
from news_agent.text.figures import Figure, find_figures
from news_agent.text.names import find_names
from news_agent.text.vocabulary import COMMONPLACE, COUNTRIES, US_STATES
from news_agent.text.words import terms

_UNITS = {
    "money": "USD EUR GBP JPY CNY INR RUB pounds".split(),
    "share": ["%"],
    "length": "seconds minutes hours days weeks months years decades km miles metres feet".split(),
}
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_PLACES = {"countri": COUNTRIES, "nation": COUNTRIES, "state": US_STATES}
_NEAR_CHARS = 30
_POOR_FIT = 0.3


def find_candidates(question: Question, sentence: str) -> dict[str, float]:
    """Each candidate that the question doesn't hold already, with how well its kind fits."""
    match question.wanted:
        case "money" | "share" | "number" | "length":
            return _figures(question, sentence)
        case "time":
            return _times(question, sentence)
        case "name":
            return _new_words(question, sentence, 0.1) | _names(question, sentence)
        case "thing":
            return _new_words(question, sentence, 0.6) | _names(question, sentence)
        case "overview":
            return {}


def _figures(question: Question, sentence: str) -> dict[str, float]:
    return {
        f"{figure.value} {figure.unit}": 1.0 if _fits(question, figure, sentence) else _POOR_FIT
        for figure in find_figures(sentence)
        if figure.unit not in ("year", "ordinal") and _is_new(question, figure.text)
    }


def _fits(question: Question, figure: Figure, sentence: str) -> bool:
    if question.wanted in _UNITS:
        return figure.unit in _UNITS[question.wanted]
    if not question.focus:
        return figure.value != 1
    # "How many ships" is answered by "12 cargo ships".
    return not question.focus.isdisjoint(terms(sentence[figure.start : figure.end + _NEAR_CHARS]))


def _times(question: Question, sentence: str) -> dict[str, float]:
    dates = [sentence[found.start : found.end] for found in find_dates(sentence)]
    return {
        time: 1.0 if any(map(str.isdigit, time)) else _POOR_FIT
        for time in dates + _YEAR.findall(sentence)
        if _is_new(question, time)
    }


def _names(question: Question, sentence: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for name in find_names(sentence, openers=True):
        parts = terms(name.text)
        new = [term for term in parts if term not in question.forms and term not in COMMONPLACE]
        if not new:
            continue
        # A capital proves little in a sentence's first word.
        fit = 0.5 if name.start < 2 and len(parts) == 1 else 1.0
        # By its parts too, so that a surname votes for the full name.
        found |= dict.fromkeys(new, fit / len(new) ** 0.5)
        whole = " ".join(parts)
        # "Which airline" is best answered by "Norland Airlines", "which country" by a country.
        if parts[-1] in question.focus or any(whole in _PLACES.get(x, ()) for x in question.focus):
            found[whole] = 2.0
        elif len(parts) > 1:
            found[whole] = 0.5
    return found


def _new_words(question: Question, sentence: str, fit: float) -> dict[str, float]:
    return {
        term: fit
        for term in terms(sentence)
        if term not in question.forms and term not in COMMONPLACE
    }


def _is_new(question: Question, text: str) -> bool:
    found = terms(text)
    digits = [term for term in found if term[0].isdigit()]
    return not all(term in question.weights for term in digits or found)

"""Find names, as far as capital letters show them."""

import re
from typing import NamedTuple

from news_agent.text.dates import CALENDAR_WORDS
from news_agent.text.words import fold, stop_words

_CAPITALISED = r"(?:(?:[A-Z]\.){2,4}|[A-ZÀ-ÖØ-ÞА-Я][\w&]*+(?:-\w++|['’](?!s\b)\w++){0,3})"
_RUN = re.compile(
    rf"(?<![\w'’-]){_CAPITALISED}(?: (?:(?:of|de|van|von|al|&) )?{_CAPITALISED}){{0,5}}"
)
_POSTS = frozenset("CEO CFO COO CTO PM MP".split())


class Name(NamedTuple):
    text: str
    start: int
    end: int


def find_names(text: str, *, openers: bool = False) -> list[Name]:
    """Find runs of capitalised words. A sentence's first word alone counts only with `openers`."""
    names = []
    for run in _RUN.finditer(text):
        start, name = run.start(), run[0]
        opens = text[max(0, start - 4) : start].rstrip(" \"“‘'¿¡(")[-1:] in ".?!:"
        while name and _is_ordinary(first := name.partition(" ")[0]):
            start, name, opens = start + len(first) + 1, name[len(first) + 1 :], False
        if name and (openers or not opens or " " in name or not name[1:].islower()):
            names.append(Name(name, start, start + len(name)))
    return names


def _is_ordinary(word: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper()
    if is_acronym:
        return word in _POSTS
    return fold(word) in stop_words() or fold(word) in CALENDAR_WORDS

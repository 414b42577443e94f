"""Find the counts of the dead in an English sentence, each with the place that it is for.

A toll is the one figure that outlets word in many ways and that readers expect only to rise.
"""

import re

from news_agent.text.figures import Figure, find_figures
from news_agent.text.names import find_names
from news_agent.text.words import term_set

DEATH_TERMS = term_set("dead death died killed fatalities toll people least")

_AFTER = re.compile(r"(?: [a-zA-Z-]+){0,5}? (?:dead|deaths|died|killed|fatalities|lives)\b")
_BEFORE = re.compile(
    r"(?:\bkill(?:s|ed|ing)|\b(?:toll|number of (?:dead|deaths|people killed))\b[^;]{0,120}"
    r"\b(?:to|at|is|was|now|of|reached|passed|topped)) $"
)
_A_PART = re.compile(r"(?: of them| more)? in [A-Z]")
_CLAUSE_END = re.compile(r"[,;–—]| (?:as|after|while|when|and|with|but) ")
_LEADS_TO_A_PLACE = re.compile(r"\b(?:[Ii]n|across|through(?:out)?|around) (?:[a-z]+ ){0,2}$")


def find_tolls(sentence: str) -> dict[str, Figure]:
    """Map each place to its largest count. A count that names no place has the place ""."""
    tolls: dict[str, Figure] = {}
    for figure in find_figures(sentence):
        before, after = sentence[: figure.start], sentence[figure.end :]
        is_toll = _AFTER.match(after) or _BEFORE.search(before) or (tolls and _A_PART.match(after))
        if is_toll and not figure.unit:
            place = _place_of(figure, sentence)
            tolls[place] = max(figure, tolls.get(place, figure), key=lambda one: one.value)
    return tolls


def _place_of(figure: Figure, sentence: str) -> str:
    """Give the first place in the rest of the figure's clause, or else the last one before it."""
    places = [
        name
        for name in find_names(sentence, openers=True)
        if _LEADS_TO_A_PLACE.search(sentence[: name.start])
        or sentence.startswith(("'s", "’s"), name.end)
    ]
    ending = _CLAUSE_END.search(sentence, figure.end)
    end = ending.start() if ending else len(sentence)
    following = [name.text for name in places if figure.end <= name.start < end]
    preceding = [name.text for name in places if name.end <= figure.start]
    return next(iter([*following, *preceding[-1:]]), "")

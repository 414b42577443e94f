"""What a question is about, and what kind of thing would answer it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from news_agent.evidence.names import find_names
from news_agent.evidence.queries import keywords
from news_agent.evidence.words import fold, terms

Wanted = Literal["money", "share", "number", "time", "name", "thing", "overview"]

_NAMED_KINDS = """country nation state city town island region company firm brand chain retailer
    maker automaker airline bank team club band group party person people man woman leader
    president official politician star actor actress singer artist author athlete player
    celebrity film movie show series book album song school university newspaper platform app
    park planet site service network organization organisation agency"""
_WANTED: list[tuple[Wanted, str]] = [
    ("share", r"(?:what|which) (?:percent\w*|proportion|share|fraction)"),
    ("money", r"how much\b.{0,80}\b(?:money|cost|pa[iy]d?|worth|price|sell|sold|fine)|what price"),
    ("time", r"(?:what|which) (?:year|date|day|month)|^\W*when\b|\bwhen\W*$|\bsince\W*$"),
    ("number", r"how (?:many|much|long|old|far|high|big|large|tall|fast)|what (?:age|number)"),
    ("number", r"\b(?:cuant[oa]s?|combien|wie ?viele?|quant[ieoa]s?|hoeveel|сколько)\b|多少"),
    (
        "name",
        rf"\b(?:which|what) (?:\S+ ){{0,4}}?(?:{'|'.join(_NAMED_KINDS.split())})(?:'?s)?\b"
        r"|(?:^\W*|[.,] )(?:who|where)\b|\bwhom\b|\b(?:who|where)\W*$|\bname of\b|\bcalled\W*$",
    ),
    (
        "thing",
        r"\b(?:which|what(?!'s| is (?:happen|going|new|the (?:latest|news))| happen)|why|how)\b",
    ),
]
# Common in questions and reports alike, whatever the subject.
_GENERIC = frozenset(
    terms(
        """new announce say said report according make made take took get got become became use
        include following recent week year day time first major popular famous well known former
        big high top set plan call name show see find found come came go back help lead led cause
        result reveal type kind item one two people world will soon due amid after"""
    )
)
_GENERIC_WEIGHT = 0.4
_NAME_WEIGHT = 1.3
_MOST_TERMS = 60


@dataclass(frozen=True)
class Question:
    weights: dict[str, float]
    """For each of its terms, how much it says about the subject."""
    pairs: frozenset[tuple[str, str]]
    names: frozenset[str]
    """The terms that belong to names."""
    wanted: Wanted


def parse_question(text: str) -> Question:
    asked = terms(" ".join(keywords(text)))[:_MOST_TERMS]
    names = frozenset(term for name in find_names(text) for term in terms(name.text))
    weights = {term: _weight(term, names) for term in asked}
    folded = fold(text)
    wanted = next((kind for kind, pattern in _WANTED if re.search(pattern, folded)), "overview")
    return Question(weights, frozenset(pairwise(asked)), names.intersection(asked), wanted)


def _weight(term: str, names: frozenset[str]) -> float:
    if term in _GENERIC:
        return _GENERIC_WEIGHT
    return _NAME_WEIGHT if term in names else 1.0

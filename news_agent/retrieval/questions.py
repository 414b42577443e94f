"""What a question is about, and what kind of thing would answer it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Literal

from news_agent.retrieval.queries import keywords, without_courtesies
from news_agent.text.names import find_names
from news_agent.text.sentences import sentences_of
from news_agent.text.vocabulary import ALIKE, COMMONPLACE
from news_agent.text.words import fold, stem, stop_words, terms, words

Wanted = Literal["money", "share", "number", "length", "time", "name", "thing", "overview"]

_NAMED_KINDS = """country nation state city town island region company firm brand chain retailer
    maker automaker airline bank team club band group party person people man woman leader
    president official politician star actor actress singer artist author athlete player
    celebrity film movie show series book album song school university newspaper platform app
    park planet site service network organization organisation agency member
    candidate senator governor coach ceo executive billionaire manufacturer restaurant"""
_MEASURES = "age number total rate temperature score toll speed magnitude price cost"
_WANTED: list[tuple[Wanted, str]] = [
    ("share", r"(?:what|which) (?:percent\w*|proportion|share|fraction)"),
    ("money", r"how much\b.{0,80}\b(?:money|cost|pa[iy]d?|worth|price|sell|sold|fine)"),
    ("money", r"(?:what|which) (?:price|amount)|\bwhat\b.{0,80}\b(?:cost|pay|fetch|worth)\W*$"),
    ("time", r"(?:what|which) (?:year|date|day|month)|how soon|^\W*when\b|\b(?:when|since)\W*$"),
    ("length", r"how long"),
    ("number", rf"\b(?:what|which) (?:\S+ ){{0,4}}?(?:{'|'.join(_MEASURES.split())})\b"),
    ("number", r"how (?:many|much|old|far|high|big|large|tall|fast)"),
    ("number", r"\b(?:cuant[oa]s?|combien|wie ?viele?|quant[ieoa]s?|hoeveel|сколько)\b|多少"),
    (
        "name",
        r"\b(?:which|what) (?!did|do|was|were|has|have|will|happen|is happen)"
        rf"(?:\S+ ){{0,4}}?(?:{'|'.join(_NAMED_KINDS.split())})(?:'?s)?\b",
    ),
    ("name", r"(?:^\W*|[.,] )(?:who|where)\b|\bwhom\b|\bname of\b|\b(?:who|where|called)\W*$"),
    ("thing", r"\b(?:which|why|how)\b"),
    ("overview", r"\b(?:happen\w*|going on|latest|news|updates?|background|tell me about)\b"),
    ("thing", r"\bwhat\b"),
]
_FOCUS = re.compile(r"\b(?:how many|which|what)(?: (?:is|was) the name of)? (.{1,60})")
_COMMONPLACE_WEIGHT = 0.6
_NAME_WEIGHT = 1.3
_SETTING_WEIGHT = 0.7
_LONGEST_TOPIC = 6
_MOST_TERMS = 60
_ASKING_CHARS = 400


@dataclass(frozen=True)
class Question:
    weights: dict[str, float]
    """For each of its terms, how much it says about the subject."""
    forms: dict[str, tuple[str, ...]]
    """For each term that a source may use, the question's terms that it stands for."""
    pairs: frozenset[tuple[str, str]]
    names: frozenset[str]
    """The terms that belong to names."""
    wanted: Wanted
    focus: frozenset[str]
    """What is asked for: "ships" in "how many ships", "port" in "which port"."""

    def found_in(self, text_terms: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*filter(None, map(self.forms.get, text_terms)))


@lru_cache(maxsize=256)
def parse_question(text: str) -> Question:
    asked = terms(" ".join(keywords(text)))[:_MOST_TERMS]
    names = [[term for term in terms(name.text) if term in asked] for name in find_names(text)]
    in_names = frozenset(term for name in names for term in name)
    # "The port closed on Monday. How long for?": the last sentence asks, the rest is setting.
    asking = (sentences_of(without_courtesies(split_follow_up(text)[0])) or [""])[-1]
    in_asking = set(terms(asking))
    weights = {
        term: (_COMMONPLACE_WEIGHT if term in COMMONPLACE else 1.0)
        * (_NAME_WEIGHT if term in in_names else 1.0)
        * (1.0 if term in in_asking else _SETTING_WEIGHT)
        for term in asked
    }
    if split_follow_up(text)[1]:
        weights = _story_evened(weights, in_asking)
    forms: dict[str, tuple[str, ...]] = {
        form: (term,) for term in asked for form in ALIKE.get(term, ())
    }
    forms |= {"".join(term[0] for term in name): tuple(name) for name in names if len(name) > 1}
    forms |= {term: (term,) for term in asked}
    folded = fold(asking[-_ASKING_CHARS:])
    kinds = (kind for kind, pattern in _WANTED if re.search(pattern, folded))
    wanted = next(kinds, "thing" if len(asked) > _LONGEST_TOPIC else "overview")
    focus = _focus(folded)
    # In a long question, "which NATO member…" names the kind of answer, not the subject.
    kind_names = focus if len(asked) > _LONGEST_TOPIC else frozenset()
    return Question(
        weights,
        forms,
        frozenset(pairwise(asked)),
        in_names - COMMONPLACE - kind_names,
        wanted if asked else "overview",
        focus,
    )


def split_follow_up(text: str) -> tuple[str, str]:
    """What is asked, and its story: "Who called it? (strike Drenn)" from `resolve_question`."""
    asked, bracket, story = text.rpartition(" (")
    return (asked, story[:-1]) if bracket and story.endswith(")") else (text, "")


def _story_evened(weights: dict[str, float], asking: set[str]) -> dict[str, float]:
    """However many words a follow-up's story has, they count no more than what is asked."""
    own = sum(weight for term, weight in weights.items() if term in asking)
    story = sum(weights.values()) - own
    if not 0 < own < story:
        return weights
    return {term: w if term in asking else w * own / story for term, w in weights.items()}


def _focus(asking: str) -> frozenset[str]:
    found = _FOCUS.search(asking)
    phrase = takewhile(
        lambda word: word not in stop_words() and not word.endswith("ed"),
        words(found[1] if found else "")[:3],
    )
    return frozenset(map(stem, phrase))

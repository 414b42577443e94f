"""Compare two sentences, as far as their wording makes plain.

Whatever is not plainly a repeat or a revision is news: a paraphrase told twice costs the reader
less than a development that is never told.
"""

import re
from collections import Counter
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from news_agent.no_model.tolls import DEATH_TERMS, find_tolls
from news_agent.text.dates import find_dates
from news_agent.text.figures import Figure, find_figures
from news_agent.text.names import find_names
from news_agent.text.words import term_set, words

Relation = Literal["repeats", "lags", "updates", "contradicts"]

# The share of a sentence's terms that an earlier one must hold for it to be a repeat. A day or a
# figure in common anchors both to one event, so each lets more of the wording differ.
_REPEAT_BY_ANCHORS = (0.7, 0.45, 0.25, 0.0)
_FEWEST_SHARED_TERMS = 4
_DISTINCTIVE_AMOUNT = 100
_MOST_LAG = 20
_SAME_STATEMENT = 0.8
_SAME_EVENT = timedelta(days=21)
_SAME_WEEK = timedelta(days=6)

_NEGATION = re.compile(r"no|not|never|\w+n't")
_ATTRIBUTION = re.compile(
    r", (?:according to ([^,]{1,100})|([^,]{1,100}) (?:said|says|told)(?: [^\s,]+){0,3}$)"
)
_SUBORDINATE = re.compile(r"(?<!said) (?:that|which|who|where|after|since|following) ")
_REVISED = re.compile(r"\b(?:revis|lower|correct)(?:ed|es|ing|s)\b")


class Statement:
    """A sentence, taken apart. Every report shares the `subject`, so its terms count for less."""

    def __init__(self, text: str, published: datetime, subject: frozenset[str]) -> None:
        self.text = text
        self.published = published
        self.subject = subject
        self.words = words(text)

    @cached_property
    def claim(self) -> str:
        """The sentence without who said it, which two accounts of one event need not share."""
        return _ATTRIBUTION.sub("", self.text.rstrip("."))

    @cached_property
    def speaker(self) -> str:
        """Who said it, or nothing."""
        said = _ATTRIBUTION.search(self.text.rstrip("."))
        return (said[1] or said[2]) if said else ""

    @cached_property
    def amounts(self) -> list[Figure]:
        counted = (f for f in find_figures(self.text) if f.unit not in ("year", "ordinal"))
        return [figure for figure in counted if figure.text.lower() != "one"]

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its terms, without its figures and dates."""
        stated = [one.text for one in self.amounts] + [one.text for one in find_dates(self.text)]
        return term_set(self.claim) - term_set(" ".join(stated))

    @cached_property
    def days(self) -> frozenset[object]:
        return frozenset(
            named.weekday if named.day is None else (named.month, named.day)
            for named in find_dates(self.text)
            if named.weekday is not None or named.day
        )

    @cached_property
    def names(self) -> frozenset[str]:
        found = find_names(self.claim)
        return term_set(" ".join(name.text for name in found)) - self.subject - DEATH_TERMS

    @cached_property
    def is_negative(self) -> bool:
        return any(map(_NEGATION.fullmatch, self.words))

    @cached_property
    def looks_back(self) -> bool:
        """Whether it speaks of an earlier year."""
        years = [one.value for one in find_figures(self.text) if one.unit == "year"]
        years += [named.year for named in find_dates(self.text) if named.year]
        return any(year < self.published.year for year in years) or " years ago" in self.text

    @cached_property
    def tolls(self) -> dict[frozenset[str], Figure]:
        """Its counts of the dead, by the terms of their places. The topic's own place has none."""
        found = {} if self.looks_back else find_tolls(self.claim)
        return {term_set(place) - self.subject: figure for place, figure in found.items()}

    @property
    def largest_toll(self) -> float:
        return max((figure.value for figure in self.tolls.values()), default=0)

    @property
    def is_running_toll(self) -> bool:
        is_open = any(figure.bound == "over" for figure in self.tolls.values())
        return is_open or bool(self.tolls and "toll" in self.words)

    def gives(self, amount: Figure) -> bool:
        alike = (one for one in self.amounts if bool(one.unit) == bool(amount.unit))
        return any(amount.agrees_with(one) or one.agrees_with(amount) for one in alike)


def relation(new: Statement, old: Statement) -> Relation | None:
    """Say what `new` does to `old`. It `lags` if it gives a figure that `old` has overtaken."""
    if new.words == old.words:
        return "repeats"
    if new.terms.isdisjoint(old.terms) and not (new.tolls and old.tolls):
        return None
    if are_rivals(new, old):
        return None
    is_recent = abs(new.published - old.published) <= _SAME_EVENT
    if is_recent and (moved := _moves_toll(new, old) or _revises(new, old)):
        return moved
    return "repeats" if _repeats(new, old) else None


def are_rivals(one: Statement, other: Statement) -> bool:
    """Whether two speakers put different figures on one thing, so that neither replaces the other.

    A toll is left out: it rises by the hour, whoever gives it.
    """
    ours, theirs = term_set(one.speaker), term_set(other.speaker)
    if ours <= theirs or theirs <= ours or (one.tolls and other.tolls):
        return False
    # On another day, "officials" may be the same people as "the authorities".
    are_named = all(find_names(f"by {side.speaker}") for side in (one, other))
    is_comparable = are_named or one.published.date() == other.published.date()
    return is_comparable and _is_same_statement(one, other) and _has_other_figures(one, other)


def _is_same_statement(new: Statement, old: Statement) -> bool:
    is_alike = len(new.terms & old.terms) >= max(2, _SAME_STATEMENT * len(new.terms | old.terms))
    return is_alike and new.names == old.names and not _on_other_days(new, old)


def _has_other_figures(new: Statement, old: Statement) -> bool:
    units = [Counter(one.unit for one in side.amounts) for side in (new, old)]
    return units[0] == units[1] and not all(map(old.gives, new.amounts))


def _moves_toll(new: Statement, old: Statement) -> Relation | None:
    if not (new.tolls and old.tolls):
        return None
    places = new.tolls.keys() & old.tolls.keys()
    if "toll" not in new.words and not any(places):
        # Nothing says that this is a running count of the same event, so the wording must.
        own = new.terms - DEATH_TERMS - new.subject
        if _on_other_days(new, old) or (new.names - old.terms and len(own & old.terms) < 2):
            return None
    is_later = new.published >= old.published
    is_revised = _REVISED.search(new.text) is not None
    pairs = [(new.tolls[place].value, old.tolls[place].value) for place in places]
    if any(now > before or (is_revised and now != before) for now, before in pairs):
        return "updates" if new.is_running_toll and is_later else None
    if whole := new.tolls.get(frozenset()):
        pairs.append((whole.value, old.largest_toll))
    # Outlets go on printing an old toll for days. A far smaller one is for another event.
    is_lower = any(now < before <= _MOST_LAG * now for now, before in pairs) and not is_revised
    return "lags" if is_lower and (new.is_running_toll or not is_later) else None


def _revises(new: Statement, old: Statement) -> Relation | None:
    """Find the same statement, with another figure or with a negation."""
    if not _is_same_statement(new, old):
        return None
    if new.is_negative != old.is_negative:
        is_denial = new.is_negative and new.terms == old.terms and new.published >= old.published
        return "contradicts" if is_denial else None
    if not _has_other_figures(new, old):
        return None
    if new.tolls and old.tolls and new.largest_toll < old.largest_toll:
        return "lags" if old.largest_toll <= _MOST_LAG * new.largest_toll else None
    if new.published == old.published:
        return None
    return "updates" if new.published > old.published else "lags"


def _repeats(new: Statement, old: Statement) -> bool:
    if new.is_negative != old.is_negative or _on_other_days(new, old):
        return False
    if not all(map(old.gives, new.amounts)):
        return False
    if new.terms == old.terms:
        return True
    own = new.terms - new.subject or new.terms
    shared = len(own & old.terms)
    # What follows the main clause is often old news: "… the flood that killed 12 on Monday".
    main = Statement(_SUBORDINATE.split(new.text, maxsplit=1)[0], new.published, new.subject)
    anchors = bool(main.days & old.days) + sum(
        1 + (one.value >= _DISTINCTIVE_AMOUNT) for one in main.amounts
    )
    if main.tolls and main.tolls.keys() <= old.tolls.keys():
        anchors += 2
    if not anchors and shared < _FEWEST_SHARED_TERMS:
        return False
    has_other_names = bool(new.names - old.terms and old.names - new.terms)
    anchors -= has_other_names
    return anchors >= 0 and shared >= _REPEAT_BY_ANCHORS[min(anchors, 3)] * len(own)


def _on_other_days(new: Statement, old: Statement) -> bool:
    if abs(new.published - old.published) > _SAME_WEEK:
        # Only a date, and no weekday, means the same in another week.
        return bool(new.days) and not any(isinstance(day, tuple) for day in new.days & old.days)
    return bool(new.days and old.days) and not new.days <= old.days

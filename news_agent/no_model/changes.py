"""What a sentence changes, given what is known: nothing, a figure, a denial, or the news."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel

from news_agent.no_model.disagreements import find_disagreements
from news_agent.no_model.senses import OPPOSITE, negated, sense_of, topic_terms
from news_agent.retrieval.documents import Document
from news_agent.text.dates import find_dates
from news_agent.text.figures import Figure, find_figures
from news_agent.text.names import find_names
from news_agent.text.words import words

Kind = Literal["new", "updated", "contradicted"]

# The share of a sentence's words that a known one must hold for it to be a repeat. A day or a
# figure in common anchors both to one event, so each allows more of the wording to differ.
_REPEAT_BY_ANCHORS = (0.55, 0.34, 0.2, 0.0)
_REPEAT_ON_ANOTHER_DAY = 0.8
_DISTINCTIVE_AMOUNT = 100
_REPEAT_OF_TWO_SENTENCES = 0.75
_SAME_MATTER = 0.5
_SAME_WEEK = timedelta(days=6)
_SAME_EVENT = timedelta(days=21)
_LIKELIEST = 8

_DENIAL = re.compile(
    r"\b(?:den(?:y|ies|ied)|rul(?:es|ed) out|retract\w*|disput(?:es|ed)|contradict\w*|refut\w*"
    r"|contrary to|incorrect\w*|mistaken\w*|wrongly|false|untrue|no evidence)\b",
    re.IGNORECASE,
)
_GIVES_A_CAUSE = re.compile(r"\b(?:caus\w+|blam\w+|due to|result of|act of|suspect\w*)\b")
_DENIES_A_CAUSE = re.compile(
    r"(?:\brul\w+ out|\bno (?:evidence|signs?) of|, not|\brather than) (?:(?:an?|any|by) )*(\w+)"
)
_RUNNING_TOTAL = re.compile(
    r"\b(?:toll|total|so far|now|revis\w+|(?:r[io]se[ns]?|climb\w*|gr[eo]w\w*|f[ae]ll\w*) to)\b",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r", (?:according to [^,]{1,100}|[^,]{1,100} (?:said|says|told)(?: [^\s,]+){0,3})$"
)
_SUBORDINATE = re.compile(r"(?<!said) (?:that|which|who|where|after|since|following) ")
# These part a figure from what it counts: "the toll from the flood, the worst in years, is 19".
_ASIDE = re.compile(r", [^,\d]{1,100},| from(?= \D)")
_JUST_NOW = re.compile(r"\b(?:today|yesterday|tonight|overnight|this (?:morning|week)|weekend)\b")
_STILL_TO_COME = frozenset("will would to may might could should".split())
# Words that begin alike for this long are taken as kin: "Ukraine" and "Ukrainian".
_ROOT = 5
# What turns a story. One word of these can be all that is new in a sentence.
_TURNS = frozenset(
    topic_terms(
        """end suspend resume reopen lift cancel postpone extend resign fled sworn elect appoint
        arrest release charge convict acquit sentence approve reject agree deal settle sign win
        rescue collapse withdraw ban bankrupt"""
    )
)


class Fact(BaseModel, frozen=True):
    """A sentence that a watch has read."""

    text: str
    published: AwareDatetime
    reported: bool = False


class Revision(NamedTuple):
    kind: Kind
    previous: Fact


class Said:
    """A fact, taken apart for comparing. Every report shares the `subject`, so it is left out."""

    def __init__(self, fact: Fact, subject: frozenset[str]) -> None:
        self.text = fact.text
        self.words = words(fact.text)
        self.figures = find_figures(fact.text)
        self.terms = frozenset(topic_terms(fact.text))
        self.fact = fact
        told = _roots(topic_terms(_ATTRIBUTION.sub("", fact.text))) - subject
        self.own = told or _roots(self.terms)
        """Without who said it, which two accounts of one event need not share."""

    @cached_property
    def main_clause(self) -> "Said":
        """What follows it is often old news: "… the flood that killed 12 on Monday"."""
        text = _SUBORDINATE.split(self.text, maxsplit=1)[0]
        return Said(self.fact.model_copy(update={"text": text}), frozenset())

    @cached_property
    def amounts(self) -> list[Figure]:
        counted = (f for f in self.figures if f.unit not in ("year", "ordinal"))
        return [figure for figure in counted if figure.text.lower() != "one"]

    @cached_property
    def days(self) -> frozenset[object]:
        return frozenset(
            named.weekday if named.day is None else (named.month, named.day)
            for named in find_dates(self.text)
            if named.weekday is not None or named.day
        )

    @cached_property
    def names(self) -> frozenset[str]:
        return _roots(term for name in find_names(self.text) for term in topic_terms(name.text))

    @cached_property
    def speaker(self) -> frozenset[str]:
        found = _ATTRIBUTION.search(self.text)
        return self.names & _roots(topic_terms(found[0] if found else ""))

    @cached_property
    def still_to_come(self) -> frozenset[str]:
        """What is only planned or expected: "resign" in "is due to resign"."""
        said = self.words
        return _roots(
            sense_of(word)
            for at, word in enumerate(said)
            if sense_of(word) in _TURNS and not _STILL_TO_COME.isdisjoint(said[max(0, at - 2) : at])
        )

    @cached_property
    def turns(self) -> frozenset[str]:
        return _roots(self.terms & _TURNS) - self.still_to_come

    @cached_property
    def is_negative(self) -> bool:
        return bool(negated(self.text))

    def share_in(self, *others: "Said") -> float:
        held = self.own & frozenset().union(*(other.own for other in others))
        return len(held) / max(len(self.own), 1)


class Knowledge:
    def __init__(self, question: str, facts: Iterable[Fact]) -> None:
        self._question = question
        self._subject = _roots(topic_terms(question))
        self._known = [self.read(fact) for fact in facts]

    def read(self, fact: Fact) -> Said:
        return Said(fact, self._subject)

    def add(self, said: Said) -> None:
        self._known.append(said)

    def holds(self, said: Said) -> bool:
        """Whether it says only what is known, in these words or others."""
        if self.has_new_amount(said):
            return False
        alike = [old for old in self._likeliest(said) if _stance(said, old) is None]
        is_turn = any(all(turn not in old.turns for old in alike) for turn in said.turns)
        for old in alike:
            # On the day itself, two outlets may have two words for one turn.
            is_comparable = not is_turn or bool(said.main_clause.days & old.days)
            if is_comparable and said.share_in(old) >= _least_for_a_repeat(said, old):
                return True
        same_days = [old for old in alike if not _on_other_days(said, old)]
        return not is_turn and any(
            said.share_in(same_days[0], old) >= _REPEAT_OF_TWO_SENTENCES for old in same_days[1:]
        )

    def has_new_amount(self, said: Said) -> bool:
        related = [
            old for old in self._known if said.amounts and not said.terms.isdisjoint(old.terms)
        ]
        return any(not any(_gives(old, amount) for old in related) for amount in said.amounts)

    def has_new_particulars(self, said: Said) -> bool:
        """A figure, a name or a turn of events, which a mere retelling would not have."""
        names = said.names & said.own
        return (
            any(all(name not in old.own for old in self._known) for name in names)
            or any(all(turn not in old.turns for old in self._known) for turn in said.turns)
            or self.has_new_amount(said)
        )

    def has_overtaken(self, said: Said, by: timedelta = timedelta(0)) -> bool:
        """Whether a later report has given another figure for the same thing."""
        later = (old for old in self._known if old.fact.published - said.fact.published > by)
        return any(self._changes_figure(old, said) for old in later)

    def revised_by(self, said: Said) -> Revision | None:
        """The latest reported fact that this one updates or contradicts."""
        reported = [old for old in self._known if old.fact.reported]
        for old in sorted(reported, key=lambda old: old.fact.published)[::-1]:
            if old.fact.published > said.fact.published:
                continue
            if self._changes_figure(said, old):
                return Revision("contradicted" if _disputes(said, old) else "updated", old.fact)
            if kind := _stance(said, old):
                return Revision(kind, old.fact)
        return None

    def _likeliest(self, said: Said) -> list[Said]:
        def likeness(old: Said) -> float:
            return said.share_in(old) + any(_gives(old, amount) for amount in said.amounts)

        related = [old for old in self._known if not said.terms.isdisjoint(old.terms)]
        return sorted(related, key=likeness, reverse=True)[:_LIKELIEST]

    def _changes_figure(self, new: Said, old: Said) -> bool:
        if not (new.amounts and old.amounts) or all(_gives(old, one) for one in new.amounts):
            return False
        starts = [one for one in new.amounts if new.text.endswith("from ", 0, one.start)]
        if any((a.value, a.unit) == (b.value, b.unit) for a in starts for b in old.amounts):
            return True
        is_total = _RUNNING_TOTAL.search(new.text) is not None
        if new.fact.published - old.fact.published > _SAME_EVENT:
            return False
        if not is_total and _on_other_days(new, old):
            return False
        # "The toll rose to 19" need not say again what the watch is about.
        setting = f", {self._question[:100].lower()}" if is_total else ""
        texts = (_ASIDE.sub("", one.text).rstrip(".") + setting for one in (new, old))
        return bool(find_disagreements([Document.of_text(text) for text in texts]))


def _disputes(new: Said, old: Said) -> bool:
    """Whether another figure is a rival's, and not a later count."""
    is_rival = bool(new.speaker and old.speaker) and new.speaker.isdisjoint(old.speaker)
    return bool(_DENIAL.search(new.text) or (is_rival and not _RUNNING_TOTAL.search(new.text)))


def _least_for_a_repeat(new: Said, old: Said) -> float:
    if _on_other_days(new, old):
        return _REPEAT_ON_ANOTHER_DAY
    main = new.main_clause
    anchors = bool(main.days & old.days) + sum(
        1 + (one.value >= _DISTINCTIVE_AMOUNT) for one in main.amounts if _gives(old, one)
    )
    return _REPEAT_BY_ANCHORS[min(anchors, 3 if main.days else 2)]


def _on_other_days(new: Said, old: Said) -> bool:
    if abs(new.fact.published - old.fact.published) > _SAME_WEEK:
        # Only a date, and no weekday, means the same in another week.
        return bool(new.days) and not any(isinstance(day, tuple) for day in new.days & old.days)
    return bool(new.days and old.days) and not new.days <= old.days


def _stance(new: Said, old: Said) -> Kind | None:
    """How `new` turns `old` round, if both are about one matter and it does."""
    shared = len(new.own & old.own)
    denies_its_cause = _GIVES_A_CAUSE.search(old.text) and not old.own.isdisjoint(
        _roots(topic_terms(" ".join(_DENIES_A_CAUSE.findall(new.text))))
    )
    is_same_matter = shared and shared >= _SAME_MATTER * min(len(new.own), len(old.own))
    if not (is_same_matter or denies_its_cause):
        return None
    if abs(new.fact.published - old.fact.published) > _SAME_EVENT:
        return None
    is_denial = denies_its_cause or _DENIAL.search(new.text)
    if is_denial and not (_DENIAL.search(old.text) or old.is_negative):
        return "contradicted"
    if new.is_negative != old.is_negative:
        negative, other = (new, old) if new.is_negative else (old, new)
        if any(other.terms.issuperset(phrase[:2]) for phrase in negated(negative.text)):
            return "contradicted" if new.is_negative else "updated"
    elif any(OPPOSITE.get(term) in old.terms - new.terms for term in new.terms - old.terms):
        return "contradicted" if new.days and new.days == old.days else "updated"
    return None


def _gives(said: Said, amount: Figure) -> bool:
    alike = (one for one in said.amounts if bool(one.unit) == bool(amount.unit))
    return any(amount.agrees_with(one) or one.agrees_with(amount) for one in alike)


def _roots(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(term[:_ROOT] for term in terms)


def names_a_day(sentence: str) -> bool:
    days = (named.day or named.weekday is not None for named in find_dates(sentence))
    return any(days) or _JUST_NOW.search(sentence) is not None


def nearest(sentence: str, facts: Sequence[Fact], most: int) -> list[Fact]:
    """The facts that share most words with the sentence."""
    wanted = _roots(topic_terms(sentence))
    return sorted(facts, key=lambda fact: -len(wanted & _roots(topic_terms(fact.text))))[:most]

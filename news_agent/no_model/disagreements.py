"""Find sources that give different figures for the same thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, lru_cache
from itertools import combinations, product
from typing import NamedTuple

from news_agent.retrieval.documents import Document
from news_agent.text.figures import NUMBER_WORDS, Figure, find_figures
from news_agent.text.names import Name, find_names
from news_agent.text.sentences import sentences_of
from news_agent.text.words import terms

# What becomes of the people counted, however a reporter words it.
_FATES = {
    term: fate
    for fate, wordings in {
        "dead": "killed died dead deaths toll lives fatalities perished",
        "injured": "injured injuries wounded hurt",
        "missing": "missing unaccounted",
        "arrested": "arrested arrests detained",
        "evacuated": "evacuated displaced",
    }.items()
    for term in terms(wordings)
}
_ATTRIBUTION = frozenset(
    terms("said says according reported told estimated put least officials authorities police")
)
_CLAUSE_END = re.compile(r"[,;:()—]| (?:and|but|while|after|from) ")
_WHEN = re.compile(
    r"\b(?:(?:19|20)\d\d|January|February|March|April|May|June|July|August|September|October"
    r"|November|December|(?:last|next) (?:week|month|year))\b"
)
_SAYS = re.compile(r",? (?:\w+ ){0,2}(?:said|says|reported|estimate[sd]|put|told)\b")
# "One" is seldom a count.
_COUNTING_WORDS = frozenset(
    word
    for word in NUMBER_WORDS
    if word not in ("one", "k", "m", "b", "per", "second", "third") and not word.endswith("th")
)
_SAME_EVENT = timedelta(days=7)
_LEAST_OVERLAP = 0.6
_LEAST_OVERLAP_FOR_A_FATE = 0.3
_MOST_SENTENCES = 20
_LONGEST_SENTENCE = 500
_COMPARED_CHARS = 10_000


class Statement(NamedTuple):
    document: Document
    text: str


class Disagreement(NamedTuple):
    first: Statement
    second: Statement


@dataclass(frozen=True)
class _Measure:
    """A figure, and the words beside it that say what it measures."""

    figure: Figure
    fate: str | None
    before: tuple[str, ...]
    after: tuple[str, ...]


class _Count:
    """A sentence that may hold figures. They are parsed only if another source's is like it."""

    def __init__(self, sentence: str) -> None:
        self.sentence = sentence
        self.topic = frozenset(_topic(sentence))
        self.fates = self.topic.intersection(_FATES.values())

    @cached_property
    def _named(self) -> list[Name]:
        return find_names(self.sentence)

    @cached_property
    def context(self) -> frozenset[str]:
        speakers = (terms(name.text) for name in self._named if _is_speaker(name, self.sentence))
        return self.topic.difference(self.fates, ["peopl"], *speakers)

    @cached_property
    def names(self) -> frozenset[str]:
        return self.context.intersection(term for name in self._named for term in terms(name.text))

    @cached_property
    def measures(self) -> list[_Measure]:
        measures = []
        for figure in find_figures(self.sentence):
            if figure.unit in ("year", "ordinal"):
                continue
            before = _topic(_CLAUSE_END.split(self.sentence[: figure.start])[-1])
            after = _topic(_CLAUSE_END.split(self.sentence[figure.end :])[0])[:3]
            fates = [term for term in (*after, *reversed(before)) if term in self.fates]
            fate = fates[0] if fates and not figure.unit else None
            measures.append(_Measure(figure, fate, tuple(before[-3:]), tuple(after)))
        return measures


def find_disagreements(documents: Sequence[Document]) -> list[Disagreement]:
    """Pairs of sentences, those of the earlier documents first. A sentence is in one at most."""
    found = []
    used: set[str] = set()
    counted = [
        (document, _counts(document.text[:_COMPARED_CHARS]))
        for document in documents
        if any(_same_days(document, other) for other in documents if other is not document)
    ]
    for (first, ours), (second, theirs) in combinations(counted, 2):
        if not _same_days(first, second):
            continue
        for one, other in product(ours, theirs):
            if not _may_be_alike(one, other):
                continue
            # A source that gives both figures is telling two things apart.
            if any(
                not (_gives(theirs, our) or _gives(ours, their))
                for our, their in _rival_measures(one, other)
            ) and used.isdisjoint((one.sentence, other.sentence)):
                used |= {one.sentence, other.sentence}
                found.append(
                    Disagreement(Statement(first, one.sentence), Statement(second, other.sentence))
                )
    return found


def _same_days(first: Document, second: Document) -> bool:
    ours, theirs = first.source.published, second.source.published
    return ours is None or theirs is None or abs(ours - theirs) <= _SAME_EVENT


def _gives(counts: Sequence[_Count], wanted: _Measure) -> bool:
    return any(
        one.fate == wanted.fate
        and one.figure.unit == wanted.figure.unit
        and (one.figure.agrees_with(wanted.figure) or wanted.figure.agrees_with(one.figure))
        for count in counts
        for one in count.measures
    )


def _may_be_alike(one: _Count, other: _Count) -> bool:
    """A first sieve, which most pairs fail."""
    shared = len(one.topic & other.topic)
    if shared < 2:
        return False
    return bool(one.fates & other.fates) or 3 * shared >= min(len(one.topic), len(other.topic))


def _rival_measures(one: _Count, other: _Count) -> list[tuple[_Measure, _Measure]]:
    """The pairs of their figures that measure one thing."""
    shared = len(one.context & other.context)
    if not shared:
        return []
    smaller, larger = sorted((len(one.context), len(other.context)))
    is_alike = shared >= max(2, _LEAST_OVERLAP * smaller, _LEAST_OVERLAP / 2 * larger)
    shares_a_fate = one.fates & other.fates and shared >= _LEAST_OVERLAP_FOR_A_FATE * smaller
    if not (is_alike or shares_a_fate) or _are_of_other_events(one, other):
        return []
    return [
        (ours, theirs)
        for ours, theirs in product(one.measures, other.measures)
        if (ours.figure.unit, ours.fate) == (theirs.figure.unit, theirs.fate)
        and (ours.fate or (is_alike and _are_worded_alike(ours, theirs)))
    ]


def _are_of_other_events(one: _Count, other: _Count) -> bool:
    if one.names - other.context and other.names - one.context:
        return True
    ours, theirs = set(_WHEN.findall(one.sentence)), set(_WHEN.findall(other.sentence))
    return bool(ours and theirs and ours != theirs)


def _are_worded_alike(one: _Measure, other: _Measure) -> bool:
    same_before = not set(one.before).isdisjoint(other.before)
    return one.after[:1] == other.after[:1] != () or (bool(one.figure.unit) and same_before)


@lru_cache(maxsize=512)
def _counts(text: str) -> tuple[_Count, ...]:
    """Remembered, since a turn asks before it writes and again after."""
    sentences = sentences_of("\n".join(filter(_may_count, text.splitlines())))
    counting = [one for one in sentences if len(one) <= _LONGEST_SENTENCE and _may_count(one)]
    return tuple(map(_Count, counting[:_MOST_SENTENCES]))


def _may_count(text: str) -> bool:
    if any(map(text.__contains__, "0123456789")):
        return True
    spelled = text.lower().replace(".", " ").replace("-", " ").replace(",", " ").split()
    return not _COUNTING_WORDS.isdisjoint(spelled)


def _is_speaker(name: Name, sentence: str) -> bool:
    cites = sentence.lower().endswith(("according to ", "according to the "), 0, name.start)
    return cites or _SAYS.match(sentence, name.end) is not None


def _topic(text: str) -> list[str]:
    return [
        _FATES.get(term, term)
        for term in terms(text)
        if term not in _ATTRIBUTION and not term[0].isdigit()
    ]

"""Find sources that give different figures for the same thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from news_agent.evidence.documents import Document
from news_agent.evidence.figures import Figure, find_figures
from news_agent.evidence.names import Name, find_names
from news_agent.evidence.sentences import sentences_of
from news_agent.evidence.words import terms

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
# Far cheaper than the parser, which most sentences don't need. "One" is seldom a count.
_MAY_COUNT = re.compile(
    r"\d|\b(?:[Tt](?:wo|hree|en|welve)|[Ff](?:our|ive)|[Ss](?:ix|even)|[Ee](?:ight|leven)|[Nn]ine|dozen)\b|teen\b|[nrfx]ty\b"
)
_SAME_EVENT = timedelta(days=7)
_LEAST_OVERLAP = 0.6
_LEAST_OVERLAP_FOR_A_FATE = 0.3
_MOST_SENTENCES = 40
_LONGEST_SENTENCE = 500


class Statement(NamedTuple):
    document: Document
    text: str


class Disagreement(NamedTuple):
    first: Statement
    second: Statement


@dataclass(frozen=True)
class _Measure:
    """A figure, and the words that say what it measures."""

    figure: Figure
    sentence: str
    fate: str | None
    before: tuple[str, ...]
    after: tuple[str, ...]
    context: frozenset[str]
    names: frozenset[str]
    when: frozenset[str]


def find_disagreements(documents: Sequence[Document]) -> list[Disagreement]:
    """Pairs of sentences, those of the earlier documents first. A sentence is in one at most."""
    found = []
    used: set[str] = set()
    for first, second in combinations(documents, 2):
        if not _same_days(first, second):
            continue
        ours, theirs = _measures(first.text), _measures(second.text)
        for one, other in product(ours, theirs):
            if (
                _measure_one_thing(one, other)
                and used.isdisjoint((one.sentence, other.sentence))
                # A source that gives both figures is telling two things apart.
                and not (_gives(theirs, one) or _gives(ours, other))
            ):
                used |= {one.sentence, other.sentence}
                found.append(
                    Disagreement(Statement(first, one.sentence), Statement(second, other.sentence))
                )
    return found


def _same_days(first: Document, second: Document) -> bool:
    ours, theirs = first.source.published, second.source.published
    return ours is None or theirs is None or abs(ours - theirs) <= _SAME_EVENT


def _gives(measures: Sequence[_Measure], wanted: _Measure) -> bool:
    return any(
        one.fate == wanted.fate
        and one.figure.unit == wanted.figure.unit
        and (one.figure.agrees_with(wanted.figure) or wanted.figure.agrees_with(one.figure))
        for one in measures
    )


def _measure_one_thing(one: _Measure, other: _Measure) -> bool:
    if one.figure.unit != other.figure.unit or one.fate != other.fate:
        return False
    if not one.fate:
        same_after = one.after[:1] == other.after[:1] != ()
        same_before = not set(one.before).isdisjoint(other.before)
        if not (same_after or (one.figure.unit and same_before)):
            return False
    shared = len(one.context & other.context)
    fewest, least = (1, _LEAST_OVERLAP_FOR_A_FATE) if one.fate else (2, _LEAST_OVERLAP)
    smaller, larger = sorted((len(one.context), len(other.context)))
    if shared < max(fewest, least * smaller, 0 if one.fate else least / 2 * larger):
        return False
    other_subjects = one.names - other.context and other.names - one.context
    other_times = one.when and other.when and one.when != other.when
    return not (other_subjects or other_times)


@lru_cache(maxsize=64)
def _measures(text: str) -> tuple[_Measure, ...]:
    measures = []
    for sentence in sentences_of(text)[:_MOST_SENTENCES]:
        if len(sentence) > _LONGEST_SENTENCE or not _MAY_COUNT.search(sentence):
            continue
        figures = [one for one in find_figures(sentence) if one.unit not in ("year", "ordinal")]
        if not figures:
            continue
        named = find_names(sentence)
        speakers = [name for name in named if _is_speaker(name, sentence)]
        context = frozenset(_topic(sentence)).difference(
            _FATES.values(), ["peopl"], *(terms(name.text) for name in speakers)
        )
        names = context.intersection(term for name in named for term in terms(name.text))
        when = frozenset(_WHEN.findall(sentence))
        for figure in figures:
            before = _topic(_CLAUSE_END.split(sentence[: figure.start])[-1])
            after = _topic(_CLAUSE_END.split(sentence[figure.end :])[0])[:3]
            fates = [term for term in (*after, *reversed(before)) if term in _FATES.values()]
            fate = fates[0] if fates and not figure.unit else None
            measures.append(
                _Measure(
                    figure, sentence, fate, tuple(before[-3:]), tuple(after), context, names, when
                )
            )
    return tuple(measures)


def _is_speaker(name: Name, sentence: str) -> bool:
    cites = sentence.lower().endswith(("according to ", "according to the "), 0, name.start)
    return cites or _SAYS.match(sentence, name.end) is not None


def _topic(text: str) -> list[str]:
    return [
        _FATES.get(term, term)
        for term in terms(text)
        if term not in _ATTRIBUTION and not term[0].isdigit()
    ]

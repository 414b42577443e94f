"""Figures must be the source's, and be given there for the same thing."""

import re
from collections.abc import Iterator

from news_agent.checking.rules.alignment import Alignment, Conflict
from news_agent.checking.rules.reading import Passage, Sentence, topic_terms
from news_agent.checking.rules.timing import gives_year
from news_agent.text.figures import Figure

# As often a pronoun or an adverb as a number.
_LOOSE = frozenset({"one", "first", "second"})
_PHRASE_BREAK = re.compile(r"[,;:()—]|\b(?:and|but|while|with|after|including|from)\b")
_PARALLEL = re.compile(r"\b(?:and|but|while|whereas|against|compared)\b|;")
_REACH = 3
_MOST_FIGURES = 30

_Placed = tuple[Sentence, Figure]


def figure_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    everywhere = [passage for reading in alignment.readings for passage in reading.passages]
    for figure in alignment.claim.figures[:_MOST_FIGURES]:
        # Most figures are borne out by the nearest passages, which spares reading the rest.
        if _figure_conflict(figure, alignment, alignment.cover) and (
            conflict := _figure_conflict(figure, alignment, everywhere)
        ):
            yield conflict
    yield from _reversed_change(alignment)


def _figure_conflict(
    figure: Figure, alignment: Alignment, passages: list[Passage]
) -> Conflict | None:
    claim = alignment.claim
    subject = _subject(claim, figure)

    def fit(found: tuple[Passage, Figure]) -> float:
        return _fit(subject, claim, *found)

    agreeing = [
        (passage, other)
        for passage in passages
        for other in passage.figures
        if figure.agrees_with(other)
    ]
    related = [found for found in agreeing if alignment.shared(found[0])]
    own_fit = max(map(fit, related[:_MOST_FIGURES]), default=0.0)
    rivals = [
        (passage, other)
        for passage in alignment.cover
        for other in passage.figures
        if _are_rivals(figure, other)
    ]
    rival = max(rivals, key=fit, default=None)
    rival_fit = fit(rival) if rival else 0.0

    if figure.text.lower() in _LOOSE and (agreeing or rival_fit < 1):
        return None
    if rival and not agreeing and (rival_fit or rival[1].value == figure.value):
        reason = f"The source gives {rival[1].text}, not {figure.text}."
        return Conflict(reason, rival[0], is_replacement=rival[1].unit == figure.unit)
    if not agreeing:
        if figure.unit == "year" and gives_year(int(figure.value), alignment):
            return None
        # A writer may count for itself what a source lists.
        is_counted = figure.text.isalpha() and figure.value < 10
        passage = next(iter(alignment.closest()), None)
        return Conflict(f"The source does not give the figure {figure.text}.", passage, is_counted)
    is_better = (
        rival and rival[1].unit == figure.unit and rival_fit >= max(2 * own_fit, own_fit + 0.3)
    )
    swapped = (
        other
        for other in rivals
        if related and all(_is_swapped((claim, figure), own, other) for own in related)
    )
    if rival := rival if is_better else next(swapped, None):
        reason = f"The source gives {rival[1].text} here, and {figure.text} for something else."
        return Conflict(reason, rival[0])
    if not related:
        reason = f"The source gives {figure.text} for something else."
        return Conflict(reason, agreeing[0][0], is_doubt=True)
    return None


def figure_passages(alignment: Alignment) -> list[Passage]:
    """Where the sources give the figures that the covering passages lack."""
    passages = list(alignment.cover)
    for figure in alignment.claim.figures[:_MOST_FIGURES]:
        giving = (
            passage
            for passage in (*passages, *alignment.ranked)
            if any(map(figure.agrees_with, passage.figures))
        )
        if (found := next(giving, None)) and found not in passages:
            passages.append(found)
    return passages[len(alignment.cover) :]


def _are_rivals(figure: Figure, other: Figure) -> bool:
    """Different figures that could stand in the same place."""
    units = {figure.unit, other.unit}
    return not (
        (len(units) > 1 and units & {"year", "ordinal"})
        or other.text.lower() in _LOOSE
        or figure.agrees_with(other)
        or (other.bound != "exact" and other.agrees_with(figure))
    )


def _subject(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """The terms next to a figure, within its phrase."""
    before, after = _phrase(sentence, figure)
    return frozenset(before[-_REACH:] + after[:_REACH])


def _phrase(sentence: Sentence, figure: Figure) -> tuple[list[str], list[str]]:
    """The terms before a figure, and those after it."""
    # The halves of a score or a range share their subject.
    start = max((f.end for f in sentence.figures if f.end < figure.start - 4), default=0)
    end = min((f.start for f in sentence.figures if f.start > figure.end + 4), default=None)
    before = topic_terms(_PHRASE_BREAK.split(sentence.text[start : figure.start])[-1])
    after = topic_terms(_PHRASE_BREAK.split(sentence.text[figure.end : end])[0])
    return before, after


def _is_swapped(claimed: _Placed, own: _Placed, rival: _Placed) -> bool:
    """`Sales rose 5%` for `Profits rose 5% and sales fell 2%`: it has the rival's owner."""
    (passage, figure), (elsewhere, other) = own, rival
    between = passage.text[min(figure.end, other.end) : max(figure.start, other.start)]
    is_parallel = passage is elsewhere and figure.unit == other.unit and _PARALLEL.search(between)
    if not is_parallel or figure.unit == "year":
        return False
    sides = zip(_phrase(*claimed), _phrase(*own), _phrase(*rival), (0, -1), strict=True)
    # The owner opens its phrase, or ends it as in "200 in Lyon".
    return any(
        theirs[owner] in said and theirs[owner] not in its and its[owner] not in claimed[0].terms
        for said, its, theirs, owner in sides
        if 0 < len(its) <= _REACH and 0 < len(theirs) <= _REACH
    )


def _fit(subject: frozenset[str], claim: Sentence, passage: Passage, figure: Figure) -> float:
    """How far a source's figure is about the same thing, from 0 to 1."""
    other = _subject(passage, figure)
    if not (shared := subject & other):
        return 0.0
    foreign, elsewhere = other - claim.terms, subject & passage.terms - other
    return len(shared) / (len(shared) + 2 * len(foreign) + len(elsewhere) / 2)


def _reversed_change(alignment: Alignment) -> Iterator[Conflict]:
    """`From 19 to 12` for `from 12 to 19`."""

    def origins(sentence: Sentence) -> list[Figure]:
        return [f for f in sentence.figures if sentence.text.endswith("from ", 0, f.start)]

    for origin in origins(alignment.claim):
        for passage in alignment.cover[:1]:
            for other in origins(passage):
                stated = any(figure.agrees_with(other) for figure in alignment.claim.figures)
                if stated and not any(map(origin.agrees_with, origins(passage))):
                    yield Conflict(f"In the source the change starts from {other.text}.", passage)

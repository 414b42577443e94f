"""Figures and dates must be the source's, and be given there for the same thing."""

import re
from collections.abc import Iterator
from datetime import timedelta

from news_agent.evidence.calendar_dates import NamedDate
from news_agent.evidence.figures import Figure
from news_agent.evidence.rules.alignment import Alignment, Conflict
from news_agent.evidence.rules.bylines import is_publication_date
from news_agent.evidence.rules.reading import Passage, Reading, Sentence, topic_terms

# As often a pronoun or an adverb as a number.
_LOOSE = frozenset({"one", "first", "second"})
_PHRASE_BREAK = re.compile(r"[,;:()—]|\b(?:and|but|while|with|after|including|from)\b")
_REACH = 3
_NEARBY_YEARS = {-1: " last ", 0: " ", 1: " next "}
_NEARBY_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}


def figure_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    claim = alignment.claim
    for figure in claim.figures:
        agreeing = _agreeing(figure, alignment)
        rivals = [
            (passage, other)
            for passage in alignment.cover
            for other in passage.figures
            if not figure.agrees_with(other) and (other.unit == "year") == (figure.unit == "year")
        ]
        subject = _subject(claim, figure)
        fit = max((_fit(subject, claim, *found) for found in agreeing), default=0.0)
        rival = max(rivals, key=lambda found: _fit(subject, claim, *found), default=None)
        rival_fit = _fit(subject, claim, *rival) if rival else 0.0
        if figure.text.lower() in _LOOSE:
            if rival and rival_fit == 1 and fit == 0 and rival[1].unit == figure.unit:
                yield Conflict(f"The source gives {rival[1].text}, not {figure.text}.", rival[0])
        elif not agreeing:
            if (
                figure.unit == "year"
                and not rival_fit
                and _gives_year(int(figure.value), alignment)
            ):
                continue
            if rival and (rival_fit or len(rivals) == 1):
                yield Conflict(f"The source gives {rival[1].text}, not {figure.text}.", rival[0])
            else:
                yield Conflict(f"The source does not give the figure {figure.text}.")
        elif rival and rival[1].unit == figure.unit and rival_fit >= fit + 0.5:
            reason = f"The source gives {rival[1].text} here, and {figure.text} for something else."
            yield Conflict(reason, rival[0])
        elif not any(alignment.shared(passage) for passage, _ in agreeing):
            reason = f"The source gives {figure.text} for something else."
            yield Conflict(reason, agreeing[0][0], is_doubt=True)
    yield from _reversed_change(alignment)


def _agreeing(figure: Figure, alignment: Alignment) -> list[tuple[Passage, Figure]]:
    everywhere = (passage for reading in alignment.readings for passage in reading.passages)
    for passages in (alignment.ranked, everywhere):
        found = [(p, other) for p in passages for other in p.figures if figure.agrees_with(other)]
        if found:
            return found
    return []


def _subject(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """The terms next to a figure, within its phrase."""
    start = max((f.end for f in sentence.figures if f.end <= figure.start), default=0)
    end = min((f.start for f in sentence.figures if f.start >= figure.end), default=None)
    before = topic_terms(_PHRASE_BREAK.split(sentence.text[start : figure.start])[-1])
    after = topic_terms(_PHRASE_BREAK.split(sentence.text[figure.end : end])[0])
    return frozenset(before[-_REACH:] + after[:_REACH])


def _fit(subject: frozenset[str], claim: Sentence, passage: Passage, figure: Figure) -> float:
    """How far a source's figure is about the same thing, from 0 to 1."""
    other = _subject(passage, figure)
    if not subject & other:
        return 0.0
    return len(subject & other) / len(
        subject & other | (other - claim.terms) | (subject & passage.terms)
    )


def _gives_year(year: int, alignment: Alignment) -> bool:
    """News says "in May" or "last year", and leaves the year to its dateline."""
    for reading in alignment.readings:
        published = reading.source.published
        phrase = _NEARBY_YEARS.get(year - published.year) if published else None
        if any(p and p in reading.running_words for p in (f" {year} ", phrase)):
            return True
    return False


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


def date_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    readings = {reading.source.id: reading for reading in alignment.readings}
    for named in alignment.claim.dates:
        if named.year and not _gives_year(named.year, alignment):
            yield Conflict(f"The source does not give the year {named.year}.", is_doubt=True)
        if any(_states(named, p, readings[p.source_id]) for p in alignment.cover):
            continue
        rivals = [
            (passage, other)
            for passage in alignment.closest()[:1]
            for other in passage.dates
            if (other.weekday is None) == (named.weekday is None)
            and not any(_same(own, other) for own in alignment.claim.dates)
        ]
        if rivals:
            passage, other = rivals[0]
            yield Conflict(f"The source says {other.text}, not {named.text}.", passage)
        elif not any(
            is_publication_date(named, reading.source)
            or any(_states(named, passage, reading) for passage in reading.passages)
            for reading in alignment.readings
        ):
            yield Conflict(f"The source does not give the date {named.text}.", is_doubt=True)


def _same(named: NamedDate, other: NamedDate) -> bool:
    return (
        (named.weekday, named.month) == (other.weekday, other.month)
        and named.day in (None, other.day)
        and (named.year == other.year or None in (named.year, other.year))
    )


def _states(named: NamedDate, passage: Passage, reading: Reading) -> bool:
    """A dated source's "Tuesday" or "yesterday" is a day of the calendar too."""
    if any(_same(named, other) for other in passage.dates):
        return True
    if (published := reading.source.published) is None:
        return False
    offsets = {_NEARBY_DAYS[word] for word in passage.words if word in _NEARBY_DAYS}
    days = {offset: published.date() + timedelta(days=offset) for offset in range(-7, 7)}
    return any(
        named.fits(day)
        and (
            offset in offsets
            or any(d.fits(day) for d in passage.dates if d.weekday is not None or d.day)
        )
        for offset, day in days.items()
    )

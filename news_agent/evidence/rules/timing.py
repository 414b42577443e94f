"""Dates must be those that the source gives, or implies by its dateline."""

from collections.abc import Iterator
from datetime import timedelta

from news_agent.evidence.calendar_dates import NamedDate
from news_agent.evidence.rules.alignment import Alignment, Conflict
from news_agent.evidence.rules.bylines import is_publication_date
from news_agent.evidence.rules.reading import Passage, Reading

_NEARBY_YEARS = {-1: " last ", 0: " ", 1: " next "}
_NEARBY_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}


def date_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    readings = {reading.source.id: reading for reading in alignment.readings}
    for named in alignment.claim.dates:
        if named.year and not gives_year(named.year, alignment):
            yield Conflict(f"The source does not give the year {named.year}.", is_doubt=True)
        if any(_states(named, p, readings[p.source_id]) for p in alignment.cover):
            continue
        rivals = [
            (passage, other)
            for passage in alignment.closest()[:1]
            for other in passage.dates
            if _are_comparable(named, other, readings[passage.source_id])
            and not any(_same(own, other) for own in alignment.claim.dates)
        ]
        if rivals:
            passage, other = rivals[0]
            # The sentence may mean the day of the report, in words that we don't know as a byline.
            is_doubt = bool(named.day) and is_publication_date(
                named, readings[passage.source_id].source
            )
            yield Conflict(f"The source says {other.text}, not {named.text}.", passage, is_doubt)
        elif not any(
            is_publication_date(named, reading.source)
            or any(_states(named, passage, reading) for passage in reading.passages)
            for reading in alignment.readings
        ):
            yield Conflict(
                f"The source does not give the date {named.text}.", is_doubt=named.day is None
            )


def _are_comparable(named: NamedDate, other: NamedDate, reading: Reading) -> bool:
    if (other.weekday is None) == (named.weekday is None):
        return True
    return bool(reading.source.published and (named.day or other.day))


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


def gives_year(year: int, alignment: Alignment) -> bool:
    """News says "in May" or "last year", and leaves the year to its dateline."""
    for reading in alignment.readings:
        published = reading.source.published
        phrase = _NEARBY_YEARS.get(year - published.year) if published else None
        if any(p and p in reading.running_words for p in (f" {year} ", phrase)):
            return True
    return False

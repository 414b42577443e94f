"""Dates must be those that the source gives, or implies by its dateline."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from news_agent.checking.rules.alignment import Alignment, Conflict
from news_agent.checking.rules.bylines import is_publication_date
from news_agent.checking.rules.reading import Passage, Reading
from news_agent.contract.answers import Source
from news_agent.text.dates import NamedDate

_NEARBY_YEARS = {-1: " last ", 0: " ", 1: " next "}
NEARBY_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
# How old a report of each time can be, with a day's grace for time zones.
_OLDEST_DAYS = {
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 1),
    **dict.fromkeys(("yesterday", "last night"), 2),
    "this week": 7,
    "last week": 15,
    "this month": 31,
}
# "USA Today" is a name.
_JUST_NOW = re.compile(rf"\b(?:{'|'.join(_OLDEST_DAYS)})\b(?! show)")
_QUOTATION = re.compile(r"[\"“][^\"“”]*[\"”]")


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


def stale_conflict(
    statement: str, backing: Sequence[tuple[Passage, Source]], today: date
) -> Conflict | None:
    """A sentence says "today", and its sources are older than that, or undated."""
    found = _JUST_NOW.search(_QUOTATION.sub("", statement[:1].lower() + statement[1:]))
    if not found or not backing:
        return None
    when, oldest = found[0], _OLDEST_DAYS[found[0]]
    days = [today - timedelta(days=age) for age in range(oldest + 1)]
    # An older report may have announced the day.
    if any(d.day and any(map(d.fits, days)) for passage, _ in backing for d in passage.dates):
        return None
    is_copied = any(when in passage.text.lower() for passage, _ in backing)
    dates = [source.published.date() for _, source in backing if source.published]
    if (dates and max(dates) >= days[-1]) or (is_copied and oldest > 2):
        return None
    age = f"from {max(dates)}" if dates else "undated"
    reason = f"The source is {age}, so it does not show that this was {when}."
    return Conflict(reason, is_doubt=is_copied or not dates)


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
    offsets = {NEARBY_DAYS[word] for word in passage.words if word in NEARBY_DAYS}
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

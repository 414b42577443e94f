"""The dated events of a document, for the infographic's timeline."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from news_agent.exports.document import Document, Sentence, sentences_in, wording
from news_agent.exports.parsing import without_markup
from news_agent.text.dates import find_dates

# How far from its report a day that names no year is looked for. The nearest one is meant.
_DAYS_AROUND = sorted(range(-183, 183), key=abs)


@dataclass(frozen=True)
class Event:
    date: str
    """`2024-03-05`, or `2024-03` or `2024` if no more is known."""
    sentence: Sentence


def events_of(document: Document, most: int) -> list[Event]:
    """List events oldest first, or none unless they span two dates.

    They are an answer's own timeline or changes, or else the supported facts that state a date.
    Where there are too many, the first is kept with the latest.
    """
    dated = list(_dated_texts(document))
    events: dict[int, Event] = {}
    for sentence in sentences_in(document.blocks):
        if (claim := sentence.claim) is None or claim.overtaken:
            continue
        if dated:
            day = next((day for text, day in dated if claim.text in text), None)
        else:
            is_fact = claim.verdict == "supported" and claim.kind == "fact"
            day = _stated_day(document, sentence) if is_fact else None
        if day:
            events.setdefault(claim.id, Event(day, sentence))
    once = {wording([event.sentence]): event for event in events.values()}
    in_order = sorted(once.values(), key=lambda event: event.date)
    if len({event.date for event in in_order}) < 2:
        return []
    return [in_order[0], *in_order[1:][1 - most :]]


def _dated_texts(document: Document) -> Iterator[tuple[str, str]]:
    for answer in filter(None, (run.answer for run in document.runs)):
        yield from ((without_markup(one.text), one.date) for one in answer.timeline or ())
        yield from ((without_markup(c.text), c.date) for c in answer.changes or () if c.date)


def _stated_day(document: Document, sentence: Sentence) -> str | None:
    """Give the one day that a sentence names. Its source's date supplies a missing year."""
    named = [one for one in find_dates(wording([sentence])) if one.month and one.day]
    if len(named) != 1 or sentence.claim is None:
        return None
    [day] = named
    if day.year:
        return f"{day.year}-{day.month:02}-{day.day:02}"
    published = (document.sources[number].published for number in sentence.claim.sources)
    around: date = (next(filter(None, published), None) or document.date).date()
    near = (around + timedelta(days=offset) for offset in _DAYS_AROUND)
    return next((one.isoformat() for one in near if day.fits(one)), None)

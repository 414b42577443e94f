"""Find the days that a question asks about, as far as its words show."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta

from news_agent.retrieval.windows import DateRange
from news_agent.text.dates import CALENDAR_WORDS, month_names
from news_agent.text.sentences import sentences_of

_LANGUAGES = ["en", "es", "fr", "de", "it", "pt", "nl"]
_MOST_CHARS = 2000
_FIRST_DAY = date(1900, 1, 1)
_DAY = timedelta(days=1)
# "In July", asked in May, means the coming one.
_LONGEST_AGO = timedelta(days=275)
_UNIT = "hour|day|week|month|year"
_RELATIVE = re.compile(
    # Not the newspaper, nor "today's teenagers".
    r"\b(?:(?P<today>(?<!usa )today(?:'s(?= (?:\w+ )?(?:news|headlines))|(?!'s))|tonight"
    r"|this morning|hoy|aujourd'hui|heute|oggi|hoje|vandaag)"
    r"|(?P<yesterday>(?:since )?yesterday(?:'s)?|last night|ayer|gestern|ieri|ontem|gisteren)"
    r"|(?P<week>this week(?:end)?(?:'s)?|n?esta semana|cette semaine|diese woche|questa settimana)"
    rf"|this (?P<this>month|year)(?:'s)?|(?<!the )last (?P<last>week|month|year)(?:'s)?(?! of)"
    rf"|(?:(?:in|over|during) )?(?:the )?(?:past|last) (?P<span>(?:\w+ )?(?:{_UNIT})s?)(?! of))\b",
    re.IGNORECASE,
)
_COMPARES = re.compile(r"\b(?:compar\w+|versus|vs|than)\b", re.IGNORECASE)
_ASKS_FOR_COVERAGE = re.compile(r"\b(?:news|headlines|stories|happened)\b", re.IGNORECASE)

_Days = tuple[date, date]


def period_of(question: str, today: date) -> DateRange | None:
    """Return the days that a question's last sentence names. Earlier ones are background."""
    sentences = sentences_of(question[-_MOST_CHARS:].replace("’", "'"))
    if not sentences or _COMPARES.search(question):
        return None
    # "The port closed this week. Why?", but not "pub quiz tonight. Who leads the Senate?"
    setting = (one for one in _relative(" ".join(sentences[:-1]), today) if not one[0]["today"])
    found = [*_relative(sentences[-1], today)] or [*_named(sentences[-1], today)] or [*setting]
    found = [(match, days) for match, days in found if days[0] <= today][:3]
    if not found:
        return None
    first, last = min(days[0] for _, days in found), max(days[1] for _, days in found)
    # Last month's news came out last month, but its figures come out in this one.
    is_closed = _ASKS_FOR_COVERAGE.search(question) or (
        found[0][0].re is not _RELATIVE and last - first > _DAY
    )
    return DateRange(
        first=max(first, _FIRST_DAY),
        last=min(last, today) if is_closed else today,
        label=", ".join(match[0] for match, _ in found),
    )


def without_periods(text: str) -> str:
    """Drop "this week" and the like: a window enforces them, and reports word them otherwise."""
    return _RELATIVE.sub("", text.replace("’", "'"))


def _relative(text: str, today: date) -> Iterator[tuple[re.Match[str], _Days]]:
    for match in _RELATIVE.finditer(text):
        if match["today"]:
            yield match, (today, today)
        elif match["yesterday"]:
            yield match, (today - _DAY, today if " " in match[0] else today - _DAY)
        elif match["week"]:
            # Seven days, since on a Monday the calendar's week holds next to nothing.
            yield match, (today - 7 * _DAY, today)
        elif match["this"]:
            yield match, (_start_of(match["this"], today), today)
        elif match["last"]:
            last = _start_of(match["last"], today) - _DAY
            yield match, (_start_of(match["last"], last), last)
        else:
            span = re.sub("(?i)^(?:few|several) ", "3 ", match["span"])
            if days := _read(f"{span if ' ' in span else f'1 {span}'} ago", today):
                yield match, (days[0], today)


def _named(text: str, today: date) -> Iterator[tuple[re.Match[str], _Days]]:
    for match in _named_period().finditer(text):
        if days := _read(match["date"], today):
            until = _read(match["until"], today) if match["until"] else days
            if match["since"] or (until and days[0] <= until[1]):
                yield match, (days[0], until[1] if until and not match["since"] else today)


def _start_of(unit: str, day: date) -> date:
    starts = {"week": day - day.weekday() * _DAY, "month": day.replace(day=1)}
    return starts.get(unit.lower(), date(day.year, 1, 1))


def _read(text: str, today: date) -> _Days | None:
    """Return the first and last day of a written date. With no year, the latest that has begun."""
    from dateparser import DateDataParser  # Slow to load, and few questions name a date.

    settings = {
        "RELATIVE_BASE": datetime.combine(today, time.min),
        "PREFER_DATES_FROM": "past",
        "PREFER_DAY_OF_MONTH": "first",
        "PREFER_MONTH_OF_YEAR": "first",
    }
    found = DateDataParser(languages=_LANGUAGES, settings=settings).get_date_data(text)
    if found.date_obj is None:
        return None
    first: date = found.date_obj.date()
    if "year" not in found.parts and not text.endswith("ago") and today - first > _LONGEST_AGO:
        return None
    # A day's events are still reported the morning after.
    length = {"year": relativedelta(years=1), "month": relativedelta(months=1)}
    return first, first + length.get(found.period, relativedelta(days=2)) - _DAY


@cache
def _named_period() -> re.Pattern[str]:
    names = "|".join(sorted(CALENDAR_WORDS.union(*map(month_names, _LANGUAGES))))
    year, day = r"(?:19|20)\d\d", r"\d\d?(?:st|nd|rd|th)?"
    written = (
        rf"(?:{year}(?:-\d\d-\d\d)?(?![-.,]?\d)"
        rf"|(?:{day}\.? (?:of |de )?)?(?:{names})\b(?: {day}\b)?(?:,? (?:de )?{year})?)"
    )
    return re.compile(
        r"\b(?:(?P<since>since|desde|depuis|seit|sinds)|between|from|during|in|on(?! \w+day)|en|im)"
        rf" (?:the )?(?P<date>{written})(?: (?:and|to|until) (?P<until>{written}))?",
        re.IGNORECASE,
    )

"""Find the dates that a text names, each with only the parts that it states."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

from dateutil.parser import parserinfo

_NAMES = parserinfo()
_MONTHS = [names[-1].lower() for names in _NAMES.MONTHS]
_WEEKDAYS = [names[-1].lower() for names in _NAMES.WEEKDAYS]
MONTH_ABBREVIATIONS = [name.lower() for names in _NAMES.MONTHS for name in names[:-1]]
MONTH_ABBREVIATIONS.remove("may")
CALENDAR_WORDS = frozenset([*_MONTHS, *_WEEKDAYS, *MONTH_ABBREVIATIONS])

_MONTH = rf"(?:{'|'.join(_MONTHS)}|(?:{'|'.join(MONTH_ABBREVIATIONS)})\b\.?)"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:1[5-9]|20)\d\d"
_DATE = re.compile(
    rf"\b(?:(?P<iso>{_YEAR}-(?:0[1-9]|1[0-2])-[0-3]\d)"
    rf"|(?P<weekday>{'|'.join(_WEEKDAYS)})s?"
    rf"|(?:(?<![\d.,$£€])(?P<before>{_DAY})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})"
    rf"(?(before)|(?: (?P<after>{_DAY})(?:st|nd|rd|th)?(?![.,]?\d)\b)?)"
    rf"(?: ?,? (?:of )?(?P<year>{_YEAR}))?)(?!\w)",
    re.IGNORECASE | re.ASCII,
)
_ALSO_WORDS = frozenset({"may", "march", "august"})
_BEFORE_A_MONTH = re.compile(r"\b(?:in|since|until|by|of|from|last|next|early|late|mid)[ -]$", re.I)


@dataclass(frozen=True, slots=True)
class NamedDate:
    start: int
    end: int
    text: str
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    def fits(self, day: date) -> bool:
        stated = (self.year, self.month, self.day, self.weekday)
        actual = (day.year, day.month, day.day, day.weekday())
        return all(part in (None, other) for part, other in zip(stated, actual, strict=True))


def find_dates(text: str) -> list[NamedDate]:
    """Find English and ISO dates, months and weekdays. A year on its own is a figure."""
    return [named for found in _DATE.finditer(text) if (named := _read(found))]


@cache
def month_names(language: str) -> frozenset[str]:
    """Return the names of the months in a language, in lower case."""
    from babel.dates import get_month_names

    return frozenset(map(str.lower, get_month_names(locale=language).values()))


def _read(found: re.Match[str]) -> NamedDate | None:
    place = (found.start(), found.end(), found[0].rstrip("."))
    if found["iso"]:
        return NamedDate(*place, *map(int, found["iso"].split("-")))
    if found["weekday"]:
        return NamedDate(*place, weekday=_NAMES.weekday(found["weekday"]))
    name, day, year = found["month"].casefold(), found["before"] or found["after"], found["year"]
    if not (day or year):
        if name not in _MONTHS:
            return None
        before = found.string[max(found.start() - 8, 0) : found.start()]
        if name in _ALSO_WORDS and not _BEFORE_A_MONTH.search(before):
            return None
    elif found["month"] == "may" and found["before"] and not year:
        return None
    month = _NAMES.month(name[:3])
    return NamedDate(*place, int(year) if year else None, month, int(day) if day else None)

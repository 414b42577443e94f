"""The dates that a text names, each with only the parts that it states."""

import re
from dataclasses import dataclass
from datetime import date

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_MONTH = rf"(?:{_MONTHS.replace(' ', '|')}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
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
DATE_WORDS = frozenset([*_MONTHS.split(), *_WEEKDAYS, *_MONTH_NUMBERS, "sept"]) - _ALSO_WORDS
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
    """English and ISO dates, months and weekdays. A year on its own is a figure."""
    return [named for found in _DATE.finditer(text) if (named := _read(found))]


def _read(found: re.Match[str]) -> NamedDate | None:
    place = (found.start(), found.end(), found[0].rstrip("."))
    if found["iso"]:
        return NamedDate(*place, *map(int, found["iso"].split("-")))
    if found["weekday"]:
        return NamedDate(*place, weekday=_WEEKDAYS.index(found["weekday"].casefold()))
    name, day, year = found["month"].casefold(), found["before"] or found["after"], found["year"]
    if not (day or year):
        if name not in _MONTHS.split():
            return None
        before = found.string[max(found.start() - 8, 0) : found.start()]
        if name in _ALSO_WORDS and not _BEFORE_A_MONTH.search(before):
            return None
    elif found["month"] == "may" and found["before"] and not year:
        return None
    month = _MONTH_NUMBERS[name[:3]]
    return NamedDate(*place, int(year) if year else None, month, int(day) if day else None)

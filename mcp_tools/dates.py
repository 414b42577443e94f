"""Dates as providers, publishers and people write them."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Literal

from dateparser import DateDataParser

DateOrder = Literal["dmy", "mdy"]

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d/-])")
# With all of dateparser's 200 languages, a text that is no date takes seconds to refuse.
_LANGUAGES = """en fr de es it pt nl sv da nb fi pl cs sk hu ro hr bg el tr ru uk ar he hi id vi th
    zh ja ko""".split()
_SETTINGS = {
    "PARSERS": ["timestamp", "absolute-time"],
    "STRICT_PARSING": True,
    "TIMEZONE": "UTC",
    "RETURN_AS_TIMEZONE_AWARE": True,
}


class AmbiguousDate(ValueError):
    """A date that reads both as day first and as month first."""


def parse_date(text: str, order: DateOrder | None = None, language: str | None = None) -> datetime:
    """Read a whole date, in UTC where it names no zone. Raise `ValueError` for anything else."""
    if not 0 < len(text := text.strip()) <= 80:
        raise ValueError("not a date")
    if standard := _standard_date(text):
        return standard
    if found := _YEAR_LAST.search(text):
        # Nobody writes the month first with dots.
        order = order_shown_by(text) or order or ("dmy" if found[2] == "." else None)
        if order is None and int(found[1]) != int(found[3]):
            raise AmbiguousDate(text)
    # dateparser takes IST for Israel's time, but in the news it is nearly always India's.
    text = text.replace(" IST", " +0530")
    try:
        moment: datetime | None = (
            _parser(order if found else None, language if language in _LANGUAGES else None)
            .get_date_data(text)
            .date_obj
        )
    except OverflowError as error:
        raise ValueError("out of range") from error
    if moment is None:
        raise ValueError("not a date")
    return moment.astimezone(UTC)


def _standard_date(text: str) -> datetime | None:
    """Read ISO 8601 or HTTP's form. A search has dozens, and dateparser is slow to read them."""
    if text.isdigit() and len(text) != len("20260304"):
        return None  # A count of seconds, which could pass for ISO's compact form.
    try:
        if text.endswith(" GMT"):
            return datetime.strptime(text, "%a, %d %b %Y %H:%M:%S GMT").replace(tzinfo=UTC)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


@cache
def _parser(order: DateOrder | None, language: str | None) -> DateDataParser:
    ordered = {"DATE_ORDER": order.upper()} if order else {}
    return DateDataParser(
        list(dict.fromkeys(["en", language])) if language else _LANGUAGES,
        settings=_SETTINGS | ordered,
    )


def known_date(value: object, language: str | None = None) -> datetime | None:
    """Read a date from the web. One that is malformed, ambiguous or in the future is unknown."""
    try:
        moment = (
            value
            if isinstance(value, datetime) and value.tzinfo
            else parse_date(str(value or ""), None, language)
        )
    except ValueError:
        return None
    # Placeholders such as 0001-01-01 and 1970-01-01 stand for "no date".
    placeholder = moment.year < 1700 or moment.timestamp() == 0
    return (
        None if placeholder or moment.astimezone(UTC).date() > datetime.now(UTC).date() else moment
    )


def order_shown_by(text: str) -> DateOrder | None:
    """Return the order that a date such as 25/12/2026 proves for the others in its file."""
    if found := _YEAR_LAST.search(text):
        if int(found[1]) > 12:
            return "dmy"
        if int(found[3]) > 12:
            return "mdy"
    return None

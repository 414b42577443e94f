"""Dates as providers, publishers and spreadsheets spell them."""

import re
import warnings
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Literal

import dateutil.parser

DateOrder = Literal["dmy", "mdy"]

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d/-])")
_RFC_822 = re.compile(r"\w{3}, \d\d? [A-Z][a-z]{2} \d{4} [\d:]{8} (GMT|[+-]\d{4})")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZONE_HOURS = {
    "UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8,
    "PDT": -7, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "IST": 5.5,
    "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
_ZONES = {name: int(hours * 3600) for name, hours in _ZONE_HOURS.items()}

_MONTHS = {
    "Jan": "januar jänner janvier janv enero ene gennaio janeiro januari января",
    "Feb": "februar février févr febrero febbraio fevereiro februari февраля",
    "Mar": "märz mär mrz mars marzo março maart марта",
    "Apr": "avril avr abril abr aprile апреля",
    "May": "mai mayo maggio maio mei мая",
    "Jun": "juni juin junio giugno junho июня",
    "Jul": "juli juillet juil julio luglio julho июля",
    "Aug": "août agosto augustus августа",
    "Sep": "septembre septiembre settembre setembro сентября",
    "Oct": "oktober okt octobre octubre ottobre outubro октября",
    "Nov": "novembre noviembre novembro ноября",
    "Dec": "dezember dez décembre déc diciembre dic dicembre dezembro декабря",
    "": "de um uhr à às",
}
_IN_ENGLISH = {word: month for month, words in _MONTHS.items() for word in words.split()}


class AmbiguousDate(ValueError):
    """Reads as day first and as month first."""


def parse_date(text: str, order: DateOrder | None = None) -> datetime:
    """In UTC, which is assumed where no zone is given. Raises ValueError."""
    try:
        moment = _parse(text.strip(), order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (OverflowError, OSError) as error:
        raise ValueError("out of range") from error


def known_date(value: object) -> datetime | None:
    """For dates from the web: whatever is malformed, ambiguous or in the future is unknown."""
    try:
        moment = parse_date(str(value or ""))
    except ValueError:
        return None
    # Placeholders such as 0001-01-01 and 1970-01-01 stand for "no date".
    placeholder = moment.year < 1700 or moment.timestamp() == 0
    return None if placeholder or moment.date() > datetime.now(UTC).date() else moment


def order_shown_by(text: str) -> DateOrder | None:
    """What a date such as 25/12/2026 proves about the others in its file."""
    if found := _YEAR_LAST.search(text):
        if int(found[1]) > 12:
            return "dmy"
        if int(found[3]) > 12:
            return "mdy"
    return None


def _parse(text: str, order: DateOrder | None) -> datetime:
    if not 0 < len(text) <= 80:
        raise ValueError("not a date")
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if _RFC_822.fullmatch(text):  # What most providers send; dateutil is far slower.
        return parsedate_to_datetime(text)
    text = _EAST_ASIAN.sub(r"\1-\2-\3", text)
    text = re.sub(r"[^\W\d]+", lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), text)
    if found := _YEAR_LAST.search(text):
        # Nobody writes the month first with dots.
        order = order_shown_by(text) or order or ("dmy" if found[2] == "." else None)
        if order is None and int(found[1]) != int(found[3]):
            raise AmbiguousDate(text)
    # dateutil follows POSIX, where GMT+2 is west of Greenwich; people mean east.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", text)
    with warnings.catch_warnings(action="ignore"):
        # A part that is missing would be filled in silently: two defaults expose it.
        first, second = (
            dateutil.parser.parse(
                text, default=default, dayfirst=bool(found) and order == "dmy", tzinfos=_ZONES
            )
            for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
        )
    if first != second:
        raise ValueError("not a whole date")
    return first

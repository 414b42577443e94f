"""Find the periods that a question names, in the main European languages."""

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from news_agent.text.words import fold

Kind = Literal["running", "previous", "named"]
"""Up to today ("since March"), just ended ("last month"), or by the calendar ("in 2021")."""


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    kind: Kind
    span: tuple[int, int]


_Days = tuple[date, date, Kind]
_MONTH_NAMES = (
    "january jan enero janvier januar gennaio janeiro januari",
    "february feb febrero fevrier februar febbraio fevereiro februari",
    "march mar marzo mars marz marco maart",
    "april apr abril avril aprile",
    "may mayo mai maggio maio mei",
    "june jun junio juin juni giugno junho",
    "july jul julio juillet juli luglio julho",
    "august aug agosto aout augustus",
    "september sept sep septiembre septembre settembre setembro",
    "october oct octubre octobre oktober ottobre outubro",
    "november nov noviembre novembre novembro",
    "december dec diciembre decembre dezember dicembre dezembro",
)
_WEEKDAY_NAMES = (
    "monday lunes lundi montag lunedi maandag",
    "tuesday martes mardi dienstag martedi dinsdag",
    "wednesday miercoles mercredi mittwoch mercoledi woensdag",
    "thursday jueves jeudi donnerstag giovedi donderdag",
    "friday viernes vendredi freitag venerdi vrijdag",
    "saturday sabado samedi samstag sabato zaterdag",
    "sunday domingo dimanche sonntag domenica zondag",
)
_COUNT_NAMES = (
    "one a",
    "two dos deux zwei due dois duas twee couple",
    "three tres trois drei tre drie few several",
    "four cuatro quatre vier quattro quatro",
    "five cinco cinq funf cinque vijf",
    "six seis sechs sei zes",
    "seven siete sept sieben sette sete zeven",
    "eight ocho huit acht otto oito",
    "nine nueve neuf neun nove negen",
    "ten diez dix zehn dieci dez tien",
    "eleven",
    "twelve doce douze zwolf dodici doze twaalf",
)
_UNIT_NAMES = {
    1: "hours hour horas heures stunden ore uur",
    24: "days day dias jours tagen tage giorni dagen",
    24 * 7: "weeks week semanas semaines wochen settimane weken",
    24 * 14: "fortnight",
    24 * 31: "months month meses mois monaten monate mesi maanden",
    24 * 366: "years year anos ans annees jahren jahre anni jaar",
}
_MONTHS, _WEEKDAYS, _COUNTS = (
    {name: number for number, names in enumerate(table, 1) for name in names.split()}
    for table in (_MONTH_NAMES, _WEEKDAY_NAMES, _COUNT_NAMES)
)
_HOURS = {name: hours for hours, names in _UNIT_NAMES.items() for name in names.split()}

_MONTH, _WEEKDAY, _UNIT = ("|".join(names) for names in (_MONTHS, _WEEKDAYS, _HOURS))
_COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)})"
_LAST = "past|last|ultim[oaie]s?|dernier(?:e?s)?|letzten|vergangenen|afgelopen|laatste"
_SINCE = "since|desde|depuis|seit|dal?|sinds"
_YEAR = r"(?:19|20)\d\d"
_DATE = (
    rf"(?:(?:the|el|le|dem|il) )?(?:(?P<iso>{_YEAR}-\d\d-\d\d)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)? (?:of |de )?)?(?P<month>{_MONTH})\b"
    rf"(?:\.? (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?:of |de )?(?P<year>{_YEAR}))?"
    rf"|(?P<only_year>{_YEAR})(?![-.,]?\d))"
)
_ONE_DATE = re.compile(_DATE)
_ANY_DATE = re.sub(r"\?P<\w+>", "?:", _DATE)
_FIRST_DAY = date(1800, 1, 1)


def find_periods(text: str, today: date) -> list[Period]:
    """The periods named in `text`, in order. One that lies in the future is left out."""
    periods = []
    for match, read in _matches(text):
        days = read(match, today)
        if days and days[0] <= today:
            periods.append(Period(days[0], min(days[1], today), days[2], match.span()))
    return periods


def without_periods(text: str) -> str:
    """Drop "this week" and the like: a window enforces them, and reports word them otherwise."""
    for match, read in reversed(list(_matches(text))):
        if read not in (_named, _between):
            text = text[: match.start()].rstrip(" ") + text[match.end() :]
    return text.strip()


_Reader = Callable[[re.Match[str], date], _Days | None]


def _matches(text: str) -> Iterator[tuple[re.Match[str], _Reader]]:
    # Letter by letter, so that positions in the folded text are positions in `text`.
    folded = text.lower() if text.isascii() else "".join(fold(c)[:1] or " " for c in text)
    found = [(match, read) for pattern, read in _RULES for match in pattern.finditer(folded)]
    reached = 0
    for match, read in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() >= reached:
            reached = match.end()
            yield match, read


def _back(today: date, days: int) -> date:
    return today - timedelta(days=min(days, (today - _FIRST_DAY).days))


def _past(match: re.Match[str], today: date) -> _Days:
    name = match["count"] or "1"
    hours = (_COUNTS.get(name) or int(name)) * _HOURS[match["unit"]]
    return _back(today, -(-hours // 24)), today, "running"


def _since(match: re.Match[str], today: date) -> _Days | None:
    days = _calendar_days(match["date"], today)
    return (days[0], today, "running") if days else None


def _since_weekday(match: re.Match[str], today: date) -> _Days:
    days = (today.isoweekday() - _WEEKDAYS[match["weekday"]]) % 7 or 7
    return _back(today, days), today, "running"


def _named(match: re.Match[str], today: date) -> _Days | None:
    days = _calendar_days(match["date"], today)
    if days is None:
        return None
    # A day's events are still reported the morning after.
    return days[0], days[1] + timedelta(days=days[0] == days[1]), "named"


def _between(match: re.Match[str], today: date) -> _Days | None:
    last = _calendar_days(match["until"], today)
    first = last and _calendar_days(match["date"], last[1])
    return (first[0], last[1], "named") if first and last and first[0] <= last[1] else None


def _calendar_days(text: str, today: date) -> tuple[date, date] | None:
    """The first and last day of a written date. With no year, the latest that has begun."""
    match = _ONE_DATE.fullmatch(text)
    assert match is not None
    try:
        if match["iso"]:
            return date.fromisoformat(match["iso"]), date.fromisoformat(match["iso"])
        if match["only_year"]:
            return date(int(match["only_year"]), 1, 1), date(int(match["only_year"]), 12, 31)
        month, day = _MONTHS[match["month"]], int(match["day"] or match["day_after"] or 0)
        year = int(match["year"] or today.year - ((month, day) > (today.month, today.day)))
        first = date(year, month, day or 1)
    except ValueError:
        return None
    if not match["year"] and (today - first).days > 275:
        return None  # "In July", asked in May, means the coming one.
    return first, first.replace(day=day or calendar.monthrange(year, month)[1])


def _last_week(_: re.Match[str], today: date) -> _Days:
    monday = _back(today, today.weekday() + 7)
    return monday, monday + timedelta(days=6), "previous"


def _last_month(_: re.Match[str], today: date) -> _Days:
    last = _back(today, today.day)
    return last.replace(day=1), last, "previous"


def _rule(pattern: str, read: _Reader) -> tuple[re.Pattern[str], _Reader]:
    return re.compile(rf"\b(?:{pattern})\b"), read


_RULES = [
    _rule(
        # Not the newspaper, nor "today's teenagers".
        r"(?<!usa )(?<!india )(?<!russia )today(?:'s(?= (?:top |main |big\w* )?(?:news|headlines"
        r"|stories|events))|(?!'s))|tonight|this (?:morning|afternoon|evening)|hoy|aujourd'hui"
        r"|ce matin|heute|oggi|hoje|vandaag|idag|dzisiaj|сегодня",
        lambda _, today: (today, today, "running"),
    ),
    _rule(
        r"(?:since )?(?:yesterday(?:'s)?|last night)|overnight|ayer|anoche|gestern|ieri|ontem"
        r"|hier(?= ?[?.!]|$| soir| matin)|gisteren|wczoraj|вчера",
        lambda match, today: (
            (_back(today, 1), today, "running")
            if "since" in match[0] or "night" in match[0]
            else (_back(today, 1), _back(today, 1), "previous")
        ),
    ),
    # Seven days, since on a Monday the calendar's week holds next to nothing.
    _rule(
        r"(?:earlier )?this (?:past )?week(?:end)?(?:'s)?|(?:over the|last) weekend|n?esta semana"
        r"|cette semaine|(?:in )?dieser? woche|questa settimana|deze week|на этои неделе",
        lambda _, today: (_back(today, 7), today, "running"),
    ),
    _rule(
        r"(?:earlier )?this month(?:'s)?|n?este mes|ce mois(?:-ci)?|diese[nm] monat|questo mese"
        r"|deze maand",
        lambda _, today: (today.replace(day=1), today, "running"),
    ),
    _rule(
        r"(?:earlier |so far )?this year|n?este ano|cette annee|diese[sm] jahr|quest'anno|dit jaar",
        lambda _, today: (date(today.year, 1, 1), today, "running"),
    ),
    _rule(
        r"last week(?:'s)?(?! of)|(?:la |na )?semana pass?ada|la semaine (?:derniere|passee)"
        r"|(?:letzte|vergangene)n? woche|(?:la )?(?:settimana scorsa|scorsa settimana)|vorige week",
        _last_week,
    ),
    _rule(
        r"last month(?:'s)?(?! of)|(?:el |no )?mes pass?ado|le mois dernier|mese scorso"
        r"|(?:letzten|vergangenen) monat|scorso mese|vorige maand",
        _last_month,
    ),
    _rule(
        r"last year(?:'s)?(?! of)|(?:el |no )?ano pass?ado|l'an(?:nee)? derniere?|l'anno scorso"
        r"|(?:letzte|vergangene)[sn] jahr|scorso anno|vorig jaar",
        lambda _, today: (date(today.year - 1, 1, 1), date(today.year - 1, 12, 31), "previous"),
    ),
    # "The last week" runs up to today; a bare "last week" is the calendar's, above.
    _rule(
        rf"(?:(?:in|over|during|from|for|within) )?(?:the (?:past|last)|(?:{_LAST})(?<!last)"
        rf"|last(?= \w+ (?:{_UNIT}))) (?:{_COUNT} (?:of )?)?(?P<unit>{_UNIT})(?! of)",
        _past,
    ),
    _rule(rf"{_COUNT} (?:{_LAST}) (?P<unit>{_UNIT})", _past),
    _rule(rf"(?:{_SINCE}) (?:last |el )?(?P<weekday>{_WEEKDAY})", _since_weekday),
    _rule(rf"(?:{_SINCE}) (?:last )?(?P<date>{_ANY_DATE})", _since),
    _rule(
        rf"(?:between|from|entre|zwischen) (?P<date>{_ANY_DATE}) (?:and|to|until|y|et|und)"
        rf" (?P<until>{_ANY_DATE})",
        _between,
    ),
    _rule(rf"(?:in|on|during|en|im|am|nel|em) (?P<date>{_ANY_DATE})", _named),
]

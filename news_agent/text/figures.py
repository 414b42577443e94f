"""Figures by their value: `$1.2bn` is `1.2 billion dollars`, and `twelve` is `12`."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from news_agent.text.dates import find_dates

Bound = Literal["exact", "about", "over", "under", "nearly"]


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in table.items() for word in words.split(",")}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_RANKS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_ORDINALS = {word: rank for rank, word in enumerate(_RANKS, 1)}
_CARDINALS = {word: value for value, word in enumerate(_SMALL)} | {
    word: 10 * tens for tens, word in enumerate(_TENS, 2)
}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "lakh": 10**5,
    "crore": 10**7,
    "万": 10**4,
    "亿": 10**8,
    **dict.fromkeys(("thousand", "k"), 10**3),
    **dict.fromkeys(("million", "mn", "m", "millones", "millions", "millionen"), 10**6),
    **dict.fromkeys(("billion", "bn", "b", "mil millones", "milliards", "milliarden"), 10**9),
    **dict.fromkeys(("trillion", "tn", "trn"), 10**12),
}
_SHARES = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_SIGNS = _spellings(
    {"USD": "$,us$,usd", "EUR": "€,eur", "GBP": "£,gbp", "JPY": "¥", "INR": "₹,rs,rs."}
)
_UNITS = _spellings(
    {
        "%": "%,percent,per cent,pct,por ciento,pour cent,prozent",
        "points": "percentage point,point,pp",
        "basis points": "basis point,bp",
        "USD": "dollar,us dollar,u.s. dollar,usd",
        "EUR": "euro,eur,€",
        "GBP": "pounds sterling,gbp",
        "pounds": "pound",
        "JPY": "yen",
        "CNY": "yuan",
        "INR": "rupee",
        "RUB": "rouble,ruble",
        "km": "km,kilometre,kilometer",
        "miles": "mile",
        "metres": "metre,meter",
        "feet": "feet,foot,ft",
        "cm": "cm,centimetre,centimeter",
        "inches": "inch,inches",
        "km/h": "km/h,kph,kilometres per hour,kilometers per hour",
        "mph": "mph,miles per hour,miles an hour",
        "kg": "kg,kilo,kilogram",
        "lb": "lb",
        "tonnes": "ton,tonne,metric ton",
        "hectares": "hectare",
        "acres": "acre",
        "litres": "litre,liter",
        "gallons": "gallon",
        "°C": "°c,° c,degrees celsius,celsius",
        "°F": "°f,° f,degrees fahrenheit,fahrenheit",
        **{f"{unit}s": unit for unit in "second minute hour day week month year decade".split()},
    }
)
# Each unit's size in the first of its kind.
_CONVERSIONS = (
    {"metres": 1, "km": 1000, "miles": 1609.34, "feet": 0.3048, "cm": 0.01, "inches": 0.0254},
    {"kg": 1, "tonnes": 1000, "lb": 0.4536, "pounds": 0.4536},
    {"GBP": 1, "pounds": 1},
    {"km/h": 1, "mph": 1.609},
    {"hectares": 1, "acres": 0.4047},
    {"points": 1, "basis points": 0.01},
    {"minutes": 1, "hours": 60, "days": 1440, "weeks": 10080},
    {"months": 1, "years": 12, "decades": 120},
)
_BOUNDS: dict[Bound, str] = {
    "about": "about,around,roughly,approximately,some,estimated,close to",
    "over": "more than,over,at least,above,upwards of,exceeding,no fewer than,no less than",
    "under": "less than,fewer than,under,up to,below,at most,as many as,no more than",
    "nearly": "nearly,almost",
}
_BOUND_OF = {word: bound for bound, words in _BOUNDS.items() for word in words.split(",")}

_BELOW_100 = (
    rf"(?:(?:{_any_of(_TENS)})(?:[- ](?:{_any_of(_SMALL[1:10] + _RANKS[:9])}))?|{_any_of(_SMALL)})"
)
_FIGURE = re.compile(
    rf"(?<![a-z0-9])(?:(?P<bound>{_any_of(_BOUND_OF)}) )?(?:(?P<sign>{_any_of(_SIGNS)}) ?)?(?:"
    r"(?P<minus>(?<![^\s(])[-−]|minus )?"
    r"(?P<digits>\d{1,3}(?:[,\u202f\xa0]\d{3}){1,6}(?!\d)(?:\.\d{1,9})?"
    r"|\d{1,3}(?:\.\d{3}){2,6}|\d{1,18}(?:[.:]\d{1,9}|,\d\d?(?= ?%| mil))?)(?!\d)"
    r"(?P<rank>(?:st|nd|rd|th)\b)?"
    rf"|(?P<share>(?:a|one|two|three)[- ](?:third|quarter|fifth|tenth)s?(?= of)|half(?= of))"
    rf"|(?P<words>(?:(?:an?|{_BELOW_100}) hundred (?:and )?)?{_BELOW_100}|{_any_of(_RANKS)}"
    r"|(?:half )?a(?= (?:dozen|hundred|thousand|[mb]illion|trillion|decade)))\b)"
    rf"(?P<scales>(?:[ -]{{0,2}}(?:{_any_of(_SCALES)})(?![a-z])){{0,2}})"
    rf"(?:[ -]{{0,3}}(?P<unit>{_any_of(_UNITS)})s?(?![a-z]))?",
    re.IGNORECASE | re.ASCII,
)
# Every figure has a digit or one of these words, and looking for them is far quicker.
_SPELLINGS = frozenset([*_CARDINALS, *_RANKS, *_SHARES, *_SCALES, "decade"])
_SPELLINGS |= {f"{word}s" for word in _SPELLINGS}
_DIGIT, _LETTERS = re.compile("[0-9]"), re.compile("[a-z]+")
_SCALE = re.compile(_any_of(_SCALES))
_RANGE_JOINS = frozenset({"-", "–", " to ", " and ", " or ", " - "})
_ROUNDING_ERROR = 0.075
_ESTIMATE_ERROR = 0.1


@dataclass(frozen=True, slots=True)
class Figure:
    start: int
    end: int
    text: str
    value: float
    unit: str
    """Empty for a count; also `year` and `ordinal`."""
    bound: Bound
    step: float
    """The place of the last significant digit: 100 for `1,200`."""

    def agrees_with(self, source: "Figure") -> bool:
        """Whether this is an honest way to state what a source gives."""
        value = source.value_in(self.unit)
        if value is None or {self.bound, source.bound} in ({"over", "under"}, {"over", "nearly"}):
            return False
        if math.isclose(value, self.value):
            return True
        if {self.unit, source.unit} & {"year", "ordinal"}:
            return False
        excess = value - self.value
        if self.bound == "over":
            return 0 < excess < self.step
        if self.bound in ("under", "nearly"):
            return 0 < -excess < min(self.step, 2 * _ESTIMATE_ERROR * self.value)
        if abs(excess) > self.step / 2:
            return False
        if self.bound == "about":
            return abs(excess) <= _ESTIMATE_ERROR * abs(value)
        # Twenty is no way to report nineteen dead.
        is_small_count = value.is_integer() and abs(value) < 1000
        return not is_small_count and abs(excess) <= _ROUNDING_ERROR * abs(value)

    def value_in(self, unit: str) -> float | None:
        """None when the units measure different things. Writers often leave a unit implied."""
        units = {unit, self.unit}
        if len(units) == 1 or ("" in units and "%" not in units):
            return self.value
        for sizes in _CONVERSIONS:
            if units <= sizes.keys():
                return self.value * sizes[self.unit] / sizes[unit]
        return None


def find_figures(text: str) -> list[Figure]:
    """In order. The numbers within dates are left out."""
    if not _DIGIT.search(text) and _SPELLINGS.isdisjoint(_LETTERS.findall(text.lower())):
        return []
    in_dates = {at for named in find_dates(text) for at in range(named.start, named.end)}
    figures: list[Figure] = []
    for found in _FIGURE.finditer(text):
        if found.end() - 1 in in_dates:
            continue
        figure, scale = _read(found)
        if figures and text[figures[-1].end : figure.start] in _RANGE_JOINS:
            figures[-1] = _start_of_range(figures[-1], figure, scale)
        figures.append(figure)
    return figures


def _read(found: re.Match[str]) -> tuple[Figure, int]:
    part = {name: text.lower() for name, text in found.groupdict("").items()}
    unit = _SIGNS.get(part["sign"]) or _UNITS.get(part["unit"], "")
    bound = _BOUND_OF.get(part["bound"], "exact")
    scale = math.prod(_SCALES[word] for word in _SCALE.findall(part["scales"]))
    if part["share"]:
        count, _, share = part["share"].replace("-", " ").rpartition(" ")
        value, step, unit = 100 * _CARDINALS.get(count, 1) / _SHARES[share.rstrip("s")], 10.0, "%"
        bound = "about" if bound == "exact" else bound
    elif part["words"]:
        value = _spelled(part["words"])
        step = 10.0 if value % 10 == 0 else 1.0
    else:
        value, step = _written(part["digits"])
    if part["rank"] or re.split("[- ]", part["words"])[-1] in _ORDINALS:
        unit = "ordinal"
    elif not unit and scale == 1 and re.fullmatch(r"(?:1[5-9]|20)\d\d", part["digits"]):
        unit = "year"
    value *= -scale if part["minus"] else scale
    return Figure(found.start(), found.end(), found[0], value, unit, bound, step * scale), scale


def _written(digits: str) -> tuple[float, float]:
    if digits.count(".") > 1:
        digits = digits.replace(".", "")
    whole, _, decimals = re.sub(r":|,(?=\d\d?$)", ".", digits).partition(".")
    whole = re.sub(r"\D", "", whole)
    place = -len(decimals) if decimals else len(whole) - len(whole.rstrip("0") or "0")
    return float(f"{whole}.{decimals}"), 10.0**place


def _spelled(words: str) -> float:
    if words.startswith("half"):
        return 0.5
    value = 0
    for word in re.split("[- ]", words):
        if word == "hundred":
            value *= 100
        elif word != "and":
            value += _CARDINALS.get(word, _ORDINALS.get(word, 1))
    return float(value)


def _start_of_range(first: Figure, last: Figure, scale: int) -> Figure:
    """In `5 to 10 million dollars`, the five is millions of dollars too."""
    if not first.text[-1].isdigit() or first.unit not in ("", last.unit) or last.unit == "year":
        return first
    if first.value * scale > last.value:
        scale = 1
    return replace(first, value=first.value * scale, step=first.step * scale, unit=last.unit)

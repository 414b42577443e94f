"""The days that a question asks about, as far as its words show."""

import re
from datetime import date, timedelta

from news_agent.retrieval.periods import Period, find_periods
from news_agent.retrieval.windows import DateRange
from news_agent.text.sentences import split_sentences
from news_agent.text.words import fold

_MOST_PERIODS = 10
_ASKS_FOR_COVERAGE = re.compile(
    r"\b(?:news|headlines|stories|happened|coverage|published|noticias|paso|ocurrio|aconteceu"
    r"|actualites?|nouvelles|s'est|nachrichten|passiert|geschah|notizie|successo|nieuws)\b"
)


def period_of(question: str, today: date) -> DateRange | None:
    if not (periods := _periods_asked_about(question, today)):
        return None
    return DateRange(
        first=min(period.first for period in periods),
        last=max(_last_report(period, question, today) for period in periods),
        label=", ".join(question[slice(*period.span)] for period in periods[:3]),
    )


def _periods_asked_about(question: str, today: date) -> list[Period]:
    """Leave out dates that are background: "She won in 2016. What did she say this week?"."""
    periods = find_periods(question, today)[-_MOST_PERIODS:]
    if not periods:
        return []
    asking = split_sentences(question)[-1][0]
    relative = [period for period in periods if period.kind != "named"]
    named = [period for period in periods if period.kind == "named" and period.span[0] >= asking]
    is_comparison = re.search(r"\b(?:compar\w+|versus|vs|than)\b", question, re.IGNORECASE)
    if is_comparison:
        return relative + named if len(relative + named) > 1 else []
    return relative or named


def _last_report(period: Period, question: str, today: date) -> date:
    """Last month's news came out last month, but its figures come out in this one.

    A single day mostly names an event, which is written about long after.
    """
    is_one_day = period.last - period.first <= timedelta(days=1)
    if (period.kind == "previous" or is_one_day) and not _ASKS_FOR_COVERAGE.search(fold(question)):
        return today
    return period.last

"""The span of publication dates that a run may use."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel

from news_agent.retrieval.periods import Period, find_periods
from news_agent.text.sentences import split_sentences
from news_agent.text.words import fold

ANY_TIME = "any time"
_MONTH = timedelta(days=31)
_MOST_PERIODS = 10
_ASKS_FOR_COVERAGE = re.compile(
    r"\b(?:news|headlines|stories|happened|coverage|published|noticias|paso|ocurrio|aconteceu"
    r"|actualites?|nouvelles|s'est|nachrichten|passiert|geschah|notizie|successo|nieuws)\b"
)


class Window(BaseModel, frozen=True):
    start: AwareDatetime | None
    end: AwareDatetime | None
    """Inclusive, like `start`."""
    strict: bool
    """From the request's `days`: never widened, and closed to undated articles."""
    label: str
    today: date
    """In the request's zone, or its `as_of`."""
    cutoff: AwareDatetime | None
    """The end of `as_of`, which no widening passes."""

    def contains(self, published: datetime | None) -> bool:
        if published is None:
            return not self.strict
        return (self.start or published) <= published <= (self.end or published)


def window_for(
    question: str,
    *,
    now: datetime,
    as_of: date | None = None,
    days: int | None = None,
    timezone: str = "UTC",
) -> Window:
    """The window that `days` sets, or else the one that the question implies."""
    zone = ZoneInfo(timezone)
    today = as_of or now.astimezone(zone).date()
    cutoff = _end_of(as_of, zone) if as_of else None
    window = Window(
        start=None, end=cutoff, strict=False, label=ANY_TIME, today=today, cutoff=cutoff
    )
    if days is not None:
        start = (cutoff + timedelta.resolution if cutoff else now) - timedelta(days=days)
        label = "the past day" if days == 1 else f"the past {days} days"
        return window.model_copy(update={"start": start, "strict": True, "label": label})
    periods = _periods_asked_about(question, today)
    if not periods:
        return window
    last = max(_last_report(period, question, today) for period in periods)
    return window.model_copy(
        update={
            "start": datetime.combine(min(period.first for period in periods), time.min, zone),
            "end": _end_of(last, zone) if last < today else cutoff,
            "label": ", ".join(question[slice(*period.span)] for period in periods[:3]),
        }
    )


def wider(window: Window) -> Window | None:
    """The next window to try when this one was empty: the past month, then any time."""
    if window.strict or window.start is None:
        return None
    month_ago = datetime.combine(window.today - _MONTH, time.min, window.start.tzinfo)
    is_short = window.start - month_ago > _MONTH / 2
    return window.model_copy(
        update={
            "start": month_ago if is_short else None,
            "end": window.cutoff,
            "label": "the past month" if is_short else ANY_TIME,
        }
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


def _end_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time.max, zone)

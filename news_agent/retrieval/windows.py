"""The span of publication dates that a run may use."""

from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel

ANY_TIME = "any time"
_MONTH = timedelta(days=31)


class DateRange(BaseModel, frozen=True):
    """The days of publication that a question asks about, both included."""

    first: date
    last: date
    label: str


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
    period: DateRange | None,
    *,
    now: datetime,
    as_of: date | None = None,
    days: int | None = None,
    timezone: str = "UTC",
) -> Window:
    """Make the window that `days` sets, or else that of the period asked about."""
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
    if period is None or period.first > today:
        return window
    return window.model_copy(
        update={
            "start": datetime.combine(period.first, time.min, zone),
            "end": _end_of(period.last, zone) if period.last < today else cutoff,
            "label": period.label,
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


def _end_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time.max, zone)

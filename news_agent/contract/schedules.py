"""When a watch is due: after an interval, or by a cron line in a time zone."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from news_agent.contract.errors import ErrorCode, NewsAgentError

_UNITS = {
    spelling: seconds
    for seconds, spellings in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86_400: "d day days",
        604_800: "w week weeks",
    }.items()
    for spelling in spellings.split()
}
_PART = re.compile(r"(\d{1,9}(?:\.\d{1,3})?) ?([a-z]+) ?", re.ASCII)
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_LONGEST = timedelta(days=366)
# More than a day of the densest line, so every gap that it has shows.
_SLOTS_EXAMINED = 1500
_YEARS_EXAMINED = 9


def next_check(every: str, timezone: str, after: datetime) -> datetime:
    """The first slot later than `after`. Slots that were missed before it play no part."""
    if (interval := _interval(every)) is not None:
        return after + interval
    # In the hour that the clocks repeat, a later time of day can be an earlier moment.
    return next(slot for slot in _slots(every, ZoneInfo(timezone), after) if slot > after)


def check_schedule(every: str, shortest_seconds: float, now: datetime) -> None:
    gap = _interval(every)
    if gap is None:
        gap = _shortest_gap(every, now)
    elif gap > _LONGEST:
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, "every: the longest interval is a year.")
    if gap.total_seconds() < shortest_seconds:
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"every: checks would be {gap.total_seconds():g} s apart; the shortest interval is "
            f"{shortest_seconds:g} s (NEWS_AGENT_MIN_WATCH_SECONDS).",
        )


def _interval(every: str) -> timedelta | None:
    text = every.strip().lower()
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _UNITS for _, unit in parts):
        return None
    seconds = sum(float(count) * _UNITS[unit] for count, unit in parts)
    return timedelta(seconds=min(seconds, 2 * _LONGEST.total_seconds()))


def _slots(every: str, zone: tzinfo, after: datetime) -> Iterator[datetime]:
    line = _NAMED.get(every.strip().lower(), every)
    if len(line.split()) != 5:
        raise CronSimError("a cron line has five fields")
    return (slot.astimezone(UTC) for slot in CronSim(line, after.astimezone(zone)))


def _shortest_gap(every: str, now: datetime) -> timedelta:
    slots: list[datetime] = []
    try:
        # In UTC: the day on which the clocks go forward must not count against a daily line.
        for slot in islice(_slots(every, UTC, now), _SLOTS_EXAMINED):
            slots.append(slot)
            if slot.year > now.year + _YEARS_EXAMINED:
                break
    except (CronSimError, ValueError) as error:
        raise NewsAgentError(
            ErrorCode.INVALID_REQUEST,
            "every: give an interval such as `1h`, or a cron line such as `0 8 * * 1-5` "
            f"({str(error).lower()}).",
        ) from None
    if len(slots) < 2:
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, "every: this cron line is never due.")
    return min(later - earlier for earlier, later in pairwise(slots))

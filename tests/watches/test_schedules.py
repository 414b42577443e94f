from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.contract.errors import NewsAgentError
from news_agent.contract.schedules import check_schedule, next_check

NOW = datetime(2031, 1, 6, 9, 30, tzinfo=UTC)


def slots(every, zone, start, count):
    moment = datetime.fromisoformat(start)
    return [f"{(moment := next_check(every, zone, moment)):%d %H:%M}" for _ in range(count)]


@pytest.mark.parametrize(
    ("every", "minutes"), [("1h", 60), ("1h30m", 90), ("2 Days", 2880), ("@hourly", 30)]
)
def test_intervals_and_named_lines(every, minutes):
    check_schedule(every, 300, NOW)

    assert next_check(every, "UTC", NOW) - NOW == timedelta(minutes=minutes)


def test_a_daily_line_keeps_its_local_time_when_the_clocks_change():
    assert slots("0 8 * * *", "Europe/Paris", "2031-03-29T00:00Z", 2) == ["29 07:00", "30 06:00"]


def test_a_time_that_the_clocks_skip_or_repeat_is_due_once():
    assert slots("30 2 * * *", "Europe/Paris", "2031-03-29T12:00Z", 2) == ["30 01:00", "31 00:30"]
    assert slots("30 2 * * *", "Europe/Paris", "2031-10-25T12:00Z", 2) == ["26 00:30", "27 01:30"]
    assert slots("30 2 * * *", "Europe/Paris", "2031-10-26T01:10Z", 1) == ["27 01:30"]


@pytest.mark.parametrize("every", ["4m", "0s", "* * * * *", "0,2 3 1 1 *", "1,59 0,23 * * *"])
def test_checks_that_come_too_close_together_name_the_setting(every):
    with pytest.raises(NewsAgentError, match="NEWS_AGENT_MIN_WATCH_SECONDS"):
        check_schedule(every, 300, NOW)


@pytest.mark.parametrize("every", ["soon", "-1h", "1x", "0 0 31 2 *", "0 0 8 * * *", "999999999w"])
def test_what_is_no_schedule_is_refused(every):
    with pytest.raises(NewsAgentError, match="every: ") as raised:
        check_schedule(every, 300, NOW)

    assert raised.value.code == "invalid_request"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("0123459*/,-#LW²h", min_size=1, max_size=3), min_size=1, max_size=5))
def test_whatever_is_accepted_has_a_next_check(fields):
    every = " ".join(fields + ["*"] * (5 - len(fields)) * (len(fields) > 1))
    try:
        check_schedule(every, 300, NOW)
    except NewsAgentError:
        return
    assert next_check(every, "America/Santiago", NOW) > NOW

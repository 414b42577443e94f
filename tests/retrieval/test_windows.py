from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.no_model.periods import period_of
from news_agent.retrieval.searches import pick_pages, plan_searches
from news_agent.retrieval.windows import wider, window_for
from tests.retrieval.reports import WIRE, report

NOW = datetime(2031, 5, 14, 20, tzinfo=UTC)  # A Wednesday.


def window_of(question, **options):
    return window_for(period_of(question, window_for(None, **options).today), **options)


def days_of(window):
    return tuple(edge and edge.date().isoformat() for edge in (window.start, window.end))


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("What happened at the port today?", "2031-05-14", None),
        ("Today's headlines", "2031-05-14", None),
        ("What happened yesterday?", "2031-05-13", "2031-05-13"),
        ("Who won yesterday?", "2031-05-13", None),
        ("Strikes this week", "2031-05-07", None),
        ("News from last week", "2031-05-05", "2031-05-11"),
        ("Port news last month", "2031-04-01", "2031-04-30"),
        ("How high was inflation last month?", "2031-04-01", None),
        ("Strikes this year", "2031-01-01", None),
        ("Strikes since March", "2031-03-01", None),
        ("Strikes since November", "2030-11-01", None),
        ("Strikes since Monday", "2031-05-12", None),
        ("Strikes since 3 May", "2031-05-03", None),
        ("Strikes since 2031-02-10", "2031-02-10", None),
        ("Strikes in 2021", "2021-01-01", "2021-12-31"),
        ("Strikes in February 2028", "2028-02-01", "2028-02-29"),
        ("Strikes between January and March", "2031-01-01", "2031-03-31"),
        ("What happened on May 3, 2030?", "2030-05-03", "2030-05-04"),
        ("Strikes in the past 3 days", "2031-05-11", None),
        ("strikes, last two weeks", "2031-04-30", None),
        ("Strikes in the last 24 hours", "2031-05-13", None),
        ("It opened in 2016. Who bought it this week?", "2031-05-07", None),
        ("¿Qué pasó hoy?", "2031-05-14", None),
        ("Huelgas desde marzo", "2031-03-01", None),
        ("Streiks seit März", "2031-03-01", None),
        ("Scioperi questa settimana", "2031-05-07", None),
    ],
)
def test_a_period_in_the_question_becomes_the_window(question, start, end):
    assert days_of(window_of(question, now=NOW)) == (start, end)


@pytest.mark.parametrize(
    "question",
    [
        "Who owns USA Today?",
        "What do today's teenagers read?",
        "What may change in 2040?",
        "Who will stand in July?",
        "It opened in 2016. Who owns it?",
        "Pub quiz tonight. Who leads the council?",
        "Is rent higher than in 2019?",
        "The last day of the strike",
        "News since 31 February",
    ],
)
def test_words_that_only_look_like_a_period_set_no_window(question):
    assert days_of(window_of(question, now=NOW)) == (None, None)


def test_today_is_the_day_in_the_requests_zone():
    window = window_of("news today", now=NOW, timezone="Asia/Tokyo")
    assert window.today == date(2031, 5, 15)
    assert window.contains(datetime(2031, 5, 14, 15, tzinfo=UTC))
    assert not window.contains(datetime(2031, 5, 14, 14, 59, tzinfo=UTC))


def test_widening_goes_to_a_month_then_any_time_and_never_past_as_of():
    today = window_of("news today", now=NOW, as_of=date(2022, 7, 16))
    month = wider(today)
    assert days_of(month) == ("2022-06-15", "2022-07-16")
    assert days_of(wider(month)) == (None, "2022-07-16")
    assert wider(wider(month)) is None


def test_days_overrides_the_question_is_never_widened_and_admits_nothing_undated():
    window = window_of("news in 2021", now=NOW, days=2)
    assert window.contains(NOW - timedelta(hours=47))
    assert not window.contains(NOW - timedelta(hours=49))
    assert not window.contains(None)
    assert wider(window) is None


PARTS = "since in past last the 9999 0 years days May 31 2030 1900 - between and week yesterday İ ﬁ"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(PARTS.split()), max_size=6).map(" ".join),
    st.dates(date(1900, 1, 1), date(2999, 12, 31)),
)
def test_no_wording_lets_in_anything_after_as_of(question, as_of):
    window = window_of(question, now=NOW, as_of=as_of)
    assert window.end.date() <= as_of
    assert window.start is None or window.start <= window.end


def test_an_open_question_is_also_searched_over_the_last_two_weeks():
    searches = plan_searches(["port", "storm"], window_of("port", now=NOW))
    assert [(one.query, days_of(one.window)[0]) for one in searches] == [
        ("port", "2031-04-30"),
        ("port", None),
        ("storm", None),
    ]
    assert sum(one.pages for one in searches) == 8


@pytest.mark.parametrize("question", ["port today", "port in 2021"])
def test_a_short_or_closed_window_is_searched_as_it_is(question):
    window = window_of(question, now=NOW)
    assert [one.window for one in plan_searches(["port"], window)] == [window]


def test_pages_are_not_spent_on_taken_or_old_hits_nor_on_many_copies():
    [search] = plan_searches(["port"], window_of("port this week", now=NOW))
    hits = [report(1, "Taken."), report(2, "Old.", age=30)]
    hits += [*(report(n, WIRE) for n in range(3, 12)), report(12, "Another report.")]
    taken = {hits[0].source.url}
    assert [hit.source.id for hit in pick_pages(search, hits, taken)] == [3, 4, 12]
    assert len(taken) == 4

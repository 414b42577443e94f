"""A turn lives within a provider's limits, and says so when it could read nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, days_ago, strike
from tests.support.web import Reply

QUERIES = ["Port Halvern dock strike", "Halvern dockworkers pay", "Halvern terminals closed"]
TODAY = "What happened in the Port Halvern dock strike today?"


@pytest.mark.parametrize(
    ("question", "age", "queries"),
    [(STRIKE_QUESTION, 0, 3), (TODAY, 0, 3), (TODAY, 90, 3), (TODAY, 90, 1)],
    ids=["any time", "found today", "widened once", "widened twice"],
)
def test_a_basic_turn_makes_three_searches_in_all(user, web, model, question, age, queries):
    web.add(strike(published=days_ago(age)))
    since = f"{days_ago(0):%Y-%m-%d}" if question == TODAY else None
    model.script("FetchDecision", {"queries": QUERIES[:queries], "since": since})
    model.script("writer", f"{STRIKE_FACT} [1].")
    log = user.ask(question, depth="basic")
    assert [source["read"] for source in log.answer["sources"]] == ["full"]
    assert len(web.searches) == log.answer["usage"]["searches"] == 3
    assert ("window_widened" in log.warnings) == bool(age)
    if not age:
        assert {search["query"] for search in web.searches} == set(QUERIES)


def test_one_call_a_second_serves_three_turns_at_once(agent, web, model):
    web.add(strike())
    served = web.limit_searches(1)
    plans = [[f"{query} {place}" for query in QUERIES] for place in ("north", "south", "east")]
    model.script("FetchDecision", [{"fetch": True, "queries": queries} for queries in plans])

    def ask(name):
        with agent.user(name) as user:
            return user.ask(STRIKE_QUESTION, depth="basic")

    with ThreadPoolExecutor() as pool:
        logs = list(pool.map(ask, ["a", "b", "c"]))
    assert len(served) == sum(log.answer["usage"]["searches"] for log in logs) == 9
    assert not any(log.warnings for log in logs)
    assert not any("left behind" in str(log.of("node")) for log in logs)


def test_an_answer_from_headlines_alone_says_so_and_why(user, web, model):
    url = web.route(web.add(strike()), Reply("No.", 403))
    web.route("/search", Reply({"results": [{"title": strike().title, "url": url, "content": ""}]}))
    model.script("writer", f"{strike().title} [1].")
    log = user.ask(STRIKE_QUESTION)
    assert "HTTP 403" in log.answer["sources"][0]["unread_because"]
    assert (log.answer["outcome"], list(log.warnings)) == ("partial", ["page_unreadable"])
    assert "Only headlines were seen, not the articles. The site refuses this reader" in log.text

"""A brief does what the user asked for, and its researchers read what they find."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from tests.briefs.conftest import PLAN, REPORT, TOPIC, brief, headings
from tests.support.model import Gate, Reply
from tests.support.stories import STRIKE_FACT, days_ago, strike, strike_costs
from tests.support.web import Article
from tests.support.web import Reply as Page


def test_a_brief_in_the_users_own_shape_gains_no_sections(user, model):
    model.script("ResearchPlan", {"topic": TOPIC, "questions": PLAN, "own_shape": True})
    model.script("writer", f"- {STRIKE_FACT} [1].\n")
    answer = brief(user, query=f"{TOPIC}: 150 words, three bullets, no sections").answer
    assert "three bullets, no sections" in model.calls("writer")[0].prompt
    assert (headings(answer["text"]), answer["title"]) == ([], TOPIC)
    assert answer["text"].startswith("- About 1,200")


def test_the_planners_queries_are_searched_and_a_researcher_follows_a_link(user, web, model):
    ruling = (
        "The Halvern labour court ruled on Tuesday that the dock strike at Port Halvern is lawful."
    )
    linked = web.route(
        "/ruling", Page(f"<html><title>Ruling</title><article><p>{ruling * 6}</p></article>")
    )
    paragraphs = "".join(f"<p>{line}</p>" for line in strike().text.splitlines())
    link = f'<p>A court has published <a href="{linked}">its ruling</a> on the strike.</p>'
    url = web.add(Article("Quayside walkout", "Quayside walkout at Port Halvern, a dock strike."))
    web.route(
        url, Page(f"<html><title>Quayside walkout</title><article>{paragraphs}{link}</article>")
    )
    model.script("ResearchPlan", {"questions": PLAN, "queries": ["quayside walkout"] * 3})
    model.script("tools", Reply(calls=[("scrape_website", {"url": linked})]))
    brief(user)
    assert {search["query"] for search in web.searches} == {"quayside walkout"}
    seen = model.calls("tools")[0].prompt
    assert f"its ruling: {linked}" in seen and "pay rise of 9 percent" in seen
    assert ruling in model.calls("writer")[0].prompt


def test_the_reviewers_feedback_reaches_the_researcher_and_the_writer(user, model):
    more = {"verdict": "research_more", "questions": ["Halvern relief fund?"]}
    reviews = [more | {"feedback": "Nothing on small shops."}, {"suggestions": ["Who pays?"]}]
    model.script("BriefReview", reviews)
    assert brief(user).answer["suggestions"] == ["Who pays?"]
    assert "Nothing on small shops." in model.calls("tools")[-1].prompt
    assert "Nothing on small shops." in model.calls("writer")[-1].prompt


async def test_a_revision_in_the_thread_keeps_earlier_steering_and_drops_a_source(user, model):
    gate = Gate()
    model.script("writer", [Reply(REPORT, gate=gate), REPORT])
    run_id = user.start(TOPIC, thread_id="t", kind="brief", approve_plan=False)
    await gate.wait_reached()
    user.post(f"/v1/runs/{run_id}/steer", json={"message": "write for a fish trader"})
    gate.release()
    kept, dropped = user.follow(run_id).answer["sources"]
    model.script("FetchDecision", {"task": "revise", "fetch": False})
    model.script("RevisionPlan", {"drop_sources": [dropped["id"]]})
    answer = user.ask(f"leave out source {dropped['id']}").answer
    assert "write for a fish trader" in model.calls("writer")[-1].prompt
    assert (answer["version"], answer["sources"]) == (2, [kept])


def test_a_brief_makes_at_most_thirty_model_calls(user, web, model):
    numbers = iter(range(1000))

    def new_lead(_):
        n = next(numbers)
        web.add(
            strike(title=f"Halvern lead{n}", text=f"Port Halvern dock strike: lead{n} of {n}. " * 9)
        )
        return Reply(calls=[("get_latest_news", {"query": f"lead{n}"})])

    def long_draft(_):
        return " ".join(f"Ship {next(numbers)} is held up [{n % 6 + 1}]." for n in range(60))

    model.script("tools", new_lead)
    model.script("writer", long_draft)
    more = {"verdict": "research_more", "questions": ["Halvern fund?", "Halvern fish?"]}
    model.script("BriefReview", [more, {"verdict": "rewrite"}])
    assert brief(user).status == "succeeded"
    assert len(model.calls("writer")) == 3 and len(model.requests) < 30


@pytest.mark.parametrize(("age", "kept"), [(1, timedelta(minutes=15)), (5, timedelta(hours=24))])
def test_a_brief_on_a_moving_story_is_cached_for_minutes(extractive_agent, web, age, kept):
    web.reset()
    for article in (strike, strike_costs):
        web.add(article(published=days_ago(age)))
    with extractive_agent.user() as user:
        brief(user)
    with closing(sqlite3.connect(extractive_agent.data_dir / "news-agent.sqlite")) as database:
        query = (
            "SELECT julianday(expires_at) - julianday('now') FROM cache_entries WHERE user_id = ?"
        )
        [(days,)] = database.execute(query, [user.name])
    assert 0.8 * kept < timedelta(days=days) <= kept

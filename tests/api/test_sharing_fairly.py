"""What one user may take, and what the operator can do about one."""

import httpx
import pytest

from benchmarks import greedy
from tests.support.agent import Agent
from tests.support.processes import wait_until
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike
from tests.support.web import Reply

ADMIN = {"Authorization": "Bearer the-admin-token-of-this-test"}


@pytest.fixture(scope="module")
def company(agent_settings):
    settings = {
        "NEWS_AGENT_ADMIN_TOKEN": ADMIN["Authorization"].removeprefix("Bearer "),
        "NEWS_AGENT_GROUPS_HEADER": "X-User-Groups",
        "NEWS_AGENT_DAILY_TOKEN_ALLOWANCE": 200_000,
        "NEWS_AGENT_GROUP_ALLOWANCES": "visitors=0, desk=500000, editors=unlimited",
        "NEWS_AGENT_USER_ALLOWANCES": "intern=1000",
        "NEWS_AGENT_MAX_QUEUED_CHECKS": 1,
        "NEWS_AGENT_MAX_EXPORT_TURNS": 1,
    }
    with Agent(agent_settings | settings) as agent:
        yield agent.ready()


def slow_check(web):
    return {"claims": [STRIKE_FACT], "sources": [{"url": web.route("/slow", Reply("", delay=14))}]}


@pytest.mark.parametrize(
    ("name", "groups", "tokens"),
    [
        ("a", "", 200_000),
        ("a", "visitors, desk,other", 500_000),
        ("a", "desk,editors", None),
        ("intern", "editors", 1000),
    ],
)
def test_allowances_differ_by_user_and_group(company, name, groups, tokens):
    with company.user(name) as user:
        me = user.get("/v1/me", headers={"X-User-Groups": groups}).json()
    assert (me["user_id"], me["has_model"]) == (name, True)
    assert me["groups"] == sorted(groups.replace(",", " ").split())
    assert (me["allowance"] or {}).get("tokens") == tokens


def test_a_groups_allowance_is_enforced(company):
    with company.user() as user:
        reply = user.post("/v1/runs", json={"query": "Hi"}, headers={"X-User-Groups": "visitors"})
    assert reply.status_code == 429
    assert "NEWS_AGENT_GROUP_ALLOWANCES" in reply.json()["detail"]


def test_groups_are_not_believed_unless_the_operator_names_the_header(user):
    assert user.get("/v1/me", headers={"X-User-Groups": "editors"}).json()["groups"] == []


def test_offboarding_erases_a_user_and_keeps_the_bill(company, web, model):
    web.add(strike())
    with company.user("left/today") as user:
        spent = user.ask(STRIKE_QUESTION).answer["usage"]["total_tokens"]
        watch = user.post("/v1/watches", json={"query": "strike", "every": "1d"}).json()

        assert user.delete("/admin/users/left%2Ftoday").status_code == 401
        assert user.delete("/admin/users/left%2Ftoday", headers=ADMIN).status_code == 204

        assert user.get(watch["feed_url"]).status_code == 404
        assert user.get("/v1/runs").json()["items"] == []
        assert user.get("/v1/me").json()["allowance"]["left"] == 200_000 - spent < 200_000
        assert "left/today" not in user.get("/admin/status", headers=ADMIN).text


@pytest.mark.parametrize("field", greedy.HUGE_LISTS)
def test_a_huge_list_is_refused_by_name(user, field):
    path, body = greedy.HUGE_LISTS[field]
    reply = user.post(path, content=body, headers=greedy.JSON)
    assert reply.is_client_error
    assert f"{field} has 340,000 items" in reply.text
    assert "NEWS_AGENT_MAX_LIST_ITEMS" in reply.text


def test_validation_stops_at_a_lists_first_bad_item(user):
    reply = user.post("/v1/runs", json={"query": "News?", "history": [{"role": "user"}] * 9})
    assert [error["field"] for error in reply.json()["errors"]] == ["history.0.content"]


def test_a_thread_too_long_to_export_is_refused_by_name(company, web, model):
    with company.user() as user:
        user.ask("Hello", search=False)
        assert user.get("/v1/threads/t/export").is_success
        user.ask("Hello again", search=False)
        assert "NEWS_AGENT_MAX_EXPORT_TURNS" in user.get("/v1/threads/t/export").json()["detail"]


def test_a_check_stops_when_its_caller_hangs_up(company, web, model):
    quick = {"claims": [STRIKE_FACT], "sources": [{"text": strike().text}]}
    with company.user() as user:
        with pytest.raises(httpx.ReadTimeout):
            user.post("/v1/checks", json=slow_check(web), timeout=0.5)
        # The user's one place is free long before the page would have come.
        wait_until(lambda: user.post("/v1/checks", json=quick).is_success, 10)


def test_the_tools_cache_keeps_found_pages_and_not_named_ones(start_agent, web, model, tmp_path):
    web.add(strike())
    named = web.route("/draft", Reply(strike(title="Unreleased merger memo").html()))
    with start_agent(MCP_URI="", **web.env(tmp_path)).user() as user:
        user.ask(STRIKE_QUESTION)
        log = user.ask(f"Summarise {named}?token=s3cret", "other")
    assert "Unreleased merger memo" in [source["title"] for source in log.answer["sources"]]
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"resume on Friday" in kept
    assert b"s3cret" not in kept
    assert b"merger memo" not in kept

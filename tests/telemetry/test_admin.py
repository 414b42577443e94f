import hashlib
import json

import pytest

from tests.support.model import Gate, Reply
from tests.support.processes import wait_until
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION
from tests.telemetry.watching import ALLOWANCE, SECRETS, log_lines

TOKEN = SECRETS["NEWS_AGENT_ADMIN_TOKEN"]


def status(admin):
    return admin.get("/admin/status", params={"limit": 200}).raise_for_status().json()


def spent_by(admin, user):
    return sum(
        u["total_tokens"] for u in status(admin)["usage"]["by_user"] if u["name"] == user.name
    )


def trail(admin, **params):
    items = admin.get("/admin/audit", params=params).json()["items"]
    return [(entry["action"], entry["target"]) for entry in reversed(items)]


@pytest.mark.parametrize("given", [b"", b"Bearer", b"Bearer \xe9", f"Basic {TOKEN}".encode()])
@pytest.mark.parametrize("path", ["/admin/status?days=x", "/admin/audit"])
def test_only_the_bearer_token_opens_it(user, path, given):
    reply = user.get(path, headers={"Authorization": given})

    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


def test_status_shows_usage_health_and_why_runs_failed(admin, user, web):
    usage = user.ask(STRIKE_QUESTION).answer["usage"]
    healthy = status(admin)
    web.fail_searches()
    failed = user.ask("What of the flood in Veldmark?")
    ailing = status(admin)

    [mine] = [row for row in healthy["usage"]["by_user"] if row["name"] == user.name]
    assert (mine["total_tokens"], mine["cost"]) == (usage["total_tokens"], usage["cost"])
    assert {"decision", "answer"} <= {row["name"] for row in healthy["usage"]["by_step"]}
    assert {row["name"] for row in healthy["usage"]["by_model"]} == {"big", "small"}
    assert healthy["breakers"] == {"big": "closed", "small": "closed"}
    assert [(s["name"], s["state"]) for s in healthy["mcp_servers"]] == [("news-tools", "up")]
    assert [p["state"] for p in healthy["providers"] + ailing["providers"]] == ["up", "down"]
    newest = ailing["failed_runs"][0]
    assert (newest["id"], newest["error"]["code"]) == (failed.run_id, "search_unavailable")
    assert spent_by(admin, user) > usage["total_tokens"]
    assert ailing["queue"]["running"] == 0 and "Veldmark" not in str(ailing)


def test_the_trail_has_each_action_at_each_door(watched, admin, user, model):
    answered = user.ask(STRIKE_QUESTION).run_id
    user.get(f"/v1/runs/{answered}/export").raise_for_status()
    brief = user.ask(STRIKE_QUESTION, "b", kind="brief").run_id
    model.script("*", Reply(gate=Gate()))
    user.post(f"/v1/runs/{brief}/approve").raise_for_status()
    next_one = user.start("What of the flood in Veldmark?", "b", if_busy="interrupt")
    user.post(f"/v1/runs/{next_one}/cancel").raise_for_status()
    user.post(f"/v1/runs/{answered}/cancel").raise_for_status()
    params = {"name": "export_brief", "arguments": {"id": answered, "format": "md"}}
    user.post(
        "/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
        headers={"Accept": "application/json, text/event-stream"},
    )

    assert trail(admin, user_id=user.name) == [
        ("run.export", answered),
        ("run.approve", brief),
        ("run.interrupt", brief),
        ("run.cancel", next_one),
        ("run.export", answered),
    ]
    assert trail(admin, limit=1) == [("admin.call", "GET /admin/audit")]
    assert log_lines(watched, event="audit", action="run.cancel", user_id=user.name)


def test_an_erased_id_stays_in_the_trail_only_as_a_digest(admin, user):
    def digest(text):
        return "sha256:" + hashlib.sha256(text.encode()).hexdigest()

    user.ask(STRIKE_QUESTION, "private")
    user.get("/v1/threads/private/export").raise_for_status()

    user.delete("/v1/threads/private").raise_for_status()
    assert trail(admin, user_id=user.name) == [
        (action, digest("private")) for action in ("thread.export", "thread.delete")
    ]

    user.delete("/v1/me").raise_for_status()
    assert ("user.delete", digest(user.name)) in trail(admin)
    assert user.name not in admin.get("/admin/audit").text + admin.get("/admin/status").text


def test_an_allowance_cuts_the_last_run_short_and_then_closes_every_door(admin, user, model):
    decision = json.dumps({"fetch": True, "queries": [STRIKE_QUESTION]})
    costly = {
        "choices": [{"message": {"role": "assistant", "content": decision}}],
        "usage": {"prompt_tokens": ALLOWANCE - 60, "completion_tokens": 10},
    }
    headers = {"Content-Type": "application/json"}
    model.script("FetchDecision", Reply(raw=json.dumps(costly).encode(), headers=headers))

    log = user.ask(STRIKE_QUESTION)

    assert log.answer["mode"] == "extractive" and "DAILY_TOKEN_ALLOWANCE" in str(log.of("warning"))
    assert spent_by(admin, user) == ALLOWANCE - 50
    for path, body in {
        "/news-agent-async/": {"query": "More?", "thread_id": "t"},
        "/v1/checks": {"claims": ["It rained."], "sources": [{"text": "It rained."}]},
        "/v1/chat/completions": {
            "model": "news-agent",
            "messages": [{"role": "user", "content": "More?"}],
        },
    }.items():
        reply = user.post(path, json=body)
        assert reply.status_code == 429 and 0 < int(reply.headers["retry-after"]) <= 86_400
        assert "limit_exceeded" in reply.text and "NEWS_AGENT_DAILY_TOKEN_ALLOWANCE" in reply.text


def test_checks_are_charged(admin, user):
    claim = "Dockers at Port Halvern downed tools because wages were too low."

    user.post("/v1/checks", json={"claims": [claim], "sources": [{"text": STRIKE_FACT + "."}]})

    assert spent_by(admin, user) > 0


def test_the_call_that_a_cancel_cuts_off_is_charged(admin, user, model):
    def answers():
        return sum(s["calls"] for s in status(admin)["usage"]["by_step"] if s["name"] == "answer")

    before = answers()
    model.script("writer", Reply(chunks=["The strike ", gate := Gate(), "goes on."]))
    run_id = user.start(STRIKE_QUESTION)
    assert gate.reached.wait(30)

    user.post(f"/v1/runs/{run_id}/cancel").raise_for_status()

    wait_until(lambda: answers() == before + 1)

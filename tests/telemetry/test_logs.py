"""Every planted secret has `hidden` in it, and every planted text `marmalade`."""

import json

import httpx
import psycopg
import pytest

from news_agent.contract.watches import FEEDS_PATH
from tests.support.manual import example
from tests.support.model import Reply
from tests.support.processes import free_port, wait_until
from tests.support.stories import STRIKE_QUESTION, strike_costs
from tests.telemetry.watching import SECRETS, log_lines, python

QUESTION = STRIKE_QUESTION + " And marmalade?"


def assert_nothing_planted(process):
    assert [line for line in process.output.splitlines() if "marmalade" in line.lower()] == []
    assert "hidden" not in process.output


def test_a_request_and_its_run_are_tied_by_their_ids(watched, user):
    user.headers["X-Request-Id"] = "from-the-gateway"
    run_id = user.ask(QUESTION, thread_id="ids").run_id

    def lines():
        found = {line["event"]: line for line in log_lines(watched, run_id=run_id)}
        return found.keys() >= {"request", "run_settled"} and found

    request, settled = (wait_until(lines)[event] for event in ("request", "run_settled"))
    assert (request["method"], request["route"], request["status"]) == ("POST", "/v1/runs", 200)
    assert request["request_id"] == settled["request_id"] == "from-the-gateway"
    assert settled["thread_id"] == "ids"
    shown = map(json.loads, example("docs/observability.md", "run_settled").splitlines())
    assert [line.keys() for line in shown] == [
        real.keys() - {"traceparent"} for real in (settled, request)
    ]
    assert len(log_lines(watched, event="request", request_id="from-the-gateway")) == 1
    assert not log_lines(watched, route="/readyz", status=200)


def test_a_plug_in_that_quotes_the_question_and_the_pages_leaves_only_frames(watched, user, web):
    web.add(strike_costs(text="The dock strike at Port Halvern has stranded the marmalade. " * 9))

    run_id = user.ask(QUESTION, nodes=["quoting"]).run_id

    [failed] = log_lines(watched, event="plugin_failed", run_id=run_id)
    for kept in ("in quote_everything", "caused by ValueError", "including KeyError"):
        assert kept in failed["exception"]
    assert log_lines(watched, logger="quoting", message="Could not use …")
    assert log_lines(watched, event="python_warning", category="UserWarning")
    assert_nothing_planted(watched)


def test_a_refused_statement_is_logged_without_its_parameters(watched, user):
    with psycopg.connect(watched.settings["POSTGRES_CHECKPOINTER_URI"], autocommit=True) as db:
        db.execute("ALTER TABLE runs ADD CHECK (thread_id <> 'refused')")

    reply = user.post("/v1/runs", json={"query": QUESTION, "thread_id": "refused"})

    assert reply.status_code == 500
    [failed] = log_lines(watched, level="error", request_id=reply.headers["x-request-id"])
    assert "CheckViolation: 23514" in failed["exception"]
    assert_nothing_planted(watched)


def test_failing_models_providers_and_requests_leave_nothing(watched, user, web, model):
    web.fail_searches()
    assert user.ask(QUESTION).error["code"] == "search_unavailable"
    user.ask("Read " + web.url + "/missing?key=hidden&about=marmalade")
    said = f"{SECRETS['OPENAI_API_KEY']} may not ask: {QUESTION}"
    model.script("*", Reply(status=401, error={"message": said}))
    assert user.ask(QUESTION + " Again.").error["code"] == "model_misconfigured"
    user.post("/v1/runs", json={"query": ["marmalade"]})
    user.get(f"{FEEDS_PATH}hidden?token=hidden")
    user.get("/admin/status", headers={"Authorization": "Bearer hidden-guess"})

    wait_until(lambda: log_lines(watched, route="/admin/status", code="unauthenticated"))
    assert log_lines(watched, event="provider_failed", provider="tavily")
    assert_nothing_planted(watched)


def test_the_mcp_library_cannot_quote_a_bad_call_in_either_server(watched, tools_server):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": ["marmalade"]}}
    headers = {"Accept": "application/json, text/event-stream", "X-User-Id": "u"}

    for server in (watched, tools_server):
        url = f"http://127.0.0.1:{server.port}/mcp"
        httpx.post(url, json=call, headers=headers, trust_env=False)

        wait_until(lambda s=server: log_lines(s, message="Failed to validate request: …"))
        assert_nothing_planted(server)


CRASHING = """
import asyncio, threading, structlog
from news_common.logs import configure_logs

def fail():
    raise ValueError("marma" + "lade")

async def forgotten():
    fail()

async def main():
    asyncio.create_task(forgotten())
    await asyncio.sleep(0)

configure_logs({!r}, {!r})
structlog.get_logger().info("seen", user_id="a\\x1b[2J\\nb", run_id="run_1")
asyncio.run(main())
(thread := threading.Thread(target=fail)).start()
thread.join()
fail()
"""


def test_uncaught_exceptions_of_tasks_threads_and_the_process_are_json_too(tmp_path):
    ran = python(CRASHING.format("info", "auto"), tmp_path)

    _, *crashes = map(json.loads, ran.stderr.splitlines())
    assert [crash["exception"].endswith("in fail") for crash in crashes] == [True] * 3
    assert (ran.returncode, ran.stdout) == (1, "") and "marmalade" not in ran.stderr


@pytest.mark.parametrize(("level", "quotes"), [("info", False), ("debug", True)])
def test_text_is_safe_on_a_terminal_and_only_debug_quotes_messages(tmp_path, level, quotes):
    ran = python(CRASHING.format(level, "text"), tmp_path)

    assert ran.stderr.splitlines()[0].endswith(r"info    seen user_id='a\x1b[2J\nb' run_id=run_1")
    assert ("ValueError: marmalade" in ran.stderr) == quotes


EMBEDDING = """
import asyncio, logging, httpx, structlog
from news_agent import create_app

async def main():
    for app in (create_app(), create_app()):
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        async with app.router.lifespan_context(app):
            await client.post("/v1/runs", json={"user_id": "u", "query": "Any marmalade news?"})
            scraped = (await client.get("/metrics")).text
            assert (await client.get("/admin/status")).status_code == 404
    assert 'news_agent_runs_total{status="failed"} 2.0' in scraped
    assert not logging.root.handlers
    try:
        raise ValueError("marma" + "lade")
    except ValueError:
        structlog.get_logger().exception("crashed")

asyncio.run(main())
"""


def test_a_host_program_with_two_apps_and_no_logging_hears_only_of_trouble(tmp_path):
    nowhere = f"http://127.0.0.1:{free_port()}/mcp"

    ran = python(EMBEDDING, tmp_path, NEWS_AGENT_DATA_DIR=tmp_path, MCP_URI=nowhere)

    assert (ran.returncode, ran.stdout) == (0, ""), ran.stderr
    assert "mcp_server_down" in ran.stderr and "crashed\n    ValueError\n" in ran.stderr
    assert "marmalade" not in ran.stderr and "run_settled" not in ran.stderr

import base64
import json
import subprocess
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.api.calls import QUESTION
from tests.support.model import Gate, Reply
from tests.support.processes import clean_env, command
from tests.support.replies import judge


@asynccontextmanager
async def connect(api):
    async with (
        httpx.AsyncClient(headers=api.headers, timeout=60, trust_env=False) as http,
        streamable_http_client(f"{api.base_url}/mcp", http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        yield session


async def call(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.isError, result.content
    return result.structuredContent


async def test_the_tools_are_typed_described_and_take_no_user(api):
    async with connect(api) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
    read_only = {name for name, tool in tools.items() if tool.annotations.readOnlyHint}
    assert read_only == {
        "check_claims",
        "get_brief",
        "list_briefs",
        "export_brief",
        "list_documents",
        "search_briefs",
        "get_claims",
    }
    assert tools.keys() - read_only == {
        "ask",
        "check_draft",
        "recheck_answer",
        "add_document",
        "create_brief",
        "approve_brief",
        "edit_brief",
        "deep_researcher_research",
    }
    for tool in tools.values():
        assert tool.outputSchema["properties"]
        for name, schema in tool.inputSchema["properties"].items():
            assert "user" not in name
            assert schema["description"]


async def test_ask_reports_progress_continues_its_thread_and_ignores_blank_options(api):
    progress = []
    unwanted = {"as_of": "", "depth": None}

    async def note(done, total, message):
        progress.append((done, message))

    async with connect(api) as session:
        result = await session.call_tool("ask", {"query": QUESTION}, progress_callback=note)
        first = result.structuredContent
        await call(session, "ask", query="Thanks", thread_id=first["thread_id"], **unwanted)
    assert json.loads(result.content[0].text) == first
    assert first["sources"][0]["url"] in first["text"]
    assert len(progress) >= 3
    assert progress == sorted(progress)
    assert len(api.get(f"/v1/threads/{first['thread_id']}").json()["messages"]) == 4


async def test_a_brief_is_planned_approved_listed_and_exported(api):
    async with connect(api) as session:
        waiting = await call(session, "create_brief", query=QUESTION, approve_plan=True)
        assert (waiting["status"], waiting["text"]) == ("waiting", None)
        assert "approve_brief" in waiting["next_step"]
        brief = await call(session, "approve_brief", id=waiting["id"], questions=[QUESTION])
        assert (brief["status"], brief["plan"]) == ("succeeded", [QUESTION])
        listed = await call(session, "list_briefs")
        assert [item["id"] for item in listed["items"]] == [brief["id"]]
        assert "Port Veldra" in (await call(session, "export_brief", id=brief["id"]))["text"]
        sheet = await session.call_tool("export_brief", {"id": brief["id"], "format": "xlsx"})
        assert base64.b64decode(sheet.content[1].resource.blob).startswith(b"PK")


async def test_deep_research_returns_the_report_and_knows_the_context(api, model):
    arguments = {"query": QUESTION, "conversation_context": "We follow the grain trade."}
    async with connect(api) as session:
        result = await session.call_tool("deep_researcher_research", arguments)
    [run] = api.get("/v1/runs").json()["items"]
    assert result.content[0].text == run["answer"]["text"]
    assert any("grain trade" in request.prompt for request in model.requests)


async def test_behind_a_gateway_long_work_returns_an_id_for_another_connection(gateway, model):
    gate = Gate()
    model.script("writer", Reply(gate=gate))
    async with connect(gateway) as session:
        result = await call(session, "deep_researcher_research", query=QUESTION)
    assert result["status"] in ("queued", "running")
    assert result["id"] in result["next_step"]
    gate.release()
    async with connect(gateway) as session:
        while result["status"] != "succeeded":
            result = await call(session, "get_brief", id=result["id"])
    assert "Port Veldra" in result["text"]


async def test_claims_are_checked(api):
    text = "The port closed for 12 days."
    async with connect(api) as session:
        result = await call(session, "check_claims", claims=[text], sources=[{"text": text}])
    assert [claim["verdict"] for claim in result["claims"]] == ["supported"]


async def test_failures_are_tool_errors_that_start_with_their_code(api, anonymous, web):
    web.fail_searches(400)
    theirs = anonymous.post("/v1/runs", json={"user_id": "other", "query": "Hello"})
    research = "deep_researcher_research"
    async with connect(api) as session:
        for tool, arguments, beginning in [
            (research, {"query": "ab"}, "invalid_request: query"),
            (research, {"query": "a" * 2001}, "invalid_request: query"),
            (research, {"query": "port", "search_depth": "auto"}, "invalid_request: search_depth"),
            ("ask", {"query": "a\x00"}, "invalid_request: query"),
            ("ask", {"query": "a", "include_domains": ["BBC"]}, "invalid_request: include_domains"),
            ("ask", {"query": "a" * 100_001}, "limit_exceeded"),
            ("ask", {"query": QUESTION}, "search_unavailable"),
            ("get_brief", {"id": theirs.headers["x-run-id"]}, "not_found"),
            ("guess", {}, "Unknown tool"),
        ]:
            result = await session.call_tool(tool, arguments)
            assert result.isError
            assert result.content[0].text.startswith(beginning)


@pytest.mark.parametrize(
    "params", [{"name": "ask", "arguments": {"query": "\ud800"}}, {"name": "\ud800"}]
)
def test_a_lone_surrogate_gets_an_error_and_not_silence(api, params):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    assert '"isError":true' in api.post("/mcp", content=body, headers=headers).text


async def test_stdio_serves_the_same_tools(agent_settings, news, tmp_path):
    env = clean_env(agent_settings | {"NEWS_AGENT_DATA_DIR": tmp_path})
    child = StdioServerParameters(
        command=command("news-agent"), args=["mcp"], env=env, cwd=tmp_path
    )
    noise = []

    async def note(message):
        noise.append(message)

    async with stdio_client(child) as pipes, ClientSession(*pipes, message_handler=note) as session:
        await session.initialize()
        assert "Port Veldra" in (await call(session, "ask", query=QUESTION))["text"]
    assert noise == []


def test_stdio_answers_a_lone_surrogate_and_takes_a_number_as_a_thread(agent_settings, tmp_path):
    env = clean_env(agent_settings | {"NEWS_AGENT_DATA_DIR": tmp_path})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    requests = {
        "initialize": hello | {"clientInfo": {"name": "test", "version": "1"}},
        "tools/call": {"name": "ask", "arguments": {"query": "Hello \ud800", "thread_id": 7}},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([command("news-agent"), "mcp"], env=env, cwd=tmp_path, **pipes) as server:
        for method, params in requests.items():
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
    assert reply["result"]["structuredContent"]["thread_id"] == "7"


async def test_ask_can_be_strict(api, model):
    model.script("writer", "Some 950 pirates have seized the harbour [1].")
    model.script("SentenceChecks", judge({"pirates": "unsupported"}))
    async with connect(api) as session:
        marked = await call(session, "ask", query=QUESTION)
        strict = await call(session, "ask", query=QUESTION, checking="strict")
    assert "950" in marked["text"] and "950" not in strict["text"]


async def test_check_claims_takes_a_whole_text(api):
    text = "The port closed for 12 days. Two cranes were damaged."
    async with connect(api) as session:
        checked = await call(session, "check_claims", claims=text, sources=[{"text": text}])
    assert len(checked["claims"]) == 2


async def test_on_loopback_a_client_that_names_no_user_is_the_local_one(anonymous):
    async with connect(anonymous) as session:
        run = await call(session, "ask", query=QUESTION)
    assert anonymous.get(f"/v1/runs/{run['id']}", headers={"X-User-Id": "local"}).is_success


async def test_a_reused_brief_says_so(api):
    async with connect(api) as session:
        first, second = [await call(session, "create_brief", query=QUESTION) for _ in range(2)]
    assert (first["cached_at"], "reused" in first["text"]) == (None, False)
    assert second["cached_at"]
    assert "reused" in second["text"]

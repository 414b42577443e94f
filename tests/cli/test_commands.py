"""The commands against a running service, with their output piped."""

import json

import pytest
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client

from tests.client.gateway import Gateway, bad_gateway, forward, reply
from tests.client.story import FACT, QUESTION
from tests.support.processes import command, free_port


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_ask_prints_the_answer_and_reports_progress_apart(cli, there, user):
    result = cli("ask", *QUESTION.split(), *there)
    (run,) = user.get("/v1/runs").json()["items"]
    assert (result.exit_code, result.stdout) == (0, run["answer"]["text"] + "\n")
    assert "get_latest_news" in result.stderr
    assert f"--thread {run['thread_id']}" in result.stderr


def test_json_is_the_whole_log_and_the_question_may_be_piped(cli, there, user):
    events = lines(cli("ask", "--json", "--thread", "t7", *there, input=f"{QUESTION}\n"))
    assert events[0]["thread_id"] == "t7"
    assert [event["type"] for event in events] == [
        event["type"] for event in user.follow(events[0]["run_id"])
    ]


def test_flags_and_credentials_reach_the_service(cli):
    flags = "--days 3 --as-of 2026-01-02 --include-domain a.example --include-domain b.example"
    with Gateway(reply(b"", 401)) as gateway:
        settings = {"NEWS_AGENT_URL": gateway.url, "NEWS_AGENT_API_KEY": "key"}
        result = cli("ask", "News?", *flags.split(), "--header", "X-Team: desk", **settings)
    (seen,) = gateway.seen
    body = json.loads(seen.body)
    assert (body["days"], body["as_of"]) == (3, "2026-01-02")
    assert body["include_domains"] == ["a.example", "b.example"]
    assert (seen.headers["Authorization"], seen.headers["X-Team"]) == ("Bearer key", "desk")
    assert result.exit_code == 3


def test_the_gateway_secret_stays_on_this_machine(cli):
    with Gateway(otherwise=reply({"items": []})) as gateway:
        settings = {"NEWS_AGENT_GATEWAY_SECRET": "secret", "http_proxy": gateway.url}
        for url in (gateway.url, "http://news.example"):
            cli("threads", "--url", url, **settings, no_proxy="", NO_PROXY="")
    assert [seen.headers["X-Gateway-Secret"] for seen in gateway.seen] == ["secret", None]


def test_exit_codes_tell_outcomes_apart(cli, there, web):
    assert cli("ask", "Any news on the glacier of Mount Orrin?", *there).exit_code == 5
    refused = cli("ask", QUESTION, "--days", "0", *there)
    assert (refused.exit_code, "days" in refused.stderr) == (2, True)
    assert cli("ask", " ", *there).exit_code == 2
    assert cli("ask", QUESTION, "--url", f"http://127.0.0.1:{free_port()}").exit_code == 4
    web.fail_searches()
    failed = cli("ask", QUESTION, *there)
    assert (failed.exit_code, failed.stdout) == (4, "")
    assert "search_unavailable" in failed.stderr


@pytest.mark.parametrize("name", ["serve", "doctor", "prune"])
def test_a_mistyped_setting_is_named(cli, name):
    result = cli(name, NEWS_AGENT_PROT="8080")
    assert result.exit_code == 3
    assert "Did you mean NEWS_AGENT_PORT?" in result.stderr


def test_a_piped_chat_is_one_thread_that_is_listed_shown_and_deleted(cli, there, model, tmp_path):
    script = f"\ufeff{QUESTION}\r\n/quotes\n/good\nThanks!\n/export TXT\n".encode() + b"/dance \xe9"
    result = cli("chat", *there, input=script)
    assert f"supported: {FACT}" in result.stdout
    assert FACT in next(tmp_path.glob("*.txt")).read_text()
    assert (result.exit_code, "no command /dance" in result.stderr) == (2, True)

    (thread,) = lines(cli("threads", "--json", *there))
    assert cli("threads", *there).stdout.startswith(thread["id"])
    model.script("FetchDecision", {"fetch": False})
    assert cli("threads", "reopen", *there, input="Hello\n").exit_code == 0
    said = [m["content"] for m in lines(cli("threads", "show", "--json", *there))[::2]]
    assert said == [QUESTION, "Thanks!", "Hello"]

    assert cli("threads", "delete", *there).exit_code == 2
    assert cli("threads", "delete", thread["id"], *there).exit_code == 0
    assert cli("threads", *there).stdout == ""


def test_a_waiting_brief_is_resumed_and_revised(cli, there, user):
    run_id = user.ask(QUESTION, kind="brief").run_id
    assert FACT in cli("brief", "--resume", run_id, *there).stdout
    events = lines(cli("brief", "Make it shorter", "--revise", run_id, "--json", *there))
    assert [event["answer"]["version"] for event in events if "answer" in event] == [2]


@pytest.mark.parametrize("action", ["--resume run_1", "Shorter --revise run_1"])
@pytest.mark.parametrize(
    "flag", ["--days 0", "--fresh", "--thread t", "--exclude-domain a.example"]
)
def test_an_earlier_brief_refuses_the_flags_of_a_new_run(cli, action, flag):
    with Gateway() as gateway:
        result = cli("brief", *action.split(), *flag.split(), "--url", gateway.url)
    assert (result.exit_code, gateway.seen) == (2, [])
    assert f"Leave out {flag.split()[0]}," in result.stderr


def test_export_takes_the_latest_answer_and_overwrites_only_what_is_named(
    cli, there, user, model, tmp_path
):
    assert cli("export", *there).exit_code == 2
    user.ask(QUESTION)
    model.script("FetchDecision", {"fetch": False})
    user.ask("Thanks!")
    first, second = (tmp_path / cli("export", *there).stdout.strip() for _ in range(2))
    assert first != second
    assert FACT in first.read_text()
    assert cli("export", "-o", "-", *there).stdout == second.read_text()

    cli("export", "--thread", "t", "-o", "Talk.HTML", *there)
    assert "<html" in (tmp_path / "Talk.HTML").read_text()
    assert "pptx" in cli("export", "-f", "mp4", *there).stderr
    for output in ("nowhere/a.md", "nowhere/"):
        assert "Cannot write" in cli("export", "-o", output, *there).stderr


def test_doctor_says_whether_a_service_lets_you_in(cli, there):
    assert cli("doctor", *there).exit_code == 0
    with Gateway(reply(b"", 401)) as gateway:
        result = cli("doctor", "--url", gateway.url)
    assert (result.exit_code, "NEWS_AGENT_API_KEY" in result.stdout) == (1, True)


async def test_mcp_relays_to_a_service_and_outlives_a_failed_request(there, agent, user, tmp_path):
    with Gateway(forward, bad_gateway(), service=agent.url) as gateway:
        arguments = ["mcp", "--url", gateway.url, "--user", user.name]
        relay = StdioServerParameters(command=command("news-agent"), args=arguments, cwd=tmp_path)
        async with stdio_client(relay) as streams, ClientSession(*streams) as session:
            await session.initialize()
            with pytest.raises(McpError, match="502"):
                await session.list_tools()
            tools = {tool.name: tool for tool in (await session.list_tools()).tools}
            (argument,) = tools["ask"].inputSchema["required"]
            result = await session.call_tool("ask", {argument: QUESTION})
    assert FACT in result.content[0].text
    assert len(user.get("/v1/runs").json()["items"]) == 1


def test_asking_for_a_brief_in_a_chat_starts_one(cli, there, user, model):
    model.script("FetchDecision", {"task": "brief"})
    result = cli("chat", *there, input=f"Write a brief about this: {QUESTION}\n")
    (run,) = user.get("/v1/runs").json()["items"]
    assert (run["kind"], run["status"]) == ("brief", "succeeded")
    assert FACT in result.stdout

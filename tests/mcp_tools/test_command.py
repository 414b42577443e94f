"""`news-tools` as a process: both transports, its refusals, and its end."""

import json
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from mcp_tools.errors import ErrorCode
from mcp_tools.settings import Settings
from mcp_tools.tools import open_tools
from news_agent.settings import Settings as AgentSettings
from news_agent.tools.servers import news_server
from news_common.files import ConfigError
from tests.mcp_tools.calls import message, outcome, rpc, titles
from tests.support.agent import ToolsServer
from tests.support.processes import clean_env, command, wait_until
from tests.support.web import Article


def run(folder, env, *arguments):
    return subprocess.run(
        [command("news-tools"), *arguments],
        env=clean_env(env),
        cwd=folder,
        input="",
        capture_output=True,
        text=True,
        timeout=90,
    )


async def test_the_official_client_lists_and_calls_both_tools_over_stdio(web, tmp_path):
    url = web.add(Article("Port strike", "The port closed."))
    server = StdioServerParameters(command=command("news-tools"), env=web.env(), cwd=tmp_path)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        listed = (await session.list_tools()).tools
        found = await session.call_tool("get_latest_news", {"query": "strike"})
        page = await session.call_tool("scrape_website", {"url": url})
    assert {
        t.name: (next(iter(t.inputSchema["properties"])), t.inputSchema["required"]) for t in listed
    } == {
        "get_latest_news": ("query", ["query"]),
        "scrape_website": ("url", ["url"]),
    }
    assert titles(found.structuredContent) == ["Port strike"]
    assert json.loads(page.content[0].text) == page.structuredContent


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("end", ["input closes", "killed"])
def test_no_process_is_left_behind(web, tmp_path, end):
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    web.add(Article("Port strike", "The port closed."))
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    requests = [
        {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello},
        message("get_latest_news", {"query": "strike \ud800"}),
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [command("news-tools")], env=clean_env(web.env()), cwd=tmp_path, text=True, **pipes
    ) as server:
        for request in requests:
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
        assert titles(outcome(reply["result"])) == ["Port strike"]
        workers = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        assert len(workers) == 2
        server.kill() if end == "killed" else server.stdin.close()
        assert server.wait(30) == (-9 if end == "killed" else 0)
        wait_until(lambda: not any(map(running, workers)), what="the parsers to end")
        assert server.stderr.read() == ""


def test_http_admits_only_the_token_and_known_hosts(web, http_client):
    settings = {"NEWS_TOOLS_TOKEN": "secret", "NEWS_TOOLS_ALLOWED_HOSTS": "tools"}
    with ToolsServer(web.env() | settings) as server:
        url = server.ready().env["MCP_URI"]

        def status(**headers):
            return http_client.post(
                url, **rpc("get_latest_news", {"query": "a"}, **headers)
            ).status_code

        assert http_client.post(url).json()["code"] == "unauthenticated"
        token = {"Authorization": "Bearer secret"}
        assert (status(), status(Authorization="Bearer wrong"), status(**token)) == (401, 401, 200)
        assert (status(Host="tools:8000", **token), status(Host="Tools", **token)) == (200, 200)
        assert status(Host="other.example", **token) == 421
        assert status(Origin="https://other.example", **token) == 403


def test_a_command_that_cannot_start_says_why_in_one_line(web, tmp_path):
    port = web.url.rpartition(":")[2]
    for env, arguments, cause in [
        ({"NEWS_TOOLS_PROVIDER": "gdelt"}, [], "Did you mean NEWS_TOOLS_PROVIDERS?"),
        ({}, ["--http", "--port", port], f"Port {port} is in use"),
        ({}, ["--http", "--host", "0.0.0.0", "--port", port], "without NEWS_TOOLS_TOKEN"),
    ]:
        ended = run(tmp_path, web.env() | env, *arguments)
        [line] = ended.stderr.splitlines()
        assert (ended.returncode, ended.stdout) == (2, "")
        assert cause in line


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"providers": ["bing"]}, "no provider 'bing'. Choose from tavily"),
        ({"providers": ["demo", "tavily"]}, "cannot be combined"),
        ({"providers": ["brave"]}, "BRAVE_API_KEY"),
        ({"providers": ["searxng"]}, "NEWS_TOOLS_SEARXNG_URL"),
        ({"providers": ["feeds"]}, "NEWS_TOOLS_FEEDS"),
        ({"providers": ["archive"], "archive": "missing.csv"}, "missing.csv does not exist"),
        ({"rates": ["tavily=fast"]}, "NEWS_TOOLS_RATES"),
    ],
)
async def test_a_provider_that_cannot_work_is_refused_at_the_start(web, changes, cause):
    with pytest.raises(ConfigError, match=cause):
        async with open_tools(Settings.load(web.env(), **changes)):
            pass


def test_a_probe_tries_every_provider_and_an_archive_joins_the_defaults(web, tmp_path):
    (tmp_path / "a.txt").write_text("Port strike\n\nThe port closed.")
    env = {
        "NEWS_TOOLS_PROVIDERS": "",
        "NEWS_TOOLS_GDELT_URL": web.url,
        "NEWS_TOOLS_ARCHIVE": "a.txt",
    }
    ended = run(tmp_path, web.env() | env, "--probe")
    reports = [json.loads(line) for line in ended.stdout.splitlines()]
    assert [(r["provider"], r["ok"]) for r in reports] == [
        ("tavily", True),
        ("gdelt", False),
        ("archive", True),
    ]
    assert ended.returncode == 1


def test_the_manual_lists_every_setting_and_error_code():
    manual = (Path(__file__).parents[2] / "docs" / "tools-server.md").read_text(encoding="utf-8")
    names = [*Settings.variables(), *get_args(ErrorCode)]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_every_setting_reaches_the_agents_child_process():
    given = dict.fromkeys(Settings.variables(), "set")
    assert news_server(AgentSettings(), given).env == given

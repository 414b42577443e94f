"""The operator's own servers, from mcp_servers.json."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from news_agent.contract.errors import NewsAgentError
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.tools.servers import read_servers
from news_common.files import ConfigError
from tests.tools.conftest import OTHER_SERVER

EXAMPLE = Path(__file__).parents[2] / "examples" / "documents_server"


def write(folder, content, encoding="utf-8"):
    path = folder / "mcp_servers.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return path


async def test_only_allowed_tools_of_working_servers_are_offered(tmp_path, other_uri, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    env = {"OPENAI_API_KEY": "ours", "TAVILY_API_KEY": "ours", "LEDGER_KEY": "theirs"}
    servers = {
        "ledger": {
            "command": sys.executable,
            "args": [OTHER_SERVER],
            "env": {"KEY": "${LEDGER_KEY}"},
            "allowed_tools": ["act", "env.list"],
            "description": "The firm's ledger.",
        },
        "remote": {"url": other_uri, "allowed_tools": ["act", "misspelt"]},
        "missing": {"command": "./no-such-program", "allowed_tools": ["act"]},
        "crashing": {"command": "python", "args": ["-c", "exit(3)"], "allowed_tools": ["act"]},
    }
    settings = Settings(mcp_uri=other_uri, mcp_servers=write(tmp_path, {"mcpServers": servers}))

    async with Toolbox.open(settings, env) as toolbox:
        act, listing, remote = await toolbox.extra_tools()
        assert (act.name, remote.name) == ("ledger__act", "remote__act")
        assert re.fullmatch(r"ledger__env_list_\w{6}", listing.name)
        assert act.definition["function"]["description"] == "The firm's ledger."
        assert act.definition["function"]["parameters"]["required"] == ["order"]

        problems = {each.name: each.error for each in toolbox.health() if each.error}
        assert problems.keys() == {"remote", "missing", "crashing"}
        assert "misspelt" in problems["remote"]
        assert "cannot be run" in problems["missing"]

        (done,) = await toolbox.call("ledger__act", {"order": "sum"})
        assert (done.text, done.private) == (f"Done in {tmp_path.resolve()}.", True)
        assert (done.source.origin, done.source.url) == ("ledger__act", None)

        (variables,) = await toolbox.call(listing.name, {})
        assert "KEY=theirs" in variables.text.splitlines()
        assert "=ours" not in variables.text

        for name, arguments, message in [
            ("ledger__act", {"order": "fail"}, "^The ledger is locked"),
            ("ledger__act", {}, "order"),
            ("ledger__scrape_website", {"link": "x"}, "No tool"),
            ("missing__act", {}, "cannot be run"),
        ]:
            with pytest.raises(NewsAgentError, match=message) as failure:
                await toolbox.call(name, arguments)
            assert failure.value.code == "tool_failed"


async def test_the_example_serves_its_folder_and_nothing_else(tmp_path, other_uri):
    example = shutil.copytree(EXAMPLE, tmp_path / "example")
    (example / "outside.md").write_text("Veldmar port")
    (example / "documents" / "link.md").symlink_to(example / "outside.md")
    settings = Settings(mcp_uri=other_uri, mcp_servers=example / "mcp_servers.json")

    async with Toolbox.open(settings, {}) as toolbox:
        (found,) = await toolbox.call("documents__search_documents", {"query": "Veldmar ports"})
        assert found.source.title == "Shipping exposure (fictional sample)"
        assert "62% of its exports" in found.text

        (whole,) = await toolbox.call("documents__read_document", {"source": "energy-contracts.md"})
        assert whole.source.publisher == "energy-contracts.md"
        assert await toolbox.call("documents__search_documents", {"query": "zeppelin"}) == []
        for outside in ("../outside.md", "link.md"):
            with pytest.raises(NewsAgentError, match="no document"):
                await toolbox.call("documents__read_document", {"source": outside})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_written_for_another_client_is_read(tmp_path, encoding):
    servers = {
        "a": {"type": "stdio", "command": "bin/a", "env": {"PORT": 80}, "allowedTools": ["t"]},
        "off": {"disabled": True},
        "also-off": {"enabled": False, "command": "bin/b", "allowed_tools": ["t"]},
    }
    (server,) = read_servers(write(tmp_path, {"mcpServers": servers}, encoding), {}).values()
    assert (server.command, server.env) == (str(tmp_path.resolve() / "bin/a"), {"PORT": "80"})


def one(**entry):
    return {"servers": {"a": {"allowed_tools": ["t"], **entry}}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"servers": {\n"a": 1,}}', "line 2"),
        ('{"servers": {"a": {}, "a": {}}}', "given twice"),
        ([], '"servers"'),
        ({"server": {}}, '"servers"'),
        ({"servers": {"a": "npx"}}, "expected an object"),
        ({"servers": {"a__b": {}}}, "single underscores"),
        ({"servers": {"a": {"command": "x"}}}, "allowed_tools"),
        (one(), '"command" or "url"'),
        (one(command="x", url="http://localhost"), '"command" or "url"'),
        (one(url="localhost:80/?key=secret"), "url: must be an http"),
        (one(url="http://localhost", headers={"Key": "secret\n"}), "headers: Key"),
        (one(command="x", args="--secret"), "args"),
        (one(command="x", env={"KEY": "${UNSET}"}), "UNSET"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, content, message):
    with pytest.raises(ConfigError, match=message) as failure:
        read_servers(write(tmp_path, content), {})
    assert "mcp_servers.json" in str(failure.value)
    assert "secret" not in str(failure.value)

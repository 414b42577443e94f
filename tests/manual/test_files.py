"""The manual's settings, data files and sample output, as the product reads and writes them."""

import json
import os
import sys
import types
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from langchain_mcp_adapters.client import MultiServerMCPClient

from news_agent.contract.answers import TimelineEntry
from news_agent.exports import formats
from news_agent.exports.document import Document
from news_agent.exports.options import ExportOptions
from news_agent.models.prices import read_prices
from news_agent.models.servers import find_servers
from news_agent.settings import Settings
from news_agent.tools.servers import read_servers
from news_common.environment import environment
from tests.exports import readers, samples
from tests.support.agent import ToolsServer
from tests.support.manual import example, settings_in
from tests.support.processes import clean_env, command
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike

MODELS, TOOLS = "docs/models-and-tools.md", "docs/tools-server.md"


def test_secrets_come_from_their_files(tmp_path):
    (tmp_path / "openai").write_text("sk-mine\n")
    (tmp_path / "database").write_text("postgresql://db.example/news\n")
    written = example("docs/configuration.md", "_FILE=").replace("/run/secrets", str(tmp_path))
    (tmp_path / ".env").write_text(written)
    settings = Settings.load(environment(tmp_path / ".env"))
    assert settings.openai_api_key.get_secret_value() == "sk-mine"


def test_the_small_model_and_the_fallback_get_servers_of_their_own():
    servers = find_servers(Settings.load(settings_in(MODELS, "FALLBACK_MODEL")))
    assert {role: server.host for role, server in servers.items()} == {
        "main": "api.openai.com",
        "small": "127.0.0.1",
        "fallback": "api.anthropic.com",
    }


def test_both_default_models_get_a_price():
    settings = Settings.load(settings_in(MODELS, "MODEL_PRICES"))
    assert read_prices(settings.model_prices).keys() == {settings.main_model, settings.small_model}


def test_the_further_servers_are_read_with_their_secret(tmp_path):
    (file := tmp_path / "servers.json").write_text(example(MODELS, '"allowed_tools"'))
    servers = read_servers(file, {"WIKI_TOKEN": "mine"})
    assert servers["files"].command == "npx"
    assert servers["wiki"].headers == {"Authorization": "Bearer mine"}


def test_a_service_takes_the_allowances_and_the_channels(start_agent):
    agent = start_agent(
        **settings_in("docs/observability.md", "GROUP_ALLOWANCES"),
        NEWS_AGENT_GROUPS_HEADER="X-User-Groups",
        NEWS_AGENT_CHANNELS=example("docs/watches.md", "slack://").replace("TOKEN_", "T0KEN"),
    )

    def allowance(name, groups=""):
        with agent.user(name) as user:
            profile = user.get("/v1/me", headers={"X-User-Groups": groups}).json()
        return profile["allowance"] and profile["allowance"]["tokens"]

    assert allowance("anyone") == 200_000
    assert allowance("anyone", "research") == 2_000_000
    assert allowance("anyone", "editors") is None
    assert allowance("nightly-report") == 5_000_000
    with agent.user() as user:
        channels = user.get("/v1/channels").json()["items"]
    assert [one["name"] for one in channels] == ["desk", "markets"]


async def test_a_client_finds_the_archived_article_and_its_rating_over_http(tmp_path):
    line = example(TOOLS, '"Port reopens"').replace("https://…", "https://courier.example/port")
    (tmp_path / "articles.jsonl").write_text(line, "utf-8")
    (tmp_path / "ratings.csv").write_text(example(TOOLS, "domain,credibility"))
    settings = {
        "NEWS_TOOLS_PROVIDERS": "archive",
        "NEWS_TOOLS_ARCHIVE": tmp_path / "articles.jsonl",
        "NEWS_TOOLS_CREDIBILITY": tmp_path / "ratings.csv",
        "NEWS_TOOLS_CACHE_DIR": tmp_path / "cache",
        "NEWS_TOOLS_TOKEN": "secret",
    }
    written = example("README.md", '"url"')
    assert example(TOOLS, '"headers"').replace("HOST", "127.0.0.1") == written
    with ToolsServer(settings) as server:
        config = written.replace("8000", str(server.ready().port))
        async with session_of(config, transport="streamable_http") as session:
            result = await session.call_tool("get_latest_news", {"query": "port reopens"})
    (found,) = result.structuredContent["articles"]
    assert (found["title"], found["credibility"]) == ("Port reopens", "high")


def session_of(config, **more):
    ((name, server),) = json.loads(config)["mcpServers"].items()
    return MultiServerMCPClient({name: more | server}).session(name)


@pytest.mark.parametrize(
    ("page", "tool"), [("README.md", "get_latest_news"), ("docs/mcp.md", "ask")]
)
async def test_a_client_starts_the_server_that_its_configuration_names(page, tool, tmp_path):
    assert example(TOOLS, '"command"') == example("README.md", '"command"')
    env = {
        "PATH": Path(command("news-tools")).parent,
        "NEWS_TOOLS_PROVIDERS": "demo",
        "NEWS_TOOLS_CACHE_DIR": tmp_path,
        "NEWS_AGENT_DATA_DIR": tmp_path,
    }
    place = {"transport": "stdio", "args": [], "env": clean_env(env), "cwd": tmp_path}
    async with session_of(example(page, '"command"'), **place) as session:
        result = await session.call_tool(tool, {"query": "strike at Port Halvern"})
    assert not result.isError
    assert "(fictional)" in result.content[0].text


def test_the_request_for_data_gets_it(user, web, model):
    web.add(strike())
    model.script("writer", f"{STRIKE_FACT} [1].")
    model.script("AnswerData", {"dockers": 1200})
    body = json.loads(example("docs/extending.md", "output_schema"))
    assert user.ask(**body).answer["data"] == {"dockers": 1200}


def test_the_sample_error_is_what_a_blank_query_gets(user):
    shown = json.loads(example("docs/api.md", '"about:blank"'))
    user.headers["X-Request-Id"] = "mine"
    assert user.post("/v1/runs", json={"query": " "}).json() == shown | {"request_id": "mine"}


def test_the_sample_entry_of_a_timeline_has_the_real_fields():
    shown = json.loads(example("docs/watches.md", "superseded_by"))
    assert TimelineEntry(**shown).model_dump(mode="json") == shown


def test_the_new_export_format_lists_the_sources(monkeypatch):
    module = types.ModuleType(f"{formats.__name__}.bibliography")
    vars(module).update(Document=Document, ExportOptions=ExportOptions)
    exec(example("docs/exports.md", "def render"), vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    added = eval("{" + example("docs/exports.md", '"bib"') + "}", vars(formats))["bib"]
    # Under a name that the public type already has.
    monkeypatch.setitem(formats.FORMATS, "txt", added)
    assert readers.export([samples.chat()], "txt").decode().startswith(samples.source(1).title)


def test_the_mounted_service_answers(agent_settings, web, model, tmp_path, monkeypatch):
    web.add(strike())
    monkeypatch.setattr(
        os, "environ", clean_env(agent_settings | {"NEWS_AGENT_DATA_DIR": tmp_path})
    )
    monkeypatch.chdir(tmp_path)
    exec(example("docs/api.md", "app.mount"), names := {})
    asked = {"user_id": "u1", "query": STRIKE_QUESTION, "reply": "wait"}
    with TestClient(names["app"], "http://localhost") as client:
        assert STRIKE_FACT in client.post("/news/v1/runs", json=asked).json()["answer"]["text"]

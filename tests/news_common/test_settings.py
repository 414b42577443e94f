"""Settings, from `.env` files as people save them."""

import pytest

from news_agent.settings import Settings
from news_common.files import ConfigError
from news_common.settings import environment

CLEAN = "NEWS_AGENT_PORT=9000\nNEWS_AGENT_MAIN_MODEL=modèle\nOPENAI_API_KEY=\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in Settings.variables():
        monkeypatch.delenv(name, raising=False)

    def load(content):
        (path := tmp_path / ".env").write_bytes(content)
        return Settings.load(environment(path))

    return load


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode() + b"\x00",
        " export NEWS_AGENT_PORT = '9000' # why\n\nnews_agent_main_model=\"modèle\"  ".encode(),
    ],
)
def test_a_saved_file_reads_like_a_clean_one(load, content):
    settings = load(content)
    assert (settings.port, settings.main_model, settings.has_model) == (9000, "modèle", False)


def test_the_environment_wins_unless_it_is_empty(load, monkeypatch):
    monkeypatch.setenv("NEWS_AGENT_PORT", "9001")
    monkeypatch.setenv("NEWS_AGENT_MAIN_MODEL", "")
    settings = load(CLEAN.encode())
    assert (settings.port, settings.main_model) == (9001, "modèle")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("NEWS_AGENT_PROT=1", "Did you mean NEWS_AGENT_PORT"),
        ("NEWS_AGENT_PORT=eighty", "NEWS_AGENT_PORT: Input should be a valid integer"),
        ("MCP_URI=tools:8000", "MCP_URI: must be an http"),
        ("\n\nNEWS_AGENT_PORT 80", "line 3: expected NAME=value"),
    ],
)
def test_a_mistake_is_named(load, line, message):
    with pytest.raises(ConfigError, match=message):
        load(line.encode())


def test_names_that_an_orchestrator_injects_are_no_mistake():
    injected = {"NEWS_AGENT_SERVICE_HOST": "10.0.0.1", "NEWS_AGENT_PORT_80_TCP_PROTO": "tcp"}
    assert Settings.load(injected).host == "127.0.0.1"

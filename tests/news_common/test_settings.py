"""Settings, from `.env` files as people save them."""

import os
from unittest import mock

import pytest

from mcp_tools.settings import Settings as ToolsSettings
from news_agent.settings import Settings
from news_common.environment import environment
from news_common.files import ConfigError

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
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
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
        ("A=1\x00\x00", "holds NUL or other bytes that are not text"),
        ("MCP_URI=tools:8000", "MCP_URI: must be an http"),
        ("\n\nNEWS_AGENT_PORT 80", "line 3: expected NAME=value"),
        ("NEWS_AGENT_ADMIN_TOKEN=${NO_SUCH}", "line 1: NO_SUCH is not set"),
        ("NEWS_AGENT_ADMIN_TOKEN=$NO_SUCH", "line 1: NO_SUCH is not set"),
        ("BLANK=\nNEWS_AGENT_ADMIN_TOKEN=${BLANK}", "line 2: BLANK is not set"),
        ("NEWS_AGENT_ADMIN_TOKEN=${NO_SUCH:?why}", "line 1: write"),
        ("NEWS_AGENT_ADMIN_TOKN_FILE=x", "Did you mean NEWS_AGENT_ADMIN_TOKEN_FILE"),
        ("NEWS_AGENT_MAIN_MODEL_FILE=x", r"Did you mean NEWS_AGENT_MAIN_MODEL\?"),
        ("OPENAI_API_KEY_FILE=no-such", "OPENAI_API_KEY_FILE: Cannot read no-such"),
        ("OPENAI_API_KEY_FILE=/dev/null", "OPENAI_API_KEY_FILE: /dev/null is empty"),
        ("OPENAI_API_KEY=k\nOPENAI_API_KEY_FILE=x", "are both set"),
        ("NEWS_AGENT_GATEWAY_SECRET_OLD=x", "needs NEWS_AGENT_GATEWAY_SECRET too"),
    ],
)
def test_a_mistake_is_named(load, line, message):
    with pytest.raises(ConfigError, match=message):
        load(line.encode())


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("${OUTER}", "outer"),
        ('"${EARLIER}-${OUTER}"', "earlier-outer"),
        ("$OUTER", "outer"),
        ("${NO_SUCH:-default}", "default"),
        ("'${OUTER}'", "${OUTER}"),
        ("pa$$word$OUTER", "pa$$word$OUTER"),
    ],
)
def test_a_name_in_a_value_is_expanded(load, monkeypatch, written, meant):
    monkeypatch.setenv("OUTER", "outer")
    settings = load(f"EARLIER=earlier\nNEWS_AGENT_ADMIN_TOKEN={written}".encode())
    assert settings.admin_token.get_secret_value() == meant


def test_an_argument_wins_over_a_variable():
    env = {"NEWS_AGENT_PORT": "1", "MCP_URI": "http://tools/mcp"}
    settings = Settings.load(env, port=2, mcp_uri=None)
    assert (settings.port, settings.mcp_uri) == (2, None)
    assert "log_level" not in settings.model_fields_set


@pytest.mark.parametrize("program", [Settings, ToolsSettings])
def test_every_secret_can_come_from_a_file(program, tmp_path):
    names = program.secret_variables()
    assert "NEWS_TOOLS_TOKEN" in names
    for name in names:
        (tmp_path / name).write_text(f"secret of {name}\r\n")
    settings = program.load({f"{name}_FILE": str(tmp_path / name) for name in names})
    for name in names:
        assert (
            getattr(settings, program.variables()[name]).get_secret_value() == f"secret of {name}"
        )


def test_what_kubernetes_injects_for_a_service_is_no_setting(load, monkeypatch):
    link = "tcp://10.0.0.1:80"
    endings = {"SERVICE_HOST": "10.0.0.1", "SERVICE_PORT": "80", "SERVICE_PORT_HTTP": "80"}
    endings |= {"PORT": link, "PORT_80_TCP": link, "PORT_80_TCP_PROTO": "tcp"}
    for service in ("NEWS_AGENT", "NEWS_TOOLS", "NEWS_AGENT_GATEWAY", "NEWS_AGENT_POSTGRES"):
        for ending, value in endings.items():
            monkeypatch.setenv(f"{service}_{ending}", value)
    assert load(b"").port == 8080
    assert load(b"NEWS_AGENT_PORT=9000").port == 9000
    assert ToolsSettings.load(dict(os.environ)).proxy is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("HTTPS_PROXY=socks5://proxy:1080", "HTTPS_PROXY: must be an http"),
        ("SSL_CERT_FILE=no-such.pem", "SSL_CERT_FILE: .*no-such.pem is not a readable PEM"),
        ("SSL_CERT_FILE=.env", "SSL_CERT_FILE: .* is not a readable PEM"),
    ],
)
def test_a_network_variable_that_cannot_be_honoured_is_refused(
    line, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(line)
    with mock.patch.dict(os.environ, clear=True), pytest.raises(ConfigError, match=message):
        Settings.load()

"""The compose file, and `make up` as far as it goes without Docker."""

import re
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
import yaml

from mcp_tools.settings import Settings as ToolsSettings
from news_agent.settings import Settings
from news_common.settings import environment
from tests.support.processes import clean_env

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
REQUIRED = set(re.findall(r"\$\{(\w+):\?", COMPOSE)) | {"NEWS_GATEWAY_KEYS"}


def secrets_of(settings):
    fields = settings.model_fields
    return {n for n, f in settings.variables().items() if "Secret" in str(fields[f].annotation)}


def test_only_the_gateway_is_published():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["gateway"]


def test_every_setting_of_the_tools_server_reaches_it():
    fixed = {f"NEWS_TOOLS_{name}" for name in ("CACHE_DIR", "TRUST_NETWORK", "ALLOWED_HOSTS")}
    assert ToolsSettings.variables().keys() - SERVICES["tools"]["environment"].keys() == fixed


def test_no_container_gets_anothers_secrets():
    agents, tools = secrets_of(Settings), secrets_of(ToolsSettings)
    for name in (tools - agents) | {
        "NEWS_GATEWAY_KEYS",
        "OAUTH2_PROXY_CLIENT_SECRET",
        "OAUTH2_PROXY_COOKIE_SECRET",
    }:
        assert SERVICES["agent-1"]["environment"][name] == ""
    for name in ("tools", "gateway", "sign-in", "postgres"):
        assert "env_file" not in SERVICES[name]
        assert (agents - tools).isdisjoint(SERVICES[name]["environment"])


@pytest.fixture
def make_up(tmp_path):
    """In a copy, with a `docker` that only notes its arguments."""
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    shutil.copy(ROOT / "Makefile", tmp_path)
    docker = tmp_path / "docker"
    docker.write_text('#!/bin/sh\necho "$*" >>calls\n[ "$2" != port ] || echo 0.0.0.0:8123\n')
    docker.chmod(0o755)
    env = clean_env({})
    env["PATH"] = f"{tmp_path}:{env['PATH']}"
    return lambda: subprocess.run(
        ["make", "up"], cwd=tmp_path, env=env, capture_output=True, text=True
    )


def test_make_up_writes_fresh_secrets_once_and_starts_the_stack(make_up, tmp_path):
    first = make_up()
    saved = environment(tmp_path / ".env")
    assert len({saved[name] for name in REQUIRED}) == len(REQUIRED) == 4
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    assert "compose up" in (tmp_path / "calls").read_text()
    key = saved["NEWS_GATEWAY_KEYS"].removeprefix("me:")
    curl = f"curl -N http://127.0.0.1:8123/news-agent-async/ -H 'Authorization: Bearer {key}'"
    assert curl in first.stdout
    assert curl in make_up().stdout
    assert environment(tmp_path / ".env") == saved


@pytest.mark.parametrize(
    "mine",
    [
        "POSTGRES_PASSWORD=mine",
        "\ufeffPOSTGRES_PASSWORD=mine\r\nNEWS_GATEWAY_SECRET=\r\nOPENAI_API_KEY=k",
        " export POSTGRES_PASSWORD = 'mine' #\n#NEWS_GATEWAY_KEYS=a:b\nNEWS_TOOLS_TOKEN=\"\"\n",
    ],
)
def test_make_up_keeps_what_is_there_and_fills_the_blanks(make_up, tmp_path, mine):
    file = tmp_path / ".env"
    file.write_bytes(mine.encode())
    assert make_up().returncode == 0
    written = file.read_bytes()
    assert written.startswith(mine.encode())
    assert written.count(b"\r\n") in (0, written.count(b"\n"))
    saved = environment(file)
    assert saved["POSTGRES_PASSWORD"] == "mine"
    assert all(len(saved[name]) >= 48 for name in REQUIRED - {"POSTGRES_PASSWORD"})


def test_make_up_leaves_a_file_that_compose_cannot_read_alone(make_up, tmp_path):
    mine = "OPENAI_API_KEY=k\n".encode("utf-16")
    (tmp_path / ".env").write_bytes(mine)
    assert "UTF-8" in make_up().stderr
    assert (tmp_path / ".env").read_bytes() == mine


def test_make_up_names_what_sign_in_lacks_and_then_adds_its_secret(make_up, tmp_path):
    file = tmp_path / ".env"
    file.write_text("OAUTH2_PROXY_OIDC_ISSUER_URL=https://login.example.org\n")
    for name, value in {
        "COMPOSE_PROFILES": "sign-in",
        "NEWS_AGENT_PUBLIC_URL": "https://news.example.org",
        "OAUTH2_PROXY_CLIENT_ID": "news",
        "OAUTH2_PROXY_EMAIL_DOMAINS": "example.org",
    }.items():
        assert f"Sign-in needs {name}" in make_up().stderr
        file.write_text(f"{file.read_text()}{name}={value}\n")
    assert make_up().returncode == 0
    assert len(environment(file)["OAUTH2_PROXY_COOKIE_SECRET"]) == 32

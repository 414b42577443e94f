"""The manual's commands for the gateway and the stack. No Docker runs, so a script stands in."""

import re
import shutil

import httpx
import psycopg
import pytest
import yaml
from psycopg.conninfo import conninfo_to_dict

from news_common.environment import environment
from tests.deploy.conftest import nginx, replica, shared_replica  # noqa: F401 - fixtures
from tests.deploy.exchanges import port_of
from tests.support.agent import Agent
from tests.support.gateway import Gateway
from tests.support.manual import ROOT, example, shell
from tests.support.postgres import LocalServer, programs
from tests.support.processes import free_port, wait_until
from tests.support.web import Reply

DEPLOYING, OPERATIONS = "docs/deploying.md", "docs/operations.md"
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
# It notes each call, and runs here what `exec` would run in a container.
DOCKER = """#!/bin/sh
echo "$*" >>calls
[ "$2" != port ] || echo 0.0.0.0:8080
[ "$2" = exec ] || exit 0
shift 2
[ "$1" != -T ] || shift
shift
exec "$@"
"""


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    for name in ("Makefile", "Dockerfile"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "docker").write_text(DOCKER)
    (tmp_path / "docker").chmod(0o755)
    return tmp_path


def calls(checkout):
    return [line.split() for line in (checkout / "calls").read_text().splitlines()]


@pytest.mark.usefixtures("nginx")
def test_the_gateway_runs_without_docker(checkout, tools_server):
    *starts, curl = example(DEPLOYING, "openssl rand").splitlines()
    # The reader waits until both are up, and ends them afterwards.
    script = "\n".join(
        [
            """trap 'kill $started; wait' EXIT""",
            *(line + ' started="$started $!"' * line.endswith("&") for line in starts),
            curl.replace("curl", "curl --fail --retry 60 --retry-delay 1 --retry-all-errors"),
        ]
    )
    script = script.replace("8080", str(free_port())).replace("8081", str(free_port()))
    settings = {"NEWS_AGENT_DATA_DIR": checkout / "data", **tools_server.env}
    assert '"items":[]' in shell(script, checkout, **settings)


@pytest.mark.usefixtures("nginx")
def test_a_reload_admits_both_keys_of_the_file(checkout, replica):  # noqa: F811
    replica.route("/v1/me", Reply({}))
    (file := checkout / "keys").write_text("someone:the-key-of-someone-else\n")
    settings = {"NEWS_GATEWAY_KEYS": "", "NEWS_GATEWAY_KEYS_FILE": file}
    with Gateway([port_of(replica)], {}, **settings) as gateway:
        gateway.ready()
        file.write_text(example(DEPLOYING, "markets-bot"))
        reload = example(DEPLOYING, "-s reload").replace("/deploy/", f"{ROOT}/deploy/")
        shell(
            reload,
            checkout,
            **gateway.settings | {"PATH": f"{checkout}:{gateway.settings['PATH']}"},
        )
        for key in re.findall(r"markets-bot:(\w+)", file.read_text()):
            asked = {"headers": {"X-API-Key": key}, "trust_env": False, "verify": False}
            wait_until(lambda asked=asked: httpx.get(f"{gateway.url}/v1/me", **asked).is_success)
    assert [request.headers["X-User-Id"] for request in replica.requests] == ["markets-bot"] * 2
    assert "/deploy" in str(SERVICES[calls(checkout)[0][2]]["volumes"])


def test_a_dump_restores_the_conversations_that_it_held(checkout, tools_server):
    with LocalServer() as server:
        with psycopg.connect(server.uri, autocommit=True) as admin:
            admin.execute("CREATE ROLE news LOGIN SUPERUSER")
            admin.execute("CREATE DATABASE news OWNER news")
        place = conninfo_to_dict(server.uri)
        client = {"PGHOST": place["host"], "PGPORT": place["port"]}
        uri = f"postgresql://news@{place['host']}:{place['port']}/news"
        settings = tools_server.env | {"POSTGRES_CHECKPOINTER_URI": uri}
        for program in ("pg_dump", "pg_restore", "dropdb", "createdb"):
            (checkout / program).symlink_to(programs() / program)

        with Agent(settings) as agent, agent.ready().user("ann") as user:
            user.ask("Hello", "earlier")
            shell(example(OPERATIONS, "pg_dump"), checkout, **client)
            user.ask("Hello", "later")
        shell(example(OPERATIONS, "pg_restore"), checkout, **client)
        with Agent(settings) as agent, agent.ready().user("ann") as user:
            assert [one["id"] for one in user.get("/v1/threads").json()["items"]] == ["earlier"]
            assert user.ask("Hello", "earlier").status == "succeeded"
    (stopped,) = (call[2:] for call in calls(checkout) if call[1] == "stop")
    assert {name for name in SERVICES if name.startswith("agent")} <= {*stopped} <= {*SERVICES}


def test_the_rolling_upgrade_replaces_each_container_of_our_image(checkout):
    shell(example(DEPLOYING, "compose build").replace("sleep 5", "true"), checkout)
    ours = {
        name for name, one in SERVICES.items() if one.get("build") == SERVICES["tools"]["build"]
    }
    assert {call[-1] for call in calls(checkout)[1:]} == ours


def test_the_images_for_a_cluster_are_built_from_folders_with_a_dockerfile(checkout):
    shell(example("docs/kubernetes.md", "docker build"), checkout)
    assert [(checkout / call[-1] / "Dockerfile").exists() for call in calls(checkout)] == [True] * 2


def test_the_override_changes_only_what_the_stack_has():
    for name, changes in yaml.safe_load(example(DEPLOYING, "&database"))["services"].items():
        assert changes.keys() <= SERVICES[name].keys()
        assert set(changes.get("environment", ())) <= SERVICES[name]["environment"].keys()


def test_make_up_takes_the_settings_for_sign_in(checkout):
    (checkout / ".env").write_text(example("docs/sign-in.md", "COMPOSE_PROFILES"))
    assert "News Agent is listening" in shell(example(DEPLOYING, "make up"), checkout)
    assert environment(checkout / ".env")["OAUTH2_PROXY_COOKIE_SECRET"]

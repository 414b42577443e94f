"""The manual's commands that install packages, in a fresh checkout: `make test-installs`."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from news_agent import Client
from tests.support.manual import ROOT, example, shell
from tests.support.processes import clean_env, free_port, wait_until
from tests.support.web import Reply

pytestmark = [pytest.mark.installs, pytest.mark.timeout(1200)]

QUESTION = "What will the strike at Port Halvern cost?"
ACTIVATE = ". .venv/bin/activate\n"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shell(f"git -C '{ROOT}' ls-files -z | tar -C '{ROOT}' --null -T - -cf - | tar -xf -", folder)
    return folder


@pytest.fixture(scope="module")
def installed(checkout):
    shell("make .venv/run.stamp", checkout)
    return checkout


@contextmanager
def serving(script, folder, probe="/readyz", port=None):
    """Run a script whose last line serves, on the demo's archive, and give its address."""
    port, log = port or free_port(), folder / "output.log"
    settings = {
        "NEWS_AGENT_PORT": port,
        "NEWS_AGENT_DATA_DIR": folder / "data",
        "NEWS_TOOLS_CACHE_DIR": folder / "cache",
        "NEWS_TOOLS_PROVIDERS": "demo",
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "true",
    }
    with log.open("w") as output:
        place = {"cwd": folder, "env": clean_env(settings), "start_new_session": True}
        running = subprocess.Popen(["sh", "-ec", script], stdout=output, stderr=output, **place)

    def answers():
        assert running.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(url + probe, trust_env=False).is_success

    url = f"http://127.0.0.1:{port}"
    try:
        wait_until(answers, 1100, url)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(running.pid, signal.SIGTERM)
        running.wait()


@pytest.mark.parametrize("target", ["demo", "run"])
def test_make_installs_and_serves_answers_and_the_desk(checkout, target):
    (line,) = re.findall(f"^make {target} .*", example("README.md", "make demo"), re.MULTILINE)
    with serving(line, checkout) as url, Client(url) as client:
        assert "million crowns" in client.ask(QUESTION).answer.text
        assert "<title>News Agent" in httpx.get(url, trust_env=False).text


def test_the_plug_in_installs_and_runs(installed):
    script = example("docs/extending.md", "pip install").replace("Acme Shipping", "Tessaly")
    with serving(script, installed) as url, Client(url) as client:
        assert "Tessaly" not in client.ask(QUESTION).answer.text


def test_the_extra_for_traces_sends_them(installed, web):
    web.route("/v1/traces", Reply(""))
    script = example("docs/observability.md", "[otel]").replace("http://localhost:4318", web.url)
    with serving(ACTIVATE + script, installed) as url, Client(url) as client:
        client.ask(QUESTION)
        wait_until(lambda: any(b"llm_node" in request.body for request in web.requests))


def test_langgraph_dev_runs_the_graph(installed):
    port = free_port()
    script = example("docs/langgraph.md", "langgraph dev").rstrip() + f" --no-browser --port {port}"
    asked = {"assistant_id": "news_agent", "input": {"query": QUESTION}}
    with serving(script, installed, "/ok", port) as url:
        reply = httpx.post(f"{url}/runs/wait", json=asked, timeout=120, trust_env=False)
    assert "million crowns" in reply.json()["answer"]["text"]


def test_the_local_judge_installs_and_confirms_a_paraphrase(installed):
    script = example("docs/checking.md", "[local-check]") + "make run"
    asked = {
        "claims": ["A storm shut the port."],
        "sources": [{"text": "The port closed because of a storm."}],
        "user_id": "me",
    }
    with serving(script, installed) as url:
        reply = httpx.post(f"{url}/v1/checks", json=asked, timeout=120, trust_env=False)
    (claim,) = reply.json()["claims"]
    assert (claim["verdict"], claim["checked_by"]) == ("supported", "local_model")


def test_the_pins_can_be_renewed(installed):
    shell(f"{ACTIVATE}pip install uv\n{example('CONTRIBUTING.md', 'uv pip compile')}", installed)
    assert re.search("^langgraph==", (installed / "requirements.txt").read_text(), re.MULTILINE)

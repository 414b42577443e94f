"""The commands with no running service. Each of these pays for a whole start."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.client.story import ARTICLE, QUESTION
from tests.support.model import Gate, Reply
from tests.support.processes import clean_env, command, free_port
from tests.support.web import Reply as WebReply

OTHER_SERVER = str(Path(__file__).parents[1] / "toolbox" / "other_server.py")


@pytest.fixture
def start(tmp_path, agent_settings, web, model):
    web.add(ARTICLE)
    folders = dict.fromkeys(["NEWS_AGENT_DATA_DIR", "NEWS_TOOLS_CACHE_DIR"], tmp_path)
    processes = []

    def start(*arguments, **settings):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        env = clean_env(agent_settings | folders | settings)
        argv = [command("news-agent"), *arguments]
        processes.append(subprocess.Popen(argv, env=env, cwd=tmp_path, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_ctrl_c_cancels_the_run_and_prune_clears_it_later(start, model):
    gate = Gate()
    model.script("writer", Reply(chunks=["So far ", gate]))
    asking = start("ask", QUESTION, "--json")
    assert gate.reached.wait(90)
    asking.send_signal(signal.SIGINT)
    events, notes = asking.communicate()
    assert json.loads(events.splitlines()[-1]) == {"type": "done", "status": "cancelled"}
    assert (asking.returncode, "Traceback" in notes) == (130, False)

    counts, _ = start("prune", "--days", "1e-9", "--json").communicate()
    assert json.loads(counts)["threads"] == 1


def test_doctor_names_each_fault_and_no_secret(start, web, model, tmp_path):
    key, password = "sk-model-key", "database-password"
    error = {"code": "invalid_api_key", "message": f"Incorrect API key: {key}"}
    model.script("writer", Reply(status=401, error=error))
    servers = {"notes": {"command": "no-such-program", "allowed_tools": ["search"]}}
    (tmp_path / "servers.json").write_text(json.dumps({"servers": servers}))
    nowhere = f"127.0.0.1:{free_port()}"
    settings = web.env() | {
        "MCP_URI": "",
        "NEWS_TOOLS_PROVIDERS": "tavily,searxng",
        "NEWS_TOOLS_SEARXNG_URL": f"http://{nowhere}",
        "POSTGRES_CHECKPOINTER_URI": f"postgresql://news:{password}@{nowhere}/news",
        "OPENAI_API_KEY": key,
        "NEWS_AGENT_MCP_SERVERS": "servers.json",
    }
    doctor = start("doctor", "--json", **settings)
    report, notes = doctor.communicate()

    findings = {finding["part"]: finding for finding in map(json.loads, report.splitlines())}
    working = {part for part, finding in findings.items() if finding["ok"]}
    assert working == {"small model", "tools server", "provider tavily"}
    for part, what_to_change in {
        "database": "POSTGRES_CHECKPOINTER_URI",
        "main model": "OPENAI_API_KEY",
        "provider searxng": "NEWS_TOOLS_",
        "MCP server notes": "servers.json",
    }.items():
        assert what_to_change in findings[part]["detail"]
    assert doctor.returncode == 1
    assert key not in report + notes
    assert password not in report + notes


def test_doctor_fails_a_server_that_lacks_an_allowed_tool(start, tmp_path):
    server = {
        "command": "python",
        "args": [OTHER_SERVER],
        "allowed_tools": ["act", "gone"],
    }
    (tmp_path / "servers.json").write_text(json.dumps({"servers": {"notes": server}}))
    report, _ = start("doctor", "--json", NEWS_AGENT_MCP_SERVERS="servers.json").communicate()
    [fault] = [finding for finding in map(json.loads, report.splitlines()) if not finding["ok"]]
    assert fault["part"] == "MCP server notes"
    assert "no tool named gone" in fault["detail"]


def test_the_command_that_doctor_advises_names_the_fault(start, tmp_path):
    broken = {"MCP_URI": "", "NEWS_TOOLS_PROVIDERS": "no-such-provider"}
    report, _ = start("doctor", **broken).communicate()
    [flag] = re.findall(r"`news-tools (\S+)`", report)
    argv, env = (
        [command("news-tools"), flag],
        clean_env(broken | {"NEWS_TOOLS_CACHE_DIR": tmp_path}),
    )
    advised = subprocess.run(argv, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert "NEWS_TOOLS_PROVIDERS" in advised.stderr


def test_doctor_fails_on_each_setting_that_stops_serve(start):
    broken = {"NEWS_AGENT_REQUIRED_PLUGINS": "nosuch", "NEWS_AGENT_HOST": "0.0.0.0"}
    doctor = start("doctor", "--json", **broken)
    findings = map(json.loads, doctor.communicate()[0].splitlines())
    faults = [finding["detail"].split()[0] for finding in findings if not finding["ok"]]
    assert (doctor.returncode, faults) == (1, list(broken))


def test_doctor_sends_a_refused_provider_to_its_key(start, web):
    web.route("/searxng/search", WebReply("Who are you?", 401))
    settings = {"NEWS_TOOLS_PROVIDERS": "searxng", "NEWS_TOOLS_SEARXNG_URL": f"{web.url}/searxng"}
    report, _ = start("doctor", "--json", **web.env() | settings, MCP_URI="").communicate()
    [fault] = [finding for finding in map(json.loads, report.splitlines()) if not finding["ok"]]
    assert fault["detail"].endswith("Check its API key.")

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

OTHER_SERVER = str(Path(__file__).parents[1] / "tools" / "other_server.py")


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
    # The first event shows that the command knows which run to cancel.
    assert asking.stdout.readline()
    assert gate.reached.wait(90)
    asking.send_signal(signal.SIGINT)
    events, notes = asking.communicate()
    assert json.loads(events.splitlines()[-1]) == {"type": "done", "status": "cancelled"}
    assert (asking.returncode, "Traceback" in notes) == (130, False)

    counts, _ = start("prune", "--days", "1e-9", "--json").communicate()
    assert json.loads(counts)["threads"] == 1


def test_serve_stops_on_a_mistyped_setting_of_its_tools(start, tmp_path):
    (tmp_path / "email.py").write_text("raise SystemExit('The working folder was imported.')")
    serving = start("serve", "--port", "0", MCP_URI="", NEWS_TOOLS_PROVIDERS="tavilly")
    welcome, notes = serving.communicate()
    assert (serving.returncode, welcome) == (3, "")
    assert "there is no provider 'tavilly'" in notes and "Traceback" not in notes


def test_doctor_names_each_fault_and_no_secret(start, web, model, tmp_path):
    key, password = "sk-model-key", "database-password"
    error = {"code": "invalid_api_key", "message": f"Incorrect API key: {key}"}
    model.script("writer", Reply(status=401, error=error))
    web.route("/brave/res/v1/news/search", WebReply("Who are you?", 401))
    servers = {
        "notes": {"command": "no-such-program", "allowed_tools": ["search"]},
        "desk": {"command": "python", "args": [OTHER_SERVER], "allowed_tools": ["act", "gone"]},
    }
    (tmp_path / "servers.json").write_text(json.dumps({"servers": servers}))
    nowhere = f"127.0.0.1:{free_port()}"
    settings = web.env() | {
        "MCP_URI": "",
        "NEWS_TOOLS_PROVIDERS": "tavily,searxng,brave",
        "NEWS_TOOLS_BRAVE_URL": f"{web.url}/brave",
        "BRAVE_API_KEY": key,
        "NEWS_TOOLS_SEARXNG_URL": f"http://{nowhere}",
        "POSTGRES_CHECKPOINTER_URI": f"postgresql://news:{password}@{nowhere}/news",
        "OPENAI_API_KEY": key,
        "NEWS_AGENT_MCP_SERVERS": "servers.json",
        "NEWS_AGENT_REQUIRED_PLUGINS": "nosuch",
        "NEWS_AGENT_HOST": "0.0.0.0",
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
        "provider brave": "Check its API key.",
        "MCP server notes": "servers.json",
        "MCP server desk": "no tool named gone",
        "plug-ins": "NEWS_AGENT_REQUIRED_PLUGINS",
        "address": "NEWS_AGENT_HOST",
    }.items():
        assert what_to_change in findings[part]["detail"]
    assert doctor.returncode == 1
    assert key not in report + notes
    assert password not in report + notes


def test_doctor_does_not_pass_a_search_that_finds_nothing(start, web):
    web.route("/search", WebReply({"results": []}))
    report, _ = start("doctor", "--json").communicate()
    [search] = [one for one in map(json.loads, report.splitlines()) if one["part"] == "search"]
    assert not search["ok"] and "found no article" in search["detail"]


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

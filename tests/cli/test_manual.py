"""The manual's examples, and the line that `serve` prints, as a newcomer would paste them."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.client.manual import USUAL_URL, examples
from tests.support.processes import Process, clean_env, command, free_port, wait_until


def shell(script, folder, **settings):
    path = os.pathsep.join([str(Path(command("news-agent")).parent), os.environ["PATH"]])
    env = clean_env({"PATH": path, "no_proxy": "127.0.0.1"} | settings)
    ran = subprocess.run(["sh", "-ec", script], env=env, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    # The demo must keep away from the real tools and database, so these would break it.
    nowhere = f"127.0.0.1:{free_port()}"
    settings = {
        "MCP_URI": f"http://{nowhere}/mcp",
        "POSTGRES_CHECKPOINTER_URI": f"postgresql://{nowhere}/news",
        "NEWS_AGENT_DATA_DIR": folder,
        "NEWS_TOOLS_CACHE_DIR": tmp_path_factory.mktemp("cache"),
    }
    with Process([command("news-agent"), "serve", "--demo", "--port", "0"], settings) as demo:
        demo.curl = wait_until(lambda: re.search("curl .*'\n", demo.output), 90, "a curl line")[0]
        demo.url = re.search(r"listening on (\S+)", demo.output)[1]
        demo.folder, demo.settings = folder, settings
        yield demo


def test_the_printed_curl_line_gets_an_answer(demo, tmp_path):
    *_, answer, done = map(json.loads, shell(demo.curl, tmp_path).splitlines())
    assert done == {"type": "done", "status": "succeeded"}
    assert "Port Halvern" in answer["node_output"]
    assert "fictional" in answer["node_output"]
    assert [path.name for path in demo.folder.iterdir()] == ["demo"]


@pytest.mark.parametrize("example", examples("python", "Client"), ids=lambda _: "")
def test_the_client_examples_run(demo, example, capsys):
    exec(example.replace(USUAL_URL, demo.url), {})
    assert "Port Halvern" in capsys.readouterr().out


def test_the_terminal_example_runs_beside_the_service(demo, tmp_path):
    (example,) = examples("sh", "news-agent")
    output = shell(example.replace(USUAL_URL, demo.url), tmp_path, **demo.settings)
    assert "quoted: " in output
    assert "Port Halvern" in (tmp_path / "brief.html").read_text()
    assert output.splitlines()[-1].startswith("thread_")

"""Real JavaScript clients, unmodified. npm installs them into a temporary folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.api.calls import QUESTION
from tests.support.manual import USUAL_URL, example

pytestmark = pytest.mark.skipif(
    not (shutil.which("npm") or os.environ.get("CI")), reason="Node.js and npm are not installed."
)


def run(folder, *command, **env):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    shutil.copytree(Path(__file__).with_name("node"), folder, dirs_exist_ok=True)
    run(folder, "npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")
    yield folder
    shutil.rmtree(folder)


def assert_cited(turn):
    assert "[1]" in turn["text"]
    assert turn["urls"][0] in turn["text"]


def test_the_vercel_ai_sdk_completes_cited_turns(project, agent, news, model):
    model.script("AnswerData", {"port": "Port Veldra"})
    env = {"OPENAI_BASE_URL": f"{agent.url}/v1", "OPENAI_API_KEY": "unused"}
    result = json.loads(run(project, "node", "vercel.js", QUESTION, **env))
    assert (result["errors"], result["data"]) == ([], {"port": "Port Veldra"})
    for turn in result["turns"]:
        assert_cited(turn)
        assert turn["finish"] == "stop"
    # The SDK sends an earlier reply only as its id.
    first, second, _ = model.calls("FetchDecision")
    assert "two cranes" in second.prompt
    assert "two cranes" not in first.prompt

    (project / "sdk.js").write_text(
        example("docs/openai.md", "generateText") + "console.log(text);"
    )
    assert "[1]" in run(project, "node", "sdk.js", **env)


def test_a_generated_typescript_client_compiles_and_runs_a_turn(project, api):
    (project / "openapi.json").write_text(api.get("/openapi.json").text, encoding="utf-8")
    tools = project / "node_modules" / ".bin"
    run(project, tools / "openapi-typescript", "openapi.json", "-o", "schema.d.ts")
    options = ["--strict", "--module", "nodenext", "--target", "es2022"]
    url = str(api.base_url).rstrip("/")
    (project / "manual.ts").write_text(
        example("docs/api.md", "createClient").replace(USUAL_URL, url)
    )
    run(project, tools / "tsc", *options, "generated.ts", "manual.ts")
    assert "[1]" in run(project, "node", "manual.js")
    assert_cited(json.loads(run(project, "node", "generated.js", url, api.name, QUESTION)))

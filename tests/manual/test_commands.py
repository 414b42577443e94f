"""The manual's examples, and the line that `serve` prints, as a newcomer would paste them."""

import json
import re
import shutil

import pytest

from news_agent import Client
from tests.support.manual import ROOT, USUAL_URL, blocks, example, examples, shell
from tests.support.model import Reply
from tests.support.processes import Process, command, free_port, wait_until

# Other tests run the examples of these pages. A backup is of the local database, not the demo's.
ELSEWHERE = {"api.md", "tutorial.md", "operations.md"}
ONLY_CALLS = re.compile(r"(?:(?:news-agent|curl| ) .*\n)+")
CALLS = [
    pytest.param(block, id=page.stem)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for block in blocks("sh", page)
    if page.name not in ELSEWHERE and ONLY_CALLS.fullmatch(block)
]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    # The demo must keep away from the real tools and database, so these would break it.
    nowhere = f"127.0.0.1:{free_port()}"
    settings = {
        "MCP_URI": f"http://{nowhere}/mcp",
        "POSTGRES_CHECKPOINTER_URI": f"postgresql://{nowhere}/news",
        "NEWS_AGENT_DATA_DIR": folder,
        "NEWS_AGENT_ADMIN_TOKEN": "the-admins-own-token",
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


@pytest.mark.parametrize("code", examples("python", "Client"), ids=lambda _: "")
def test_the_client_examples_run(demo, code, capsys):
    exec(code.replace(USUAL_URL, demo.url), {})
    assert "Port Halvern" in capsys.readouterr().out


def test_the_terminal_example_runs_beside_the_service(demo, tmp_path):
    (script,) = examples("sh", "news-agent")
    output = shell(script.replace(USUAL_URL, demo.url), tmp_path, **demo.settings)
    assert "quoted: " in output
    assert "Port Halvern" in (tmp_path / "brief.html").read_text()
    assert output.splitlines()[-1].startswith("thread_")


def test_the_readme_shows_what_its_curl_line_prints(demo, tmp_path):
    (session,) = blocks("console", "README.md")
    curl, shown = re.fullmatch(r"\$ (.*?'\n)(.*)", session, re.DOTALL).groups()
    printed = shell(curl.replace(USUAL_URL, demo.url).replace('"u1"', '"readme"'), tmp_path)
    pieces = [re.escape(piece.strip()) for piece in re.split(r"…|\n|\d{4}-\d\d-\d\d", shown)]
    assert re.search(".*?".join(filter(None, pieces)), printed, re.DOTALL)


def test_the_tutorial_ends_in_a_signed_brief(demo, tmp_path):
    script = "".join(blocks("sh", "docs/tutorial.md")).replace(USUAL_URL, demo.url)
    output = shell(script.replace("source .venv/bin/activate", ""), tmp_path)
    assert "Pay talks broke up without a deal [5]. [unconfirmed]" in output
    with Client(demo.url) as client:
        signed = client.list_runs(limit=1).items[0]
    assert (signed.answer.version, [one.user for one in signed.sign_offs]) == (3, ["editor"])
    assert (tmp_path / "brief.pdf").read_bytes().startswith(b"%PDF")


def test_a_fact_check_prints_the_id_by_which_a_colleague_signs_it(demo, tmp_path):
    check = 'news-agent check --user author --text "Passenger ferries are not affected." 2>&1'
    printed = shell(check, tmp_path, NEWS_AGENT_URL=demo.url)
    (run,) = re.findall(r"Review it: news-agent show (\w+)", printed)
    with Client(demo.url, user_id="author") as author, Client(demo.url, user_id="legal") as legal:
        author.share(run, user="legal", role="reviewer")
        assert [one.user for one in legal.sign_off(run).sign_offs] == ["legal"]


@pytest.fixture(scope="module")
def ids(demo):
    """What the examples name by shell variables. Their routes act as `me`."""
    with Client(demo.url, user_id="me") as me, Client(demo.url) as local:
        run = me.ask("What will the strike at Port Halvern cost?")
        document = me.add_document("The port strike holds up our tiles.")
        watch = local.create_watch("Port Halvern strike", every="1w")
    return {"RUN": run.id, "THREAD": run.thread_id, "DOCUMENT": document.id, "WATCH": watch.id}


@pytest.mark.parametrize("lines", CALLS)
def test_each_command_and_curl_line_succeeds(demo, ids, lines, tmp_path):
    (tmp_path / "exposure.md").write_text("We ship our tiles through Port Halvern.")
    # With --demo, each line would start a service of its own.
    script = lines.replace(USUAL_URL, demo.url).replace(" --demo", "")
    script = script.replace("curl ", "curl --fail ")
    shell(script, tmp_path, NEWS_AGENT_URL=demo.url, **ids, **demo.settings)


def test_a_backup_of_sqlite_is_restored(demo, tmp_path):
    data = shutil.copytree(demo.folder / "demo", tmp_path / "data")
    shell(example("docs/operations.md", "news-agent backup"), tmp_path, NEWS_AGENT_DATA_DIR=data)
    assert len(list(data.glob("before-restore-*"))) == 1


def test_a_brief_draws_on_the_example_server(model, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    model.script("tools", [Reply(calls=[("documents__search_documents", {"query": "port"})]), None])
    folders = dict.fromkeys(("NEWS_AGENT_DATA_DIR", "NEWS_TOOLS_CACHE_DIR"), tmp_path / "data")
    script = example("docs/models-and-tools.md", "documents_server")
    printed = shell(script, tmp_path, NEWS_TOOLS_PROVIDERS="demo", **folders, **model.env)
    assert "Shipping exposure (fictional sample)" in printed

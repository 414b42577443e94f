"""Plug-in nodes, found through the entry points of an installed package."""

import os
import tomllib
from pathlib import Path

import pytest

from tests.support.agent import Agent
from tests.support.stories import STRIKE_QUESTION, strike, strike_costs

EXAMPLE = Path(__file__).parents[2] / "examples" / "embargo_plugin"
OTHERS = """
import time
from news_agent import NodeResult, PluginNode

async def add(view):
    return NodeResult(append="The dock strike has left 95 container ships waiting [1].")

footnote = PluginNode("after_checking", add)
tone = PluginNode("before_writer", lambda view: NodeResult(instructions=view.metadata["tone"]))
broken = PluginNode("before_writer", lambda view: 1 / 0)
vital = PluginNode("before_writer", lambda view: 1 / 0 if view.metadata.get("fail") else None)
stuck = PluginNode("after_gathering", lambda view: time.sleep(5))
"""


@pytest.fixture(scope="module")
def plugged_agent(agent_settings, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    nodes = project["entry-points"]["news_agent.nodes"]
    nodes |= {name: f"others:{name}" for name in ("footnote", "tone", "broken", "vital", "stuck")}
    (site / "others.py").write_text(OTHERS)
    (info := site / "others-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: others\nVersion: 1\n")
    lines = [f"{name} = {target}" for name, target in nodes.items()]
    (info / "entry_points.txt").write_text("\n".join(["[news_agent.nodes]", *lines]))
    settings = {
        "PYTHONPATH": f"{site}{os.pathsep}{EXAMPLE}",
        "EMBARGOED_COMPANIES": "Ostrava Bay",
        "NEWS_AGENT_PLUGINS": "embargo,footnote,tone,broken,stuck",
        "NEWS_AGENT_REQUIRED_PLUGINS": "vital",
        "NEWS_AGENT_PLUGIN_TIMEOUT_SECONDS": "1",
    }
    with Agent(agent_settings | settings) as agent:
        yield agent.ready()


@pytest.fixture
def user(plugged_agent, web, model):
    web.add(strike())
    with plugged_agent.user() as client:
        yield client


@pytest.mark.parametrize("kind", ["chat", "brief"])
def test_the_example_keeps_an_embargoed_source_from_the_writer(user, web, model, kind):
    web.add(strike_costs())
    log = user.ask(STRIKE_QUESTION, kind=kind, approve_plan=False, nodes=["embargo"])
    assert log.node("embargo") == "Embargoed sources dropped: 1."
    assert "traders" not in model.calls("writer")[-1].prompt
    user.ask(STRIKE_QUESTION, "other")
    assert "traders" in model.calls("writer")[-1].prompt


def test_a_plugin_can_instruct_the_writer(user, model):
    user.ask(STRIKE_QUESTION, nodes=["tone"], metadata={"tone": "Be terse."})
    assert "Be terse." in model.calls("writer")[0].prompt


def test_text_that_a_plugin_adds_is_checked(user):
    assert "waiting [1]. [unconfirmed]" in user.ask(STRIKE_QUESTION, nodes=["footnote"]).text


@pytest.mark.parametrize("name", ["broken", "stuck"])
def test_a_plugin_that_raises_or_hangs_is_a_warning(user, name):
    log = user.ask(STRIKE_QUESTION, nodes=[name])
    assert (log.status, log.warnings) == ("succeeded", ["plugin_failed"])


@pytest.mark.parametrize("kind", ["chat", "brief"])
def test_a_required_plugin_runs_unasked_and_its_failure_fails_the_run(user, kind):
    error = user.ask(STRIKE_QUESTION, kind=kind, approve_plan=False, metadata={"fail": True}).error
    assert (error["code"], error["node_name"]) == ("plugin_failed", "vital")


def test_an_edit_passes_the_same_plugins_and_cannot_take_out_what_they_add(user):
    def edited(log, *edits):
        return user.follow(
            user.post(f"/v1/runs/{log.run_id}/edits", json={"edits": edits}).json()["id"]
        )

    first = user.ask(STRIKE_QUESTION, nodes=["footnote"])
    second = edited(first, {"title": "Halvern"})
    third = edited(second, {"claim": first.answer["claims"][-1]["id"], "remove": True})
    assert first.text == second.text == third.text
    assert "vital" in [event["node_name"] for event in third.of("node")]


def test_a_plugin_that_the_operator_has_not_allowed_is_refused(user):
    reply = user.post("/v1/runs", json={"query": "News?", "nodes": ["other"]})
    assert reply.status_code == 422
    assert "NEWS_AGENT_PLUGINS" in reply.json()["detail"]


def test_plugins_run_in_a_check(user, web):
    web.add(strike_costs())
    claim = "The dock strike at Port Halvern is costing local traders $3 million a day."

    log = user.ask(claim, kind="check", nodes=["embargo"])
    failed = user.ask(claim, kind="check", metadata={"fail": True})

    assert [event["source"]["publisher"] for event in log.of("source")] == ["Harbour Times"]
    assert failed.error["code"] == "plugin_failed"

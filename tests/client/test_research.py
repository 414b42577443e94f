import asyncio
import os
from unittest import mock

import pytest
import structlog

import news_agent
from tests.client.story import ARTICLE, FACT, QUESTION
from tests.support.manual import examples
from tests.support.model import Gate, Reply
from tests.support.processes import clean_env, wait_until
from tests.support.web import Article


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch, agent_settings, web, model):
    web.add(ARTICLE)
    monkeypatch.chdir(tmp_path)
    structlog.reset_defaults()
    env = clean_env(agent_settings | {"NEWS_AGENT_DATA_DIR": tmp_path})
    with mock.patch.dict(os.environ, env, clear=True):
        yield
    structlog.reset_defaults()


async def test_the_manuals_example_works_in_a_running_loop_and_prints_only_its_report(web, capsys):
    web.add(Article("Strike at Port Halvern", "The strike at Port Halvern has halted all trade."))
    (example,) = examples("python", "run_research")
    exec(example, names := {})
    assert "has halted all trade" in names["report"]
    assert capsys.readouterr().out == names["report"] + "\n"


async def test_the_full_state_has_the_plan_and_the_context_shapes_it(model):
    model.script("ResearchPlan", {"questions": [QUESTION, "Who runs Veldra?", "What is next?"]})
    state = await news_agent.arun_research(QUESTION, "We import grain.", "basic", True)
    assert (state["query"], state["research_questions"][0]) == (QUESTION, QUESTION)
    assert FACT in state["report"]
    assert state["claims"][0]["verdict"] == "supported"
    assert "We import grain." in model.calls("ResearchPlan")[0].prompt


def test_a_failure_is_raised_with_its_code(web):
    web.fail_searches()
    with pytest.raises(news_agent.NewsAgentError) as caught:
        news_agent.run_research(QUESTION)
    assert caught.value.code == "search_unavailable"


async def test_giving_up_stops_the_model(model):
    # Were the run left going, the service would wait for it longer than this test may last.
    os.environ["NEWS_AGENT_SHUTDOWN_SECONDS"] = "600"
    gate = Gate()
    model.script("writer", Reply(chunks=["So far ", gate]))
    research = asyncio.create_task(news_agent.arun_research(QUESTION))
    await gate.wait_reached()
    research.cancel()
    with pytest.raises(asyncio.CancelledError):
        await research
    wait_until(lambda: model.calls("writer")[0].closed)

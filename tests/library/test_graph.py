"""The conversation graph inside someone else's LangGraph application."""

import asyncio
import json
import os
from contextlib import aclosing
from pathlib import Path
from pkgutil import resolve_name
from typing import TypedDict

import pytest
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from structlog.testing import capture_logs

import news_agent
from tests.support.manual import examples
from tests.support.model import Gate, Reply
from tests.support.processes import clean_env
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike
from tests.support.web import Article

CONFIG = {"configurable": {"user_id": "u", "thread_id": "t"}}
QUESTION = {"query": STRIKE_QUESTION}


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path, tools_server, web, model):
    web.add(strike())
    own = {"NEWS_AGENT_DATA_DIR": str(tmp_path), "NEWS_AGENT_MODEL_CACHE_SECONDS": "0"}
    monkeypatch.setattr(os, "environ", clean_env(tools_server.env | model.env | own))
    monkeypatch.chdir(tmp_path)


async def test_the_graph_answers_remembers_and_streams_its_nodes(model):
    async with news_agent.open_graph() as graph:
        result = await graph.ainvoke({"query": f"I trade marmalade. {STRIKE_QUESTION}"}, CONFIG)
        assert isinstance(result["answer"], news_agent.Answer)
        assert STRIKE_FACT in result["answer"].text
        chunks = [
            c async for c in graph.astream(QUESTION, CONFIG, stream_mode=["updates", "custom"])
        ]
        assert {"tools_node", "llm_node"} <= {
            n for mode, c in chunks if mode == "updates" for n in c
        }
        assert {"token", "claim", "answer"} <= {c.type for mode, c in chunks if mode == "custom"}

        model.script("ChatSummary", {"summary": "The user trades marmalade."})
        model.script("FetchDecision", {"fetch": False})
        for _ in range(8):
            await graph.ainvoke({"query": "Go on."}, CONFIG)
        assert "Earlier: The user trades marmalade." in model.calls("writer")[-1].prompt
        await graph.ainvoke(
            {"query": "Hello"}, {"configurable": {"user_id": "v", "thread_id": "t"}}
        )
        assert "marmalade" not in model.calls("writer")[-1].prompt


@pytest.mark.parametrize("kind", ["chat", "brief"])
async def test_as_a_node_it_leaks_no_model_call_into_the_hosts_messages(kind):
    class Host(TypedDict):
        query: str
        kind: str
        answer: news_agent.Answer
        verdict: str

    async def comment(state):
        return {"verdict": (await FakeListChatModel(responses=["ok"]).ainvoke("?")).content}

    async with news_agent.open_graph() as graph:
        builder = StateGraph(Host).add_sequence([("news", graph), comment]).add_edge(START, "news")
        host = builder.compile(checkpointer=InMemorySaver())
        asked = QUESTION | {"kind": kind}
        said = [
            m
            async for _, (m, _) in host.astream(
                asked, CONFIG, stream_mode="messages", subgraphs=True
            )
        ]
        answer = (await host.aget_state(CONFIG)).values["answer"]
    assert "".join(message.content for message in said) == "ok"
    assert STRIKE_FACT in answer.text and bool(answer.version) == (kind == "brief")


@pytest.mark.parametrize("way", ["replay", "update", "resume"])
async def test_a_hosts_thread_does_not_go_on_without_its_user(way, model):
    class Host(TypedDict):
        query: str
        answer: news_agent.Answer

    async with news_agent.open_graph() as graph:
        builder = StateGraph(Host).add_node("news", graph).add_edge(START, "news")
        host = builder.compile(checkpointer=InMemorySaver(), interrupt_before=["news"])
        await host.ainvoke(QUESTION, CONFIG)
        config = (await host.aget_state(CONFIG)).config
        if way == "update":
            config = await host.aupdate_state(config, QUESTION, as_node=START)
        elif way == "resume":
            config = {"configurable": {"thread_id": "t"}}

        with pytest.raises(news_agent.NewsAgentError, match="this one names none"):
            await host.ainvoke(None, config)
        assert not model.calls("FetchDecision")
        assert STRIKE_FACT in (await host.ainvoke(None, CONFIG))["answer"].text

        nobodys = {"configurable": {"thread_id": "another"}}
        await host.ainvoke(QUESTION, nobodys)
        assert STRIKE_FACT in (await host.ainvoke(None, nobodys))["answer"].text


async def test_failures_are_named_and_a_caller_that_leaves_frees_the_thread(web, model):
    async with news_agent.open_graph(run_deadline_seconds=60) as graph:
        with pytest.raises(news_agent.NewsAgentError, match="as_of"):
            await graph.ainvoke(QUESTION | {"asOf": "2022-01-01"}, CONFIG)
        web.fail_searches()
        with pytest.raises(news_agent.NewsAgentError) as failure:
            await graph.ainvoke(QUESTION, CONFIG)
        assert (failure.value.code, failure.value.node_name) == ("search_unavailable", "tools_node")
        web.unroute("/search")

        with capture_logs() as logged:
            async with aclosing(graph.astream(QUESTION, CONFIG)) as chunks:
                await anext(chunks)
            await graph.ainvoke(QUESTION, CONFIG)
        assert "run_crashed" not in [line["event"] for line in logged]
        gate = Gate()
        model.script("writer", [Reply(gate=gate), None])
        leaving = asyncio.create_task(graph.ainvoke(QUESTION | {"if_busy": "reject"}, CONFIG))
        await gate.wait_reached()
        leaving.cancel()
        await asyncio.wait([leaving])
        assert (await graph.ainvoke(QUESTION | {"if_busy": "reject"}, CONFIG))["answer"].sources


async def test_the_deadline_holds_in_the_graph_that_langgraph_json_names(model):
    os.environ["NEWS_AGENT_RUN_DEADLINE_SECONDS"] = "1"
    model.script("writer", Reply(gate=Gate()))
    [factory] = json.loads((Path(__file__).parents[2] / "langgraph.json").read_text())[
        "graphs"
    ].values()
    async with resolve_name(factory)({}) as graph:
        with pytest.raises(news_agent.NewsAgentError) as failure:
            await graph.ainvoke(QUESTION)
    assert failure.value.code == "deadline_exceeded"


def test_the_manuals_examples_print_a_cited_answer(web, capsys):
    web.add(Article("Strike at Port Halvern", "The strike at Port Halvern has halted all trade."))
    for example in examples("python", "import", "docs/langgraph.md"):
        exec(example, {})
        assert ("has halted all trade" in capsys.readouterr().out) == ("print(" in example)

"""Small workflows that a test can hold at a known point, and ways to watch a run."""

import asyncio
from collections import Counter, defaultdict
from contextlib import aclosing
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph

from news_agent.contract.answers import Answer, StepUsage
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import NodeEvent, PlanEvent, TokenEvent
from news_agent.contract.requests import RunRequest
from news_agent.workflows.job import Finished, Waiting

USER = "analyst"


def answer(text, **fields):
    return Finished(answer=Answer(text=text, body_end=len(text), mode="extractive"), **fields)


async def echo(job):
    job.emit(TokenEvent(text=job.request.query))
    return answer(job.request.query)


class State(TypedDict, total=False):
    run: str
    notes: list[str]
    text: str


class Held:
    """A real graph, research then write, whose writer stops halfway until it is released."""

    def __init__(self):
        self.researched = Counter()
        self.jobs = []
        self.interrupted = asyncio.Event()
        self.failure = None
        self._reached = defaultdict(asyncio.Event)
        self._released = defaultdict(asyncio.Event)

    async def reached(self, query):
        await asyncio.wait_for(self._reached[query].wait(), 30)
        self._reached[query].clear()

    def release(self, *queries):
        for query in queries:
            self._released[query].set()

    async def __call__(self, job):
        self.jobs.append(job)
        query = job.request.query
        if job.request.approve_plan and job.approved_plan is None:
            job.emit(PlanEvent(questions=["Who?", "Why?"]))
            return Waiting(["Who?", "Why?"])

        async def research(state):
            self.researched[query] += 1
            await asyncio.sleep(0.01)
            job.meter.add(StepUsage(step="r", model="m", calls=1, input_tokens=7, output_tokens=3))
            job.emit(NodeEvent(node_name="research", node_output=query))
            return {"notes": [query]}

        async def write(state):
            job.emit(TokenEvent(text="Half "))
            try:
                # A test that waits for the token can interrupt before `reached`.
                await job.steering.messages()
                self._reached[query].set()
                await self._released[query].wait()
            except asyncio.CancelledError:
                self.interrupted.set()
                raise
            if failure := self.failure:
                self.failure = None
                raise failure
            job.emit(TokenEvent(text="done."))
            return {"text": " ".join([*state["notes"], *await job.steering.close()])}

        graph = StateGraph(State).add_sequence([research, write]).add_edge(START, "research")
        graph = graph.compile(job.checkpointer)
        config = {"configurable": {"thread_id": job.checkpoint_key}}
        saved = (await graph.aget_state(config)).values.get("run")
        resuming = saved is not None and saved in (job.run.id, job.run.retry_of)
        start = None if resuming else {"run": job.run.id}
        return answer((await graph.ainvoke(start, config, durability="sync"))["text"])


async def start(runs, query, thread_id="t", *, user=USER, key=None, **fields):
    request = RunRequest(query=query, thread_id=thread_id, **fields)
    return await runs.start(user, request, idempotency_key=key)


async def log_of(runs, run, after=0, user=USER):
    async with asyncio.timeout(60):
        log = [event async for event in runs.follow(user, run.id, after)]
    assert [event.seq for event in log[:-1]] == list(range(after + 1, after + len(log)))
    assert log[-1].type == "done"
    return log


async def until_event(runs, run, kind):
    async with asyncio.timeout(30), aclosing(runs.follow(USER, run.id)) as events:
        async for event in events:
            if event.type == kind:
                return event
    raise AssertionError(f"The run ended with no {kind} event.")


async def refusal(call):
    with pytest.raises(NewsAgentError) as raised:
        await call
    return raised.value


def kinds(log):
    return [
        getattr(event, "status", event.type) if event.type == "run" else event.type for event in log
    ]


def streamed(log):
    text = ""
    for event in log:
        text = "" if event.type == "reset" else text + getattr(event, "text", "")
    return text

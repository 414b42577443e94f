import asyncio

import pytest

from news_agent.contract.errors import NewsAgentError
from news_agent.contract.requests import Message
from tests.runs.workflows import USER, Held, answer, log_of, refusal, start


async def test_a_thread_runs_one_turn_at_a_time_in_order_across_replicas(replica):
    timeline = []

    async def workflow(job):
        timeline.append(job.request.query)
        await asyncio.sleep(0.02)
        timeline.append(job.request.query)
        return answer(
            ",".join(turn.text[-1] for turn in await job.thread.turns(after=0, limit=2))
            + job.request.query
        )

    replicas = [await replica(workflow), await replica(workflow)]
    started = [await start(replicas[n % 2], str(n)) for n in range(6)]
    last = await replicas[0].wait(USER, started[-1].id)

    assert "".join(timeline) == "001122334455"
    assert last.answer.text == "3,45"
    messages = (await replicas[1].thread(USER, "t")).messages
    assert [m.run_id for m in messages] == [run.id for run in started for _ in range(2)]


async def test_a_busy_thread_can_reject_or_be_interrupted(replica):
    held = Held()
    runs = await replica(held)
    running, queued = await start(runs, "one"), await start(runs, "two")
    await held.reached("one")

    assert (await refusal(start(runs, "no", if_busy="reject"))).code == "thread_busy"
    held.release("three")
    newest = await start(runs, "three", if_busy="interrupt")

    assert (await runs.wait(USER, newest.id)).answer.text == "three"
    assert [(await runs.get(USER, r.id)).status for r in (running, queued)] == ["cancelled"] * 2
    assert len((await runs.list(USER)).items) == 3


async def test_an_idempotency_key_gives_one_run_per_user(replica):
    first, second = await replica(), await replica()
    same = await asyncio.gather(
        *(start(runs, "port", None, key="k") for runs in (first, second, first)),
        start(second, "port", None, key="k", reply="wait"),
    )

    assert len({(run.id, run.thread_id) for run in same}) == 1
    assert (await refusal(start(first, "harbour", None, key="k"))).status == 422
    assert (await start(first, "port", None, key="k", user="other")).id != same[0].id


async def test_the_queue_limit_holds_under_a_burst_and_only_for_that_user(replica):
    runs = await replica(Held(), max_queued_runs=3)
    burst = await asyncio.gather(*(start(runs, "q") for _ in range(8)), return_exceptions=True)

    refused = [error for error in burst if isinstance(error, NewsAgentError)]
    assert len(refused) == 4
    assert refused[0].status == 429 and refused[0].retry_after
    assert "NEWS_AGENT_MAX_QUEUED_RUNS" in refused[0].message
    assert len((await runs.thread(USER, "t")).messages) == 4
    await start(runs, "q", user="other")


async def test_a_backlog_borrows_idle_workers_but_leaves_a_share_for_others(replica):
    held = Held()
    runs = await replica(held, max_running=6, max_running_per_user=2)
    backlog = [await start(runs, f"big{n}", f"t{n}") for n in range(9)]
    for n in range(4):
        await held.reached(f"big{n}")

    held.release("small")
    small = await start(runs, "small", user="other")

    assert (await runs.wait("other", small.id)).status == "succeeded"
    assert len((await runs.list(USER, status="running")).items) == 4
    held.release(*(run.query for run in backlog))
    assert {(await runs.wait(USER, run.id)).status for run in backlog} == {"succeeded"}


async def test_a_process_never_executes_more_than_its_capacity(replica):
    at_once = peak = 0

    async def workflow(job):
        nonlocal at_once, peak
        at_once += 1
        peak = max(peak, at_once)
        await asyncio.sleep(0.05)
        at_once -= 1
        return answer("ok")

    runs = await replica(workflow, max_running=2)
    started = await asyncio.gather(*(start(runs, "q", user=f"u{n}") for n in range(6)))
    for n, run in enumerate(started):
        assert (await runs.wait(f"u{n}", run.id)).status == "succeeded"
    assert peak <= 2


async def test_a_terminal_executes_its_own_runs_and_nobody_elses(replica):
    async def on_server(job):
        return answer("server")

    async def on_terminal(job):
        return answer("terminal")

    server, terminal = await replica(on_server), await replica(on_terminal, own_runs_only=True)
    started = [await start(runs, "q", f"t{n % 3}") for n, runs in enumerate([server, terminal] * 4)]

    texts = [(await log_of(terminal, run))[-3].answer.text for run in started]
    assert texts == ["server", "terminal"] * 4


async def test_a_terminal_alone_finishes_an_abandoned_run_that_blocks_its_thread(replica):
    held = Held()
    gone = await replica(held)
    blocking, unrelated = await start(gone, "first"), await start(gone, "apart", "elsewhere")
    await held.reached("first")
    await gone.drain()
    held.release("first", "apart", "second")

    terminal = await replica(held, own_runs_only=True, takeover_seconds=2)
    mine = await start(terminal, "second")

    assert (await log_of(terminal, mine))[-1].status == "succeeded"
    assert (await terminal.get(USER, blocking.id)).status == "succeeded"
    assert (await terminal.get(USER, unrelated.id)).status in ("queued", "running")


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
async def test_each_limit_names_its_setting_and_nothing_is_stored(replica):
    def validate(request):
        if request.nodes:
            raise NewsAgentError("invalid_request", "No such node.")

    runs = await replica(validate=validate, max_body_bytes=100)
    for call, named in [
        (start(runs, "q" * 100_001), "NEWS_AGENT_MAX_QUERY_CHARS"),
        (start(runs, "q", instructions="i" * 100_001), "NEWS_AGENT_MAX_QUERY_CHARS"),
        (start(runs, "q", "t" * 201), "NEWS_AGENT_MAX_ID_CHARS"),
        (start(runs, "q", user="u" * 201), "NEWS_AGENT_MAX_ID_CHARS"),
        (start(runs, "q", key="k" * 201), "NEWS_AGENT_MAX_ID_CHARS"),
        (start(runs, "q", metadata={"a": "é" * 2100}), "NEWS_AGENT_MAX_METADATA_BYTES"),
        (start(runs, "q", output_schema={"title": "s" * 17000}), "NEWS_AGENT_MAX_SCHEMA_BYTES"),
        (start(runs, "q", history=[Message(role="user", content="h" * 101)]), "MAX_BODY_BYTES"),
        (start(runs, "q", user="a\x00"), "NUL"),
        (start(runs, "q", nodes=["unknown"]), "No such node"),
    ]:
        error = await refusal(call)
        assert error.status == 422 and named in error.message
    assert (await runs.threads(USER)).items == []

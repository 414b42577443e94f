import asyncio

from news_agent.contract.events import NodeEvent, TokenEvent
from tests.runs.workflows import (
    USER,
    Held,
    answer,
    kinds,
    log_of,
    refusal,
    start,
    streamed,
    until_event,
)


async def test_a_log_can_be_rejoined_at_any_seq_on_another_replica(replica):
    held = Held()
    runs, other = await replica(held, own_runs_only=True), await replica(own_runs_only=True)
    run = await start(runs, "port")
    live = asyncio.gather(log_of(runs, run), log_of(other, run))
    await until_event(other, run, "token")
    held.release("port")
    here, there = await live

    assert kinds(here) == [
        "queued",
        "running",
        "node",
        "token",
        "token",
        "answer",
        "succeeded",
        "done",
    ]
    assert here == there
    for after in range(len(here)):
        assert await log_of(other, run, after) == here[after:]
    assert kinds(await log_of(other, run, 10**20)) == ["done"]


async def test_tokens_of_many_runs_are_joined_and_none_is_lost_or_mixed_up(replica):
    async def workflow(job):
        for n in range(60):
            job.emit(TokenEvent(text=f"{job.request.query}{n} "))
            await asyncio.sleep(0.005)
        return answer("ok")

    runs, other = await replica(workflow), await replica(workflow)
    started = await asyncio.gather(*(start(runs, letter, letter) for letter in "abcdefgh"))
    logs = await asyncio.gather(*(log_of(other, run) for run in started))

    for run, log in zip(started, logs, strict=True):
        assert streamed(log) == "".join(f"{run.query}{n} " for n in range(60))
    assert sum(kinds(log).count("token") for log in logs) < 8 * 60


async def test_a_stalled_reader_holds_nobody_up_and_misses_nothing(replica):
    go = asyncio.Event()

    async def workflow(job):
        await go.wait()
        for n in range(500):
            job.emit(NodeEvent(node_name="count", node_output=str(n)))
        return answer("ok")

    runs = await replica(workflow)
    run = await start(runs, "q")
    stalled = runs.follow(USER, run.id)
    await anext(stalled)
    crowd = asyncio.gather(*(runs.wait(USER, run.id) for _ in range(30)))
    go.set()

    assert {run.status for run in await crowd} == {"succeeded"}
    rest = [event async for event in stalled]
    assert [int(e.node_output) for e in rest if e.type == "node"] == list(range(500))


async def test_text_that_no_database_can_hold_does_not_fail_the_run(replica):
    async def workflow(job):
        job.emit(NodeEvent(node_name="page", node_output="half \ud83d pair"))
        job.emit(TokenEvent(text="nul \x00 and 100% 'quoted' \\ ; COMMIT"))
        cached = await job.cache.get("key\x00")
        await job.cache.put("key\x00", {"text": "\x00"}, seconds=60)
        return answer(repr(cached))

    runs = await replica(workflow)
    run = await start(runs, "it's 100%s; -- \\", "50%'")
    log = await log_of(runs, run)

    assert log[2].node_output == "half � pair"
    assert streamed(log).endswith("100% 'quoted' \\ ; COMMIT")
    stored = await runs.get(USER, run.id)
    assert (stored.query, stored.thread_id) == ("it's 100%s; -- \\", "50%'")
    second = await runs.wait(USER, (await start(runs, "again")).id)
    assert second.answer.text == repr({"text": "\x00"})


async def test_another_user_finds_nothing(replica):
    runs = await replica()
    run = await start(runs, "mine")
    await runs.wait(USER, run.id)

    for call in (
        runs.get("other", run.id),
        runs.wait("other", run.id),
        runs.cancel("other", run.id),
        runs.retry("other", run.id),
        runs.approve("other", run.id),
        runs.steer("other", run.id, "m"),
        runs.revise("other", run.id, "m"),
        runs.thread("other", "t"),
        runs.delete_thread("other", "t"),
        runs.get(USER, "run\x00"),
        runs.thread(USER, "t\ud800"),
    ):
        assert (await refusal(call)).code == "not_found"
    assert (await runs.list("other", thread_id="t")).items == []


async def test_lists_page_newest_first(replica):
    runs = await replica()
    started = [await start(runs, f"question {n}", f"t{n}") for n in range(5)]
    for run in started:
        await runs.wait(USER, run.id)

    async def everything(list_page):
        pages = [await list_page(USER, limit=2)]
        while pages[-1].next:
            pages.append(await list_page(USER, limit=2, cursor=pages[-1].next))
        return [item for page in pages for item in page.items]

    assert [run.id for run in await everything(runs.list)] == [run.id for run in started[::-1]]
    assert sorted(t.title for t in await everything(runs.threads)) == [r.query for r in started]
    assert [run.answer.text for run in (await runs.list(USER, thread_id="t3")).items] == [
        "question 3"
    ]
    assert (await runs.list(USER, kind="brief")).items == []
    for cursor in ("nonsense", "é", "\x00", "MDAwMS0wMS0wMVQwMDowMDowMCsyMzowMCB4"):
        assert (await refusal(runs.list(USER, cursor=cursor))).code == "invalid_request"

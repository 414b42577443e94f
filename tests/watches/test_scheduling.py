"""Due checks and the watch's memory, on both databases, with a workflow that the test writes."""

import asyncio
from datetime import timedelta

from sqlalchemy import func, select, update

from news_agent.contract.watches import WatchChange, WatchSpec
from news_agent.store import tables
from tests.runs.workflows import USER, Held, answer, echo

SPEC = WatchSpec(query="flood", every="1h")


async def make_due(store, hours_ago=0):
    moment = tables.now() - timedelta(hours=hours_ago)
    await store.write(lambda tx: tx.execute(update(tables.watches).values(next_check_at=moment)))


async def test_a_check_beyond_the_interval_is_brought_back(replica):
    runs = await replica(echo)
    watch = await runs.watches.create(USER, SPEC)
    await runs.watches.correct_schedules()
    assert (await runs.watches.get(USER, watch.id)).next_check_at == watch.next_check_at

    await make_due(replica.store, hours_ago=-24 * 365)
    await runs.watches.correct_schedules()

    next_check_at = (await runs.watches.get(USER, watch.id)).next_check_at
    assert watch.next_check_at < next_check_at <= tables.now() + timedelta(hours=1)


async def rows(store, table):
    return await store.read(lambda tx: tx.execute(select(func.count()).select_from(table)).scalar())


async def counting(job):
    memory = await job.thread.watch_memory()
    return answer(memory, watch_memory=memory + "x")


async def test_after_downtime_a_check_runs_once_however_many_replicas_there_are(replica):
    replicas = [await replica() for _ in range(3)]
    runs = replicas[0]
    watch = await runs.watches.create(USER, SPEC)
    await make_due(replica.store, hours_ago=30)

    await asyncio.gather(*(one.watches.start_due() for one in replicas * 2))

    [run] = (await runs.list(USER)).items
    assert (run.kind, run.thread_id) == ("watch", watch.thread_id)
    after = await runs.watches.get(USER, watch.id)
    assert after.last_run_id == run.id and after.next_check_at > watch.next_check_at


async def test_the_schedule_starts_checks_and_none_piles_up_behind_a_slow_one(replica):
    held = Held()
    runs = await replica(held, min_watch_seconds=0.01)
    watch = await runs.watches.create(USER, WatchSpec(query="flood", every="0.01s"))
    await held.reached("flood")

    for _ in range(3):
        await make_due(replica.store)
        await runs.watches.start_due()
    [run] = (await runs.list(USER)).items

    await runs.watches.delete(USER, watch.id)
    assert (await runs.get(USER, run.id)).status == "cancelled"


async def test_a_full_queue_postpones_a_check_and_a_paused_watch_has_none(replica, monkeypatch):
    # The schedule must not look between making the watches due and pausing one.
    monkeypatch.setattr("news_agent.runs.runs.SCHEDULE_SECONDS", 3600)
    runs = await replica(Held(), max_running=1, max_queued_runs=1)
    watches = [await runs.watches.create(USER, SPEC) for _ in range(4)]
    await make_due(replica.store)
    await runs.watches.change(USER, watches[0].id, WatchChange(paused=True))

    await runs.watches.start_due()

    paused, *others = [await runs.watches.get(USER, watch.id) for watch in watches]
    [postponed] = [watch for watch in others if watch.last_run_id is None]
    assert paused.last_run_id is None
    assert tables.now() < postponed.next_check_at < watches[0].next_check_at


async def test_only_a_check_that_succeeds_changes_the_memory(replica):
    reached = asyncio.Event()

    async def stubborn(job):
        finished = await counting(job)
        if job.request.as_of:
            reached.set()
            await asyncio.gather(asyncio.Event().wait(), return_exceptions=True)
        return finished

    runs = await replica(stubborn)
    watch = await runs.watches.create(USER, SPEC)

    async def memory():
        run = await runs.watches.check_now(USER, watch.id, None)
        return (await runs.wait(USER, run.id)).answer.text

    assert await memory() == ""
    lost = await runs.watches.check_now(USER, watch.id, tables.now().date())
    await reached.wait()
    await runs.cancel(USER, lost.id)
    assert [await memory(), await memory()] == ["x", "xx"]


async def test_a_watch_outlives_retention_but_not_its_user(replica):
    runs = await replica(counting, retention_days=1e-9)
    watch = await runs.watches.create(USER, SPEC)
    await runs.wait(USER, (await runs.watches.check_now(USER, watch.id, None)).id)

    assert (await runs.prune()).runs == 1
    run = await runs.watches.check_now(USER, watch.id, None)
    assert (await runs.wait(USER, run.id)).answer.text == "x"

    await runs.delete_user(USER)
    left = [await rows(replica.store, t) for t in (tables.watches, tables.webhook_secrets)]
    assert left == [0, 0]

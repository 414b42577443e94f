import subprocess
from datetime import UTC, datetime

import pytest
from sqlalchemy import text

from news_agent.contract.answers import Source
from news_agent.retrieval.documents import Document
from news_agent.runs import Pruned, upkeep
from tests.runs.workflows import USER, Held, answer, log_of, start, until_event

_NOT_ABOUT_USERS = {"news_agent_version", "checkpoint_migrations", "procrastinate_workers"}


async def rows_by_table(replica):
    """Of every table in the database, whoever made it, but for the pages of SQLite's index."""
    names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'search_index*'"
    if "postgres_uri" in replica.settings:
        names = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"

    def count(tx):
        tables = set(tx.execute(text(names)).scalars()) - _NOT_ABOUT_USERS
        counts = {
            name: tx.execute(text(f"SELECT count(*) FROM {name}")).scalar() for name in tables
        }
        return {name: count for name, count in counts.items() if count}

    return await replica.store.read(count)


def document(source_id, text):
    source = Source(
        id=source_id,
        url=None,
        title="Harbour notice",
        publisher="Port office",
        published=None,
        credibility="unverified",
        read="full",
        story="s",
        origin="test",
        retrieved_at=datetime(2026, 1, 1, tzinfo=UTC),
    )
    return Document(source=source, text=text)


def using_every_table(held):
    async def workflow(job):
        await job.cache.put(job.request.query, "cached", seconds=60)
        source_id = await job.thread.reserve_source_ids(1)
        await held(job)
        return answer("ok", documents=[document(source_id, "passage")])

    return workflow


async def test_only_the_latest_checkpoint_of_a_thread_is_kept(replica):
    held = Held()
    held.release("q")
    runs = await replica(held)

    async def checkpoint_rows_after(**fields):
        await log_of(runs, await start(runs, "q", **fields))
        rows = await rows_by_table(replica)
        of_each_run = ("runs", "events", "threads", "search_entries")
        return {name: n for name, n in rows.items() if name not in of_each_run}

    first = await checkpoint_rows_after()
    assert first["checkpoints"] == 1
    assert await checkpoint_rows_after() == first
    assert await checkpoint_rows_after(kind="brief") == first


async def test_a_stopped_run_keeps_its_checkpoint_only_for_a_while(replica, monkeypatch):
    held = Held()
    runs = await replica(held)
    stopped = await start(runs, "q", kind="brief")
    await held.reached("q")
    await runs.cancel(USER, stopped.id)
    await runs.prune()
    assert "checkpoints" in await rows_by_table(replica)

    monkeypatch.setattr(upkeep, "RESUME_DAYS", 0)
    retried = await runs.retry(USER, stopped.id)
    await held.reached("q")
    await runs.prune()
    assert ("checkpoints" in await rows_by_table(replica), held.researched["q"]) == (True, 1)

    await runs.cancel(USER, retried.id)
    await runs.prune()
    assert not any("checkpoint" in name for name in await rows_by_table(replica))
    held.release("q")
    afresh = await runs.wait(USER, (await runs.retry(USER, retried.id)).id)
    assert (afresh.status, held.researched["q"]) == ("succeeded", 2)


async def test_threads_share_no_memory_whatever_their_ids(replica):
    async def workflow(job):
        first = await job.thread.reserve_source_ids(2)
        earlier = [d.text for d in await job.thread.documents([1, 2, 3])]
        private = [turn.private for turn in await job.thread.turns(after=0, limit=9)]
        cached = await job.cache.get("key")
        await job.cache.put("key", job.user_id, seconds=60)
        kept = [document(1, job.request.query)]
        return answer(f"{first} {earlier} {private} {cached}", documents=kept, private=True)

    runs = await replica(workflow)
    texts = []
    for user, thread, query in [
        ("a", "bc", "x"),
        ("ab", "c", "y"),
        ("a", "bc", "z"),
        ("a", "bc", "w"),
    ]:
        run = await start(runs, query, thread, user=user)
        texts.append((await runs.wait(user, run.id)).answer.text)

    assert texts == ["1 [] [] None", "1 [] [] None", "3 ['x'] [True] a", "5 ['x'] [True, True] a"]


async def test_erasure_clears_every_table_while_runs_are_live(replica):
    held = Held()
    held.release("done")
    runs = await replica(using_every_table(held))
    await log_of(runs, await start(runs, "done", user="other"), user="other")
    others_rows = await rows_by_table(replica)

    # What was spent stays in the totals, under a pseudonym once its user is erased.
    left = others_rows | {"daily_usage": 2}

    for erase in lambda: runs.delete_thread(USER, "t"), lambda: runs.delete_user(USER):
        await log_of(runs, await start(runs, "done"))
        await log_of(runs, await start(runs, "plan", kind="brief", approve_plan=True))
        live = await start(runs, "live", kind="brief")
        await start(runs, "queued", if_busy="enqueue")
        await until_event(runs, live, "token")
        follower = runs.follow(USER, live.id)
        await anext(follower)
        held.interrupted.clear()

        await erase()

        await held.interrupted.wait()
        assert [event async for event in follower][-1].status == "cancelled"
        assert await rows_by_table(replica) == left


async def test_retention_removes_what_has_ended_and_spares_what_has_not(replica):
    held = Held()
    held.release("old")
    runs = await replica(using_every_table(held), retention_days=1e-9)
    for thread in ("idle", "busy"):
        await log_of(runs, await start(runs, "old", thread))
    live = await start(runs, "live", "busy")
    await held.reached("live")

    assert await runs.prune() == Pruned(runs=2, threads=1)
    held.release("live")
    assert (await runs.wait(USER, live.id)).status == "succeeded"
    assert await runs.prune() == Pruned(runs=1, threads=1)
    assert await rows_by_table(replica) == {"daily_usage": 1}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
async def test_erased_text_is_gone_from_the_data_folder(replica, tmp_path):
    def is_on_disk():
        # Read by another process: closing the file in this one would drop SQLite's locks.
        return subprocess.run(["grep", "-rq", "marmalade", tmp_path]).returncode == 0

    runs = await replica()
    await log_of(runs, await start(runs, "Who exports marmalade?"))
    assert is_on_disk()

    await runs.delete_user(USER)
    assert not is_on_disk()

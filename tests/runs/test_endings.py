import asyncio
from contextlib import suppress

import pytest

from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import TokenEvent
from news_agent.contract.records import Feedback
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


async def test_a_cancel_from_another_replica_stops_the_work_and_keeps_the_draft(replica):
    held = Held()
    runs, other = await replica(held, own_runs_only=True), await replica(own_runs_only=True)
    run, behind = await start(runs, "port"), await start(runs, "next")
    await until_event(other, run, "token")
    held.release("next")

    cancelled = await other.cancel(USER, run.id)

    assert (cancelled.status, cancelled.partial_text) == ("cancelled", "Half ")
    await asyncio.wait_for(held.interrupted.wait(), 30)
    assert (await runs.wait(USER, behind.id)).answer.text == "next"
    assert await other.cancel(USER, run.id) == cancelled
    assert [(m.content, m.status) for m in (await runs.thread(USER, "t")).messages] == [
        ("port", "cancelled"),
        ("Half ", "cancelled"),
        ("next", "succeeded"),
        ("next", "succeeded"),
    ]


async def test_work_that_ignores_its_cancel_can_write_nothing(replica):
    refused = asyncio.Event()

    async def workflow(job):
        job.emit(TokenEvent(text="before"))
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        job.emit(TokenEvent(text="after"))
        try:
            await job.thread.reserve_source_ids(1)
        except Exception:
            refused.set()
        return answer("late")

    runs = await replica(workflow)
    run = await start(runs, "q")
    await until_event(runs, run, "token")
    await runs.cancel(USER, run.id)
    await asyncio.wait_for(refused.wait(), 30)

    assert kinds(await log_of(runs, run)) == ["queued", "running", "token", "cancelled", "done"]


@pytest.mark.parametrize(
    ("raised", "code", "message"),
    [
        (
            NewsAgentError("search_unavailable", "No provider."),
            "search_unavailable",
            "No provider.",
        ),
        (KeyError("a secret"), "internal_error", "Something went wrong"),
    ],
)
async def test_a_retry_continues_from_the_failed_runs_checkpoint(replica, raised, code, message):
    held = Held()
    held.failure = raised
    held.release("port")
    runs = await replica(held)
    failed = await start(runs, "port")
    log = await log_of(runs, failed)

    assert kinds(log)[-3:] == ["error", "failed", "done"]
    assert log[-3].code == code and message in log[-3].message and "secret" not in log[-3].message

    retried = await runs.wait(USER, (await runs.retry(USER, failed.id)).id)
    assert (retried.answer.text, retried.retry_of) == ("port", failed.id)
    assert held.researched["port"] == 1
    assert await log_of(runs, failed) == log
    for run in (failed, retried):
        assert (await refusal(runs.retry(USER, run.id))).status == 409


async def test_a_run_past_its_deadline_fails_and_frees_its_thread(replica):
    async def workflow(job):
        if job.run.kind == "chat":
            await asyncio.Event().wait()
        await asyncio.sleep(0.3)
        return answer(str(job.meter.budget))

    runs = await replica(workflow, run_deadline_seconds=0.1, brief_token_budget=77)
    late, brief = await start(runs, "q"), await start(runs, "q", kind="brief")

    assert (await runs.wait(USER, brief.id)).answer.text == "77"
    error = (await runs.get(USER, late.id)).error
    assert error.code == "deadline_exceeded" and "NEWS_AGENT_RUN_DEADLINE_SECONDS" in error.message


async def test_a_write_that_the_store_refuses_fails_the_run_once(replica):
    async def workflow(job):
        await job.cache.put("key", {"not JSON": object()}, seconds=1)
        await asyncio.Event().wait()

    runs = await replica(workflow)
    for run in await asyncio.gather(start(runs, "q", "a"), start(runs, "q", "b")):
        assert (await runs.wait(USER, run.id)).error.code == "internal_error"


async def test_a_draining_replica_hands_over_and_that_is_no_strike(replica):
    held = Held()
    runs = await replica(held, max_attempts=1)
    run = await start(runs, "port")
    for _ in range(2):
        await held.reached("port")
        follower = runs.follow(USER, run.id)
        await anext(follower)
        await runs.drain()
        assert (await refusal(runs.require_ready())).status == 503
        assert (await refusal(start(runs, "more"))).status == 503
        with pytest.raises(NewsAgentError, match="shutting down"):
            _ = [event async for event in follower]
        runs = await replica(held, max_attempts=1)
    held.release("port")
    log = await log_of(runs, run)

    assert log[-1].status == "succeeded" and streamed(log) == "Half done."
    assert kinds(log).count("reset") == 2
    assert held.researched["port"] == 1
    assert [(job.attempt, job.meter.usage().total_tokens) for job in held.jobs] == [
        (1, 10),
        (2, 10),
        (3, 10),
    ]


async def test_a_draining_replica_finishes_what_it_has_time_for(replica):
    held = Held()
    runs = await replica(held, shutdown_seconds=60)
    run, queued = await start(runs, "port"), await start(runs, "next")
    await held.reached("port")
    draining = asyncio.create_task(runs.drain())
    held.release("port", "next")
    await draining

    assert (await runs.get(USER, run.id)).status == "succeeded"
    assert (await (await replica(held)).wait(USER, queued.id)).status == "succeeded"


async def test_feedback_is_kept_with_the_run(replica):
    runs = await replica()
    run = await start(runs, "q", metadata={"desk": "ports"})
    feedback = Feedback(rating="down", comment="Too long.")
    await runs.feedback(USER, run.id, feedback)

    stored = await runs.wait(USER, run.id)
    assert (stored.feedback, stored.metadata) == (feedback, {"desk": "ports"})
    assert (
        await refusal(runs.feedback(USER, run.id, Feedback(rating="up", comment="\x00")))
    ).status == 422

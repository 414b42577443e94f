"""Faults at moments that a signal from outside cannot be aimed at."""

import asyncio
from typing import TypedDict

import pytest
from langgraph.graph import StateGraph
from sqlalchemy.util import await_

from news_agent.contract.events import TokenEvent
from news_agent.runs import lifecycle
from news_agent.settings import Settings
from news_agent.store import StoreUnavailable
from tests.runs.workflows import USER, Held, answer, kinds, log_of, start, streamed, until_event


async def declare_dead(replica, run):
    """What the sweep does for a run whose process has stopped beating."""

    def take_over(tx):
        row = lifecycle.lock_own(tx, USER, run.id)
        lifecycle.requeue(tx, Settings(max_attempts=2), row, crashed=True, owner=None)

    await replica.store.write(take_over)


async def test_a_run_that_keeps_killing_its_process_fails_and_frees_its_thread(replica):
    held = Held()
    held.release("next")
    runs = await replica(held)
    poison, behind = await start(runs, "poison"), await start(runs, "next")
    for _ in range(2):
        await held.reached("poison")
        await declare_dead(replica, poison)

    assert (await runs.wait(USER, poison.id)).error.code == "too_many_attempts"
    assert (await runs.wait(USER, behind.id)).status == "succeeded"


@pytest.mark.parametrize(("resumes", "ending"), [(True, "succeeded"), (False, "failed")])
async def test_deaths_count_only_while_a_run_gets_no_further(replica, resumes, ending):
    struck = asyncio.Queue()

    async def workflow(job):
        graph = StateGraph(dict)

        async def step(state):
            if state["done"] + 1 == job.attempt:
                await job.checkpointer.aget_tuple(config)  # Sees that the checkpoint is stored.
                struck.put_nowait(None)
                await asyncio.Event().wait()
            return {"done": state["done"] + 1}

        graph.add_sequence([(name, step) for name in "abc"]).set_entry_point("a")
        given = None if resumes and job.attempt > 1 else {"done": 0}
        config = {"configurable": {"thread_id": job.checkpoint_key}}
        await graph.compile(job.checkpointer).ainvoke(given, config, durability="sync")
        return answer("ok")

    runs = await replica(workflow)
    run = await start(runs, "q")
    for _ in range(3 if resumes else 2):
        await struck.get()
        await declare_dead(replica, run)
    assert (await runs.wait(USER, run.id)).status == ending


async def test_runs_on_their_last_chance_go_one_at_a_time(replica):
    begun, timeline = asyncio.Queue(), []

    async def workflow(job):
        if job.attempt == 1:
            begun.put_nowait(job)
            await asyncio.Event().wait()
        timeline.append(job.run.id)
        await asyncio.sleep(0.3)
        timeline.append(job.run.id)
        return answer("ok")

    runs = await replica(workflow, max_attempts=2)
    suspects = [await start(runs, "q", thread) for thread in "ab"]
    for _ in suspects:
        await begun.get()
    await asyncio.gather(*(declare_dead(replica, run) for run in suspects))

    assert {(await runs.wait(USER, run.id)).status for run in suspects} == {"succeeded"}
    assert timeline[0] == timeline[1] != timeline[2]


async def test_a_replaced_attempt_that_has_heard_nothing_cannot_write(replica):
    old, new = Held(), Held()
    unaware = await replica(old, own_runs_only=True)
    run = await start(unaware, "port")
    await until_event(unaware, run, "token")
    replica.store.publish = lambda changes: None
    successor = await replica(new)
    await declare_dead(replica, run)
    await new.reached("port")

    old.release("port")
    await unaware.drain()
    new.release("port")
    log = await log_of(successor, run)

    assert streamed(log) == "Half done." and kinds(log).count("answer") == 1
    assert [event.text for event in log if event.type == "token"].count("done.") == 1


@pytest.mark.parametrize("committed", [True, False])
async def test_a_commit_whose_reply_is_lost_repeats_no_event(replica, committed):
    held = Held()
    runs = await replica(held, takeover_seconds=4)
    run = await start(runs, "port")
    await until_event(runs, run, "token")
    await held.reached("port")
    store, write = replica.store, replica.store.write

    async def lose_the_reply(work):
        if "Journal" not in getattr(work, "__qualname__", ""):
            return await write(work)
        store.write = write
        if committed:
            await write(work)
        raise StoreUnavailable(maybe_committed=True)

    store.write = lose_the_reply
    held.release("port")
    log = await log_of(runs, run)

    assert log[-1].status == "succeeded" and streamed(log) == "Half done."
    assert [job.attempt for job in held.jobs] == [1, 2]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
async def test_a_replica_frozen_inside_a_write_loses_its_locks(replica):
    runs = await replica(Held())
    run = await start(runs, "port")
    await until_event(runs, run, "token")
    await replica(own_runs_only=True, takeover_seconds=2)
    holding, thawed = asyncio.Event(), asyncio.Event()

    def freeze(tx):
        lifecycle.lock_own(tx, USER, run.id)
        holding.set()
        await_(thawed.wait())

    frozen = asyncio.create_task(replica.store.write(freeze))
    await holding.wait()

    assert (await runs.cancel(USER, run.id)).status == "cancelled"
    thawed.set()
    await asyncio.gather(frozen, return_exceptions=True)


async def test_an_attempt_dropped_in_an_outage_is_found_by_the_sweep(replica):
    held = Held()
    runs = await replica(held, takeover_seconds=4, max_attempts=1)
    run = await start(runs, "port")
    await until_event(runs, run, "token")

    not_given_back = asyncio.Event()

    async def unreachable(work):
        if "_give_back" in repr(work):
            not_given_back.set()
        raise StoreUnavailable(maybe_committed=True)

    write, replica.store.write = replica.store.write, unreachable
    held.jobs[0].emit(TokenEvent(text="lost"))
    await held.interrupted.wait()
    await not_given_back.wait()
    replica.store.write = write
    held.release("port")
    log = await log_of(runs, run)

    assert log[-1].status == "succeeded" and streamed(log) == "Half done."


async def test_a_takeover_finds_all_that_free_steps_wrote_before_a_paid_one(replica):
    class Notes(TypedDict, total=False):
        first: list[str]
        second: list[str]
        bought: list[str]
        text: str

    steps, struck = [], asyncio.Event()

    async def workflow(job):
        def writing(key):
            async def step(state):
                steps.append(key)
                job.meter.searches += key == "bought"
                return {key: [key]}

            return key, step

        async def join(state):
            if job.attempt == 1:
                struck.set()
                await asyncio.Event().wait()
            return {"text": " ".join(state["first"] + state["second"] + state["bought"])}

        graph = StateGraph(Notes).add_sequence([*map(writing, ("first", "second", "bought")), join])
        graph = graph.set_entry_point("first").compile(job.checkpointer)
        config = {"configurable": {"thread_id": job.checkpoint_key}}
        given = {"text": ""} if job.attempt == 1 else None
        return answer((await graph.ainvoke(given, config, durability="sync"))["text"])

    runs = await replica(workflow)
    run = await start(runs, "q")
    await struck.wait()
    await declare_dead(replica, run)
    assert (await runs.wait(USER, run.id)).answer.text == "first second bought"
    assert steps == ["first", "second", "bought"]

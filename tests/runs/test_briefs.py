import asyncio

from news_agent.workflows.job import Handover
from tests.runs.workflows import USER, Held, answer, kinds, log_of, refusal, start, until_event


async def test_a_waiting_brief_frees_its_thread_and_is_approved_after_a_restart(replica):
    held = Held()
    held.release("chat", "ports")
    first = await replica(held)
    brief = await start(first, "ports", kind="brief", approve_plan=True)
    waited = await log_of(first, brief)
    assert kinds(waited) == ["queued", "running", "plan", "waiting", "done"]
    assert (await first.wait(USER, (await start(first, "chat")).id)).status == "succeeded"
    await first.drain()

    second = await replica(held)
    assert (await refusal(second.approve(USER, brief.id, [" "]))).status == 422
    await second.approve(USER, brief.id, ["Where?"])
    await second.approve(USER, brief.id, ["Ignored"])
    replay = await log_of(second, brief)

    assert replay[:4] == waited[:4] and replay[-1].status == "succeeded"
    assert kinds(replay).count("answer") == 1
    assert held.jobs[-1].approved_plan == (await second.approve(USER, brief.id)).plan == ["Where?"]


async def test_a_slow_follower_still_stops_where_the_run_waited(replica):
    held = Held()
    held.release("ports")
    runs = await replica(held)
    await start(runs, "ahead")
    brief = await start(runs, "ports", kind="brief", approve_plan=True)
    follower = runs.follow(USER, brief.id)
    await anext(follower)
    held.release("ahead")
    await runs.wait(USER, brief.id)
    await runs.approve(USER, brief.id)

    assert (await runs.wait(USER, brief.id)).status == "succeeded"
    assert [event async for event in follower][-1].status == "waiting"


async def test_a_plan_that_nobody_approves_expires(replica):
    runs = await replica(Held(), approval_days=1e-9)
    brief = await start(runs, "ports", kind="brief", approve_plan=True)
    await runs.wait(USER, brief.id)

    assert (await refusal(runs.approve(USER, brief.id))).status == 409
    assert (await runs.prune()).expired_approvals == 1
    assert (await runs.get(USER, brief.id)).error.code == "approval_expired"


async def test_steering_from_another_replica_is_acknowledged_while_the_brief_is_busy(replica):
    held = Held()
    runs, other = await replica(held, own_runs_only=True), await replica(own_runs_only=True)
    brief = await start(runs, "ports", kind="brief")
    await until_event(other, brief, "token")

    await other.steer(USER, brief.id, "prices")
    by_chat = await start(other, "not tariffs")
    queued = await start(other, "a question", if_busy="enqueue")
    assert (by_chat.status, queued.status) == ("succeeded", "queued")
    assert kinds(await log_of(other, by_chat))[-4:] == ["node", "answer", "succeeded", "done"]
    held.release("ports")
    log = await log_of(runs, brief)

    assert [e.node_name for e in log if e.type == "node"] == [
        "research",
        "steer_node",
        "steer_node",
    ]
    assert log[-3].answer.text == "ports prices not tariffs"
    late = await refusal(other.steer(USER, brief.id, "more"))
    assert late.status == 409 and "/revise" in late.message


async def test_a_message_too_late_to_steer_is_queued(replica):
    closed, go = asyncio.Event(), asyncio.Event()

    async def workflow(job):
        await job.steering.close()
        closed.set()
        await go.wait()
        return answer(job.run.kind)

    runs = await replica(workflow)
    await start(runs, "ports", kind="brief")
    await closed.wait()
    message = await start(runs, "shorter")
    go.set()

    assert (await runs.wait(USER, message.id)).answer.text == "chat"


async def test_revisions_are_new_briefs_with_the_originals_options(replica):
    async def workflow(job):
        latest = await job.thread.latest_brief()
        text = f"{latest.answer.text if latest else ''}{job.request.query}{job.request.days}"
        if job.run.kind == "chat":
            return Handover(kind="brief", request=job.request, revision_of=latest.id)
        return answer(text)

    runs = await replica(workflow)
    first = await runs.wait(USER, (await start(runs, "a", kind="brief", days=3)).id)
    second = await runs.wait(USER, (await runs.revise(USER, first.id, "b")).id)
    third = await runs.wait(USER, (await start(runs, "c", days=4)).id)

    assert [(run.kind, run.revision_of, run.answer.text) for run in (second, third)] == [
        ("brief", first.id, "a3b3"),
        ("brief", second.id, "a3b3c4"),
    ]
    assert await runs.get(USER, first.id) == first

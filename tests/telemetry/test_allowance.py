"""The ledger on both databases, with a workflow that spends what it is asked to."""

import asyncio
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from news_agent.contract.answers import Answer, StepUsage
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import TokenEvent
from news_agent.contract.requests import RunRequest
from news_agent.store import audit, usage
from news_agent.store.tables import audit_entries, daily_usage, now
from news_agent.workflows.job import Finished


def spend(job, tokens):
    job.meter.add(StepUsage(step="s", model="m", calls=1, input_tokens=tokens, output_tokens=0))


async def spender(job):
    tokens, _, ending = job.request.query.partition(" ")
    budget = str(job.meter.tokens_left)
    spend(job, int(tokens))
    if ending == "fail":
        raise NewsAgentError(ErrorCode.TOOL_FAILED, "It failed.")
    if ending == "hang":
        job.emit(TokenEvent(text="…"))
        try:
            await asyncio.Event().wait()
        finally:
            spend(job, 7)  # As a call does that is cut off.
    job.meter.refused = ending == "refused"
    return Finished(answer=Answer(text=budget, body_end=0, mode="model"))


async def ask(runs, query, user="u", thread="t"):
    run = await runs.start(user, RunRequest(query=query, thread_id=thread))
    if not query.endswith("hang"):
        return await runs.wait(user, run.id)
    async for event in runs.follow(user, run.id):
        if event.type == "token":
            break
    return run


async def charged(replica):
    rows = await replica.store.read(lambda tx: usage.totals(tx, "user_id", now().date(), 9))
    return {row["name"]: row["total_tokens"] for row in rows}


async def until_charged(replica, expected):
    async with asyncio.timeout(30):
        while await charged(replica) != expected:  # noqa: ASYNC110 - nothing announces it
            await asyncio.sleep(0.02)


async def test_it_holds_across_replicas_whatever_became_of_the_runs(replica):
    one, other = [await replica(spender, daily_token_allowance=1000) for _ in range(2)]

    await ask(one, "100")
    await ask(other, "100 fail")
    await other.cancel("u", (await ask(one, "100 hang")).id)
    await until_charged(replica, {"u": 307})
    await ask(one, "100 hang")
    assert (await ask(other, "0", thread="beside")).answer.text == "593"
    await other.delete_thread("u", "t")
    await until_charged(replica, {"u": 414})
    assert (await ask(other, "586")).answer.text == "586"

    with pytest.raises(NewsAgentError) as refusal:
        await ask(one, "1")
    assert (refusal.value.status, refusal.value.code) == (429, "limit_exceeded")
    assert (await ask(one, "1", user="another")).answer.text == "1000"


async def test_a_run_that_is_handed_over_is_charged_once(replica):
    leaving = await replica(spender)
    run = await ask(leaving, "100 hang")

    await leaving.drain()
    await leaving.cancel("u", run.id)

    assert await charged(replica) == {"u": 107}


async def test_a_remainder_that_refused_a_call_is_spent_until_the_allowance_is_raised(replica):
    runs = await replica(spender, daily_token_allowance=1000)
    await ask(runs, "900 refused")

    with pytest.raises(NewsAgentError, match="NEWS_AGENT_DAILY_TOKEN_ALLOWANCE"):
        await ask(runs, "1")
    await runs.drain()
    raised = await replica(spender, daily_token_allowance=2000)
    assert (await ask(raised, "1")).answer.text == "1100"


async def test_yesterdays_remainder_does_not_close_today(replica):
    async def across_midnight(job):
        if job.request.query.endswith("refused"):
            yesterday = update(daily_usage).values(day=now().date() - timedelta(days=1))
            await replica.store.write(lambda tx: tx.execute(yesterday))
        return await spender(job)

    runs = await replica(across_midnight, daily_token_allowance=1000)
    await ask(runs, "900")

    assert (await ask(runs, "50 refused")).answer.text == "100"
    assert (await ask(runs, "1")).answer.text == "950"


async def test_calls_made_at_once_on_two_replicas_cannot_overdraw(replica):
    async def call(meter):
        async with meter.reserve(300, 300) as reservation:
            await asyncio.sleep(0.02)
            reservation.spent = 100
            spend(SimpleNamespace(meter=meter), 100)

    async def caller(job):
        await call(job.meter)
        return Finished(answer=Answer(text="", body_end=0, mode="model"))

    async def check(runs):
        async with runs.direct.metered("u") as meter:
            await call(meter)

    both = [await replica(caller, daily_token_allowance=1000) for _ in range(2)]
    turns = [ask(both[n % 2], "call", thread=str(n)) for n in range(8)]
    await asyncio.gather(*turns, *map(check, both * 4), return_exceptions=True)

    # Each call waits for the others' reservations, until less than one of its own is left.
    assert await charged(replica) == {"u": 800}
    assert await replica.store.read(lambda tx: usage.today(tx, "u")) == (800, 0, 1000)


async def test_erasure_keeps_the_count_and_drops_the_name(replica):
    runs = await replica(spender, shutdown_seconds=30, daily_token_allowance=1000)
    await ask(runs, "100", user="nadia")
    await ask(runs, "100 hang", user="nadia")

    await runs.delete_user("nadia")
    await runs.drain()

    [(name, tokens)] = (await charged(replica)).items()
    assert (tokens, "nadia" in name) == (207, False)
    again = await replica(spender, daily_token_allowance=1000)
    assert (await ask(again, "0", user="nadia")).answer.text == "793"

    yesterday = now().date() - timedelta(days=1)
    await replica.store.write(lambda tx: tx.execute(update(daily_usage).values(day=yesterday)))
    await again.prune()
    rows = await replica.store.read(lambda tx: usage.totals(tx, "user_id", yesterday, 9))
    assert (rows[0]["name"], rows[0]["total_tokens"]) == ("erased", 207)


async def test_a_new_day_renews_it_and_old_records_are_pruned(replica):
    runs = await replica(spender, daily_token_allowance=1000)
    write = replica.store.write

    async def backdate(days):
        then = now() - timedelta(days=days)
        await write(lambda tx: tx.execute(update(daily_usage).values(day=then.date())))
        await write(lambda tx: tx.execute(update(audit_entries).values(at=then)))
        await runs.prune()
        tables = (daily_usage, audit_entries)
        return await write(lambda tx: [len(tx.execute(select(t)).all()) for t in tables])

    await ask(runs, "1000")
    await write(lambda tx: audit.add(tx, audit.entry("run.export", "u", "run_1")))

    assert await backdate(1) == [1, 1]
    assert await write(lambda tx: usage.today(tx, "u").spent) == 0
    assert await backdate(91) == [0, 0]

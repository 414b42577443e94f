"""Work that is done inside a request."""

import asyncio

from tests.runs.workflows import echo, refusal


async def hang(runs, user="greedy", entered=None):
    async with runs.direct.metered(user):
        if entered:
            entered.set()
        await asyncio.Event().wait()


async def test_it_has_a_deadline(replica):
    runs = await replica(echo, run_deadline_seconds=0.05)
    assert (await refusal(hang(runs))).code == "deadline_exceeded"


async def test_a_user_with_too_much_is_refused_holds_up_nobody_and_does_not_outlast_a_stop(replica):
    runs = await replica(echo, shutdown_seconds=0)
    hanging = [asyncio.create_task(refusal(hang(runs))) for _ in range(100)]
    await asyncio.sleep(0)
    assert (await refusal(hang(runs))).status == 429

    entered = asyncio.Event()
    hanging.append(asyncio.create_task(refusal(hang(runs, "other", entered))))
    await asyncio.wait_for(entered.wait(), 30)

    await runs.drain()
    assert {error.status for error in await asyncio.gather(*hanging)} == {503}

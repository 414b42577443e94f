import asyncio
import os
import signal

import pytest

from news_common.shares import acting_for
from news_common.workers import CallFailed, WorkerPool


async def test_a_cancelled_call_and_a_dead_worker_cost_the_next_caller_nothing():
    async with WorkerPool(1, seconds=60) as pool:
        first = int(await pool.run("os:getpid"))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.run("time:sleep", 600), 0.05)
        second = int(await pool.run("os:getpid"))
        os.kill(second, signal.SIGKILL)
        third = int(await pool.run("os:getpid"))
        assert int(await pool.run("os:getpid")) == third
    for pid in (first, second, third):
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


async def test_one_users_hung_calls_hold_up_nobody_else():
    async with WorkerPool(1, seconds=100, slow_calls=1) as pool:
        with acting_for("greedy"):
            hung = [asyncio.create_task(pool.run("time:sleep", 600)) for _ in range(5)]
        await asyncio.sleep(0)
        with acting_for("bystander"):
            assert await pool.run("math:sqrt", 4) == b"2.0"
        assert all(call.cancel() for call in hung)
        await asyncio.wait(hung)


async def test_a_worker_gets_no_key_and_its_failure_quotes_no_input(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    async with WorkerPool(1, seconds=60) as pool:
        assert await pool.run("os:getenv", "OPENAI_API_KEY") == b"null"
        with pytest.raises(CallFailed, match="ValueError") as caught:
            await pool.run("builtins:int", "embargoed")
    assert "embargoed" not in str(caught.value)


async def test_a_user_with_slow_calls_leaves_a_warm_process_to_the_others():
    async with WorkerPool(1, seconds=100, slow_calls=5) as pool:
        await pool.warm_up()
        with acting_for("greedy"):
            hung = asyncio.create_task(pool.run("time:sleep", 600))
        await asyncio.sleep(0)
        with acting_for("bystander"):
            warm = await pool.run("os:getpid")
        with acting_for("greedy"):
            assert await pool.run("os:getpid") != warm
        with acting_for("bystander"):
            assert await pool.run("os:getpid") == warm
        hung.cancel()
        await asyncio.wait([hung])

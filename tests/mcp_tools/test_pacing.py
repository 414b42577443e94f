import asyncio
import time

from news_common.pacing import Pacer, Rate
from news_common.shares import acting_for


async def test_one_users_many_calls_do_not_hold_up_anothers_first():
    arrived, started, began = [], [], time.monotonic()
    # Time stands still until all are waiting, however slow the machine is.
    pacer = Pacer(Rate(1, 0.02), lambda: time.monotonic() - began if len(arrived) > 10 else 0)

    async def call(user):
        arrived.append(user)
        with acting_for(user):
            assert await pacer.take_turn(within=60)
        started.append(user)

    await asyncio.gather(*(call("greedy") for _ in range(10)), call("bystander"))
    assert started.index("bystander") <= 2


async def test_a_caller_who_gives_up_leaves_no_gap():
    pacer = Pacer(Rate(1, 100), clock=lambda: 0)
    assert await pacer.take_turn(within=0)
    waiting = asyncio.create_task(pacer.take_turn(within=150))
    await asyncio.sleep(0)
    assert pacer.next_turn() == 200
    assert not await pacer.take_turn(within=150)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert pacer.next_turn() == 100


async def test_one_user_cannot_use_up_a_period():
    now = 0
    pacer = Pacer(Rate(100, 60), clock=lambda: now)

    async def calls_let_through(user):
        with acting_for(user):
            return sum([await pacer.take_turn(within=5) for _ in range(100)])

    assert [await calls_let_through(user) for user in "abc"] == [75, 19, 5]
    now = 60
    assert await calls_let_through("a") == 75

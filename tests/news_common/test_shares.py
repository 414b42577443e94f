import asyncio
import threading
import time

from hypothesis import given
from hypothesis import strategies as st

from news_common.shares import Shares, acting_for
from news_common.threads import map_in_thread


class Crowd:
    """Tasks that each hold a place until they are told to leave."""

    def __init__(self, shares):
        self.shares, self.tasks, self.inside, self.order = shares, [], [], []

    async def come(self, *users):
        for user in users:
            with acting_for(user):
                self.tasks.append(asyncio.create_task(self._stay(user)))
        await settle()

    async def _stay(self, user):
        async with self.shares.place():
            self.inside.append(entry := (user, asyncio.current_task()))
            self.order.append(user)
            try:
                await asyncio.Event().wait()
            finally:
                self.inside.remove(entry)

    async def empty(self):
        while self.inside:
            self.inside[0][1].cancel()
            await settle()


async def settle():
    for _ in range(4):
        await asyncio.sleep(0)


async def test_a_newcomer_goes_ahead_of_a_backlog_and_then_users_take_turns():
    crowd = Crowd(Shares(1))
    await crowd.come(*"ggggg", *"aab")
    await crowd.empty()

    assert "".join(crowd.order) == "gabgaggg"


async def test_one_user_leaves_a_place_free():
    crowd = Crowd(Shares(3, per_user=2))
    await crowd.come(*"ggggg", "a")

    assert crowd.order == ["g", "g", "a"]
    await crowd.empty()


async def test_work_for_no_known_user_may_take_every_place():
    crowd = Crowd(Shares(3, per_user=1))
    await crowd.come("", "", "", "")

    assert len(crowd.inside) == 3
    await crowd.empty()


@given(st.lists(st.sampled_from("abc") | st.lists(st.integers(0, 30), max_size=3), max_size=30))
def test_cancelling_at_any_moment_neither_loses_a_place_nor_leaves_one_idle(steps):
    async def play():
        crowd = Crowd(shares := Shares(3, per_user=2))
        for step in steps:
            if isinstance(step, str):
                await crowd.come(step)
            elif crowd.tasks:
                for number in step:
                    crowd.tasks[number % len(crowd.tasks)].cancel()
                    await asyncio.sleep(0)
                await settle()
            users = [user for user, _ in crowd.inside]
            assert shares.free == 3 - len(users) >= 0
            assert all(users.count(user) <= 2 for user in users)
            assert len(users) >= min(2, sum(not task.done() for task in crowd.tasks))
        await crowd.empty()
        assert shares.free == 3 and all(task.done() for task in crowd.tasks)

    asyncio.run(play())


async def test_work_queued_elsewhere_is_chosen_by_each_users_load():
    shares = Shares(4, per_user=3)
    queued = [("greedy", "g1"), ("greedy", "g2"), ("greedy", "g3"), ("other", "o1")]
    with acting_for("greedy"):
        async with shares.place():
            assert shares.admissible(queued) == ["o1", "g1", "g2"]


async def test_work_in_a_thread_stops_when_it_is_cancelled():
    begun, done = threading.Event(), []

    def work(item):
        begun.set()
        time.sleep(0.03)
        done.append(item)
        return -item

    assert await map_in_thread(work, range(3)) == [0, -1, -2]
    begun.clear()
    mapping = asyncio.create_task(map_in_thread(work, range(3, 1000)))
    await asyncio.to_thread(begun.wait)
    mapping.cancel()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert len(done) < 500

"""Users who ask through the gateway, hang up, rejoin and cancel."""

import asyncio
import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from benchmarks.drill.cluster import key_of
from tests.support.stories import STRIKE_QUESTION

# A frozen replica answers nothing, so a client gives up on it and asks again.
_PATIENCE = httpx.Timeout(6)
_PASSING = (429, 502, 503, 504)
_HABITS = {"stays": 45, "rejoins": 30, "leaves": 10, "background": 7, "cancels": 8}


@dataclass
class Turn:
    user: int
    thread: int
    number: int
    habit: str = "stays"
    events_at_a_time: int = 0
    """How many a client that hangs up reads first."""
    run_id: str | None = None
    seen: list = field(default_factory=list)
    """The events that it was sent, across all its connections."""

    @property
    def user_id(self):
        return f"user-{self.user}"

    @property
    def thread_id(self):
        """The same for every user."""
        return f"desk/{self.thread}"

    @property
    def tag(self):
        return f"refu{self.user}t{self.thread}n{self.number}"

    @property
    def query(self):
        return f"{STRIKE_QUESTION} ({self.tag})"


def plan_turns(random, users, threads, turns):
    """Shuffled, except that each thread's turns keep their order."""
    slots = [(user, thread) for user in range(users) for thread in range(threads)] * turns
    random.shuffle(slots)
    counts = Counter()
    planned = []
    for slot in slots:
        [habit] = random.choices(list(_HABITS), _HABITS.values())
        planned.append(Turn(*slot, counts[slot], habit, random.randint(3, 20)))
        counts[slot] += 1
    return planned


class Clients(httpx.AsyncClient):
    def __init__(self, url):
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        super().__init__(
            base_url=url, timeout=_PATIENCE, limits=limits, trust_env=False, verify=False
        )
        self.counts = Counter()
        self._asking = defaultdict(asyncio.Lock)

    async def take(self, turn):
        body = {"query": turn.query, "thread_id": turn.thread_id}
        if turn.habit == "background":
            body["reply"] = "background"
        # The next turn is sent once this one is accepted, so the thread's order is known.
        async with self._asking[turn.user, turn.thread]:
            reply = await self.call(turn, "POST", "/v1/runs", json=body, stream=True)
        assert reply.is_success, await reply.aread()
        turn.run_id = reply.headers["X-Run-Id"]
        if turn.habit == "background":
            return await reply.aclose()
        while not await self._read(turn, reply) and turn.habit != "leaves":
            self.counts["rejoins"] += 1
            after = {"after": len(turn.seen)}
            path = f"/v1/runs/{turn.run_id}/events"
            reply = await self.call(turn, "GET", path, params=after, stream=True)
            assert reply.is_success, await reply.aread()
        return None

    async def call(self, turn, method, path, *, stream=False, **options):
        """As the turn's user, who also poses as another. Repeated until it gets through."""
        headers = {
            "Authorization": f"Bearer {key_of(turn.user_id)}",
            "X-User-Id": f"user-{turn.user ^ 1}",
            "Idempotency-Key": turn.tag,
        }
        while True:
            with suppress(httpx.TransportError):
                request = self.build_request(method, path, headers=headers, **options)
                reply = await self.send(request, stream=stream)
                if reply.status_code not in _PASSING:
                    return reply
                await reply.aclose()
            self.counts["requests repeated"] += 1
            await asyncio.sleep(0.5)

    async def _read(self, turn, reply):
        """True if it reached `done`."""
        try:
            read = 0
            async for line in reply.aiter_lines():
                if not line.strip():
                    continue
                event = json.loads(line)
                if event["type"] == "done":
                    return True
                turn.seen.append(event)
                read += 1
                if turn.habit == "cancels" and event["type"] == "token":
                    await self.call(turn, "POST", f"/v1/runs/{turn.run_id}/cancel")
                elif turn.habit in ("rejoins", "leaves") and read == turn.events_at_a_time:
                    self.counts["hang-ups"] += 1
                    break
        except httpx.TransportError:
            self.counts["streams cut or silent"] += 1
        finally:
            await reply.aclose()
        return False

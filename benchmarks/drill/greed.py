"""A user who asks for too much all through the drill."""

import asyncio
from collections import Counter
from contextlib import suppress
from functools import partial

import httpx

from benchmarks import greedy
from benchmarks.drill.cluster import key_of

USER = "greedy"
_PAUSE_SECONDS = 2


class GreedyUser:
    def __init__(self, cluster, random, runs_at_once):
        self.counts = Counter()
        self.problems = []
        self._cluster = cluster
        self._random = random
        self._runs_at_once = runs_at_once

    async def keep_asking(self):
        """Go through every kind of excess, again and again, until cancelled."""
        silent = self._cluster.silent_receiver
        excesses = [self._post_lists, self._abandon_checks, partial(self._start_runs, silent)]
        self._random.shuffle(excesses)
        async with httpx.AsyncClient(
            base_url=self._cluster.gateway.url,
            headers={"Authorization": f"Bearer {key_of(USER)}"},
            timeout=6,
            trust_env=False,
            verify=False,
        ) as client:
            while True:
                for excess in excesses:
                    with suppress(httpx.TransportError):
                        await excess(client)
                    await asyncio.sleep(_PAUSE_SECONDS)

    async def _post_lists(self, client):
        statuses = await greedy.post_huge_lists(client)
        self.counts["greedy lists"] += len(statuses)
        if any(status < 400 or status == 500 for status in statuses):
            self.problems.append(f"huge lists were answered with {statuses}")

    async def _abandon_checks(self, client):
        self.counts["greedy checks"] += 6
        await greedy.abandon_checks(client, 6)

    async def _start_runs(self, webhook, client):
        # A new burst only once the last has ended, so that the drill itself can end.
        for status in ("queued", "running"):
            listed = await client.get("/v1/runs", params={"status": status, "limit": 1})
            if not listed.is_success or listed.json()["items"]:
                return
        accepted = await greedy.start_runs(client, self._runs_at_once, webhook=webhook)
        self.counts["greedy runs"] += len(accepted)

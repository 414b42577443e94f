"""One seed: waves of runs, a fault in each wave, and then the checks."""

import asyncio
import itertools
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from random import Random

from benchmarks.drill import greed, invariants
from benchmarks.drill.clients import Clients, Turn, plan_turns
from benchmarks.drill.cluster import Cluster
from benchmarks.drill.faults import Faults
from tests.support.processes import wait_until

_SETTLE_SECONDS = 180
_WAVE_SECONDS = 3


@dataclass(frozen=True)
class Size:
    users: int
    threads: int
    turns: int
    greedy_runs: int
    faults: tuple
    settings: dict


_EACH_KIND = ("kill", "freeze_in_write", "rolling_restart", "restart_database", "restart_tools")
# A stopping replica gets less time than an answer takes, so that it must hand runs over.
_HASTY = {"NEWS_AGENT_SHUTDOWN_SECONDS": 1}
FULL = Size(12, 5, 5, 40, (*_EACH_KIND, "kill", "pause", "freeze", "rolling_restart"), _HASTY)
SHORT = Size(4, 4, 3, 4, _EACH_KIND, _HASTY | {"NEWS_AGENT_TAKEOVER_SECONDS": 3})


@dataclass
class Report:
    problems: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    takeovers: list = field(default_factory=list)
    """Seconds from a kill or freeze until another replica asks the model for the same answer."""
    cancels: list = field(default_factory=list)
    """Seconds from a cancel's transaction until the model's connection closes."""


def run_drill(seed, size=FULL, *, fenced=True):
    """The seed fixes the plan. What each fault hits also depends on the machine's timing."""
    random = Random(seed)
    turns = plan_turns(random, size.users, size.threads, size.turns)
    order = random.sample(size.faults, len(size.faults))
    users = {greed.USER, *(turn.user_id for turn in turns)}
    report = Report()
    with Cluster(users, Random(seed), size.settings, fenced=fenced) as cluster:
        faults = Faults(cluster, random)
        greedy = greed.GreedyUser(cluster, Random(seed), size.greedy_runs)
        try:
            asyncio.run(_drill(cluster, faults, greedy, order, turns, report))
        except* (TimeoutError, AssertionError) as stuck:
            report.problems += [f"the drill could not go on: {e!r}" for e in stuck.exceptions]
        report.problems += [*faults.problems, *greedy.problems, *invariants.check_replicas(cluster)]
        report.counts += greedy.counts
        report.counts += faults.counts + Counter({"model failures": cluster.model.failures})
    return report


async def _drill(cluster, faults, greedy, order, turns, report):
    cuts = [len(turns) * number // len(order) for number in range(len(order) + 1)]
    async with Clients(cluster.gateway.url) as clients:
        async with asyncio.timeout(None) as deadline, asyncio.TaskGroup() as group:
            asking = group.create_task(greedy.keep_asking())
            for number, fault in enumerate(order):
                wave = turns[cuts[number] : cuts[number + 1]]
                # On a slow machine the faults would otherwise be over before most runs began.
                await asyncio.to_thread(_let_backlog_shrink, cluster, len(wave))
                striking = group.create_task(asyncio.to_thread(getattr(faults, fault)))
                for turn in wave:
                    group.create_task(clients.take(turn))
                    await asyncio.sleep(_WAVE_SECONDS / len(wave))
                # A fault that has missed its whole wave would wait for ever.
                while not (await asyncio.wait([striking], timeout=1))[0]:
                    if faults.seeking:
                        turns.append(Turn(user=0, thread=len(turns), number=0))
                        group.create_task(clients.take(turns[-1]))
            asking.cancel()
            deadline.reschedule(asyncio.get_running_loop().time() + _SETTLE_SECONDS)
        report.counts += clients.counts
        cluster.model.flaky = False
        threads = Counter((turn.user, turn.thread) for turn in turns)
        afterwards = [Turn(*thread, number) for thread, number in threads.items()]
        async with asyncio.timeout(_SETTLE_SECONDS):
            await asyncio.gather(*map(clients.take, afterwards))
            outcomes = [await invariants.read_outcome(clients, t) for t in turns + afterwards]
            await asyncio.to_thread(_let_backlog_shrink, cluster, 0, greedy_too=True)
            report.problems += await _check(cluster, faults, clients, outcomes)
    _measure(report, cluster, faults.blows, outcomes[: len(turns)])


def _let_backlog_shrink(cluster, most, *, greedy_too=False):
    backlog = "SELECT count(place) FROM runs WHERE %s OR user_id <> %s"
    with cluster.connect() as database:

        def is_small():
            return database.execute(backlog, [greedy_too, greed.USER]).fetchone()[0] <= most

        wait_until(is_small, _SETTLE_SECONDS, "the backlog to shrink")


async def _check(cluster, faults, clients, outcomes):
    found = [f"{o.turn.tag}: {wrong}" for o in outcomes for wrong in invariants.check_run(o)]
    ordered = sorted(outcomes, key=lambda o: (o.turn.user, o.turn.thread, o.turn.number))
    for thread, its in itertools.groupby(ordered, lambda o: (o.turn.user_id, o.turn.thread_id)):
        found += [f"{thread}: {w}" async for w in invariants.check_thread(clients, list(its))]
    for user, its in itertools.groupby((o.turn for o in ordered), lambda turn: turn.user_id):
        found += [f"{user}: {wrong}" async for wrong in invariants.check_user(clients, list(its))]
    found += invariants.check_database(cluster, len(outcomes))
    found += invariants.check_model_calls(cluster.model.history, faults.blows)
    return found


def _measure(report, cluster, blows, outcomes):
    report.counts.update(outcome.run["status"] for outcome in outcomes)
    with cluster.connect() as database:
        moved = database.execute("SELECT count(*) FROM runs WHERE begun_attempt > 1").fetchone()
        report.counts["runs continued by a later attempt"] = moved[0]
    writers = [call for call in cluster.model.history if call.request.name == "writer" and call.tag]

    def disturbed(began, ended, replica):
        """By the database being away, or by a blow to the replica that had to act."""
        return any(
            blow.began < ended and began < blow.ended and blow.replica in (None, replica)
            for blow in blows
        )

    for blow in blows:
        for victim in blow.victims if blow.kind != "pause" else []:
            later = (c for c in writers if c.tag == victim.tag and c.began > blow.began)
            heir = next((call for call in later if call.replica != victim.replica), None)
            if heir and not disturbed(blow.began, heir.began, heir.replica):
                report.takeovers.append(heir.began - blow.began)
    for outcome in outcomes:
        if outcome.run["status"] == "cancelled":
            at = datetime.fromisoformat(outcome.run["finished_at"]).timestamp()
            for call in writers:
                was_open = call.tag == outcome.turn.tag and call.began < at < (call.ended or 0)
                if was_open and not disturbed(at, call.ended, call.replica):
                    report.cancels.append(call.ended - at)

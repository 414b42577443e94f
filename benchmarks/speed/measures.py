"""Each measure yields (what, service, figure)."""

import itertools
import math
import uuid
from statistics import median

import psycopg

from benchmarks.answers import read_rows
from benchmarks.speed.rig import OURS, service, stand_ins


def bodies(options, count, skip=0, **fields):
    """Each from a user of its own, in a new thread, unless `fields` say otherwise."""
    rows = [row for row in read_rows(options.data, "questions", ("question",)) if row["answer"]]
    return [
        {"user_id": (name := uuid.uuid4().hex), "thread_id": name, "query": row["question"]}
        | {"as_of": row.get("as_of"), "depth": "basic", "events": ["token"]}
        | fields
        for row in itertools.islice(itertools.cycle(rows), skip, skip + count)
    ]


def p95(values):
    ordered = sorted(math.inf if value is None else value for value in values)
    return ordered[math.ceil(len(ordered) * 0.95) - 1]


def each_service(options, timing, *flags, ours_only=False, **settings):
    """Warmed up, one after the other, against the same stand-ins."""
    others = {"other": options.other} if options.other and not ours_only else {}
    with stand_ins(options, timing, *flags) as (env, _):
        for name, command_line in ({"ours": OURS} | others).items():
            with service(command_line, env, **settings) as running:
                succeeded(running.send(bodies(options, 3, skip=150), at_once=3))
                yield name, running


def succeeded(turns):
    if failed := sum(not turn.done for turn in turns):
        raise SystemExit(f"{failed} of {len(turns)} turns did not succeed.")
    return turns


def cpu_per_turn(running, requests):
    before = running.cpu_seconds()
    succeeded(running.send(requests))
    return (running.cpu_seconds() - before) / len(requests) * 1000


def latency(options):
    for name, running in each_service(options, "standard"):
        turns = succeeded(running.send(bodies(options, 7 if name == "ours" else 3)))
        yield "First answer text, median (s)", name, median(t.first_text for t in turns)
        yield "Whole answer, median (s)", name, median(t.whole for t in turns)


def checking(options):
    for name, running in each_service(options, "standard", "--reword", ours_only=True):
        turns = succeeded(running.send(bodies(options, 8), per_second=0.5))
        waits = [turn.whole - turn.last_token for turn in turns]
        yield "Last token to checked answer, by the small model, worst (s)", name, max(waits)


def steady(options):
    for name, running in each_service(options, "standard", ours_only=True):
        for rate in (2, 3, 4):
            before = running.cpu_seconds()
            turns = succeeded(running.send(bodies(options, 60 * rate), per_second=rate))
            spent, pace = running.cpu_seconds() - before, f"{rate} runs a second"
            yield f"First text, p95, {pace} (s)", name, p95(t.first_text for t in turns)
            yield f"CPU per turn, {pace} (ms)", name, spent / len(turns) * 1000


def burst(options):
    for name, running in each_service(options, "standard"):
        turns = running.send(bodies(options, 100), at_once=100)
        yield "100 at once, p95 of the whole answer (s)", name, p95(t.whole for t in turns)
        yield "100 at once, not answered", name, sum(not turn.done for turn in turns)


def cpu(options):
    for name, running in each_service(options, "zero"):
        yield "CPU per turn (ms)", name, cpu_per_turn(running, bodies(options, 60))


def storage(options):
    for name, running in each_service(options, "zero"):
        for first, count in ((1, 20), (21, 160), (181, 20)):
            before = running.stored_bytes()
            # The same twenty questions open and close the thread.
            turns = bodies(options, count, user_id="u", thread_id="long")
            spent = cpu_per_turn(running, turns)
            stored = (running.stored_bytes() - before) / count / 1000
            yield f"Stored per turn, turns {first}-{first + count - 1} (kB)", name, stored
            yield f"CPU per turn, turns {first}-{first + count - 1} (ms)", name, spent


def streams(options):
    for name, running in each_service(options, "standard", ours_only=True):
        sizes = []
        turns = running.send(
            bodies(options, 1000),
            at_once=1000,
            meanwhile=lambda: sizes.append(running.megabytes()),  # noqa: B023
        )
        yield "1,000 open streams, dropped", name, sum(not turn.done for turn in turns)
        yield "1,000 open streams, peak memory (MB)", name, max(sizes)


def brief(options):
    for name, running in each_service(
        options, "standard", "--answer-tokens", "1000", ours_only=True
    ):
        asked = bodies(options, 3, kind="brief", approve_plan=False)
        turns = succeeded(running.send(asked))
        yield "Five-question brief, median (s)", name, median(turn.whole for turn in turns)
        again = succeeded(running.send(asked * 3))
        yield "The same brief again, median (s)", name, median(turn.whole for turn in again)


def scaling(options):
    cases = {
        "usual": ((), {}),
        "10 x page size": (("--page-scale", "10"), {}),
        "10 x evidence": ((), {"NEWS_AGENT_CONTEXT_TOKENS": "60000"}),
    }
    for case, (flags, settings) in cases.items():
        for name, running in each_service(options, "zero", *flags, ours_only=True, **settings):
            yield f"CPU per turn, {case} (ms)", name, cpu_per_turn(running, bodies(options, 20))
            yield f"Memory, {case} (MB)", name, running.megabytes()


def endurance(options):
    """Short pages, so that 5,000 turns take minutes."""
    flags = ("--page-scale", "0.15", "--answer-tokens", "60")
    for name, running in each_service(options, "zero", *flags, ours_only=True):
        for count in (500, 2000, 2500):
            before = running.cpu_seconds()
            succeeded(running.send(bodies(options, count), at_once=8))
            spent = (running.cpu_seconds() - before) / count * 1000
            with psycopg.connect(running.database) as connection:
                [kept] = connection.execute("SELECT count(*) FROM runs").fetchone()
            yield f"CPU per turn, up to {kept} stored runs (ms)", name, spent
            yield f"Memory after {kept} turns (MB)", name, running.megabytes()


MEASURES = {
    measure.__name__: measure
    for measure in (
        latency,
        checking,
        steady,
        burst,
        cpu,
        storage,
        streams,
        brief,
        scaling,
        endurance,
    )
}

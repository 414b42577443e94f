"""Time a bystander beside each kind of greedy user, and measure what each refusal costs.

A bystander's turn, check, export and delivery may take twice their time alone, plus a second.
A refusal may cost 0.2 s of CPU and 512 MB. The model and the web are stand-ins on loopback, and
CPU and memory are read from /proc, so this needs Linux.
"""

import argparse
import asyncio
import os
import signal
import statistics
import sys
import time
import uuid
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import httpx
import psycopg

from benchmarks import greedy
from tests.support.agent import Agent, ToolsServer
from tests.support.model import STANDARD, ScriptedModel
from tests.support.postgres import shared_server
from tests.support.processes import peak_megabytes
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike, strike_costs
from tests.support.web import Reply, Web

ALLOWANCE = 20_000
_MOST_CPU_SECONDS, _MOST_MEGABYTES = 0.2, 512
_CHECK = {
    "claims": ["Dockers stopped work over their wages."],
    "sources": [{"text": strike().text}],
}


class Rig:
    """One replica on PostgreSQL, with its tools server and the stand-ins."""

    def __init__(self, stack):
        self.web = stack.enter_context(Web([strike(), strike_costs()], 0.5, 0.4))
        self.uri = stack.enter_context(shared_server().database())
        model = stack.enter_context(ScriptedModel(STANDARD, log=False))
        # Tavily's published quota, which a provider on loopback is otherwise spared.
        quota = {"NEWS_TOOLS_RATES": "tavily=100/60"}
        tools = stack.enter_context(ToolsServer(self.web.env() | quota)).ready()
        settings = {
            "POSTGRES_CHECKPOINTER_URI": self.uri,
            "NEWS_AGENT_WEBHOOK_ALLOW_NETWORKS": "127.0.0.0/8",
            "NEWS_AGENT_USER_ALLOWANCES": f"spender={ALLOWANCE}",
            "NEWS_AGENT_MODEL_CACHE_SECONDS": 0,
            "NEWS_AGENT_SHUTDOWN_SECONDS": 1,
        }
        self.agent = stack.enter_context(Agent(tools.env | model.env | settings)).ready()
        self.missed = False

    def client(self, user):
        limits = httpx.Limits(max_connections=None)
        options = {"timeout": 120, "limits": limits, "trust_env": False, "verify": False}
        return httpx.AsyncClient(base_url=self.agent.url, headers={"X-User-Id": user}, **options)

    def cpu_seconds(self):
        fields = self._proc("stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    async def come_to_rest(self):
        """Wait for a quiet second, so that one greedy user's work is not laid to the next."""
        for _ in range(30):
            before = self.cpu_seconds()
            await asyncio.sleep(1)
            if self.cpu_seconds() - before < 0.1:
                return

    def reset_peak_memory(self):
        self._proc("clear_refs").write_text("5")
        return self.peak_megabytes()

    def peak_megabytes(self):
        return peak_megabytes(self.agent.popen.pid)

    def _proc(self, name):
        return Path(f"/proc/{self.agent.popen.pid}/{name}")

    def report(self, line, *, met):
        print(f"{line}{'' if met else '  MISSED'}", flush=True)
        self.missed = self.missed or not met


async def ask(client, **fields):
    body = {"query": STRIKE_QUESTION, "reply": "wait"} | fields
    return (await client.post("/v1/runs", json=body)).raise_for_status().json()


async def time_bystander(rig, earlier_run):
    """Do the four things at once. A turn that read no page has failed, and takes for ever."""
    loop, delivered = asyncio.get_running_loop(), asyncio.Event()

    def receive(_):
        loop.call_soon_threadsafe(delivered.set)
        return Reply("")

    hook, seconds = rig.web.route(f"/hook-{uuid.uuid4().hex}", receive), {}

    async def timed(name, work):
        began = time.monotonic()
        result = await work
        seconds[name] = time.monotonic() - began
        return result

    async def turn_and_delivery():
        run = await timed("turn", ask(client, webhook=hook))
        await timed("delivery", asyncio.wait_for(delivered.wait(), 120))
        if not any(source["read"] == "full" for source in (run["answer"] or {}).get("sources", [])):
            seconds["turn"] = float("inf")

    async with rig.client("bystander") as client:
        export = client.get(f"/v1/runs/{earlier_run}/export", params={"format": "pdf"})
        check = client.post("/v1/checks", json=_CHECK)
        *replies, _ = await asyncio.gather(
            timed("export", export), timed("check", check), turn_and_delivery()
        )
    for reply in replies:
        reply.raise_for_status()
    return seconds


@asynccontextmanager
async def meanwhile(*work):
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.sleep(1)
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def huge_lists(rig, client):
    async def keep_posting():
        while True:
            await greedy.post_huge_lists(client)

    async with meanwhile(keep_posting()):
        yield


@asynccontextmanager
async def many_runs(rig, client):
    await greedy.start_runs(client, depth="advanced")
    await asyncio.sleep(3)
    yield


@asynccontextmanager
async def abandoned_checks(rig, client):
    await greedy.abandon_checks(client)
    yield


@asynccontextmanager
async def long_export(rig, client):
    run = await ask(client, thread_id="long")
    await asyncio.to_thread(_copy_turn, rig.uri, run["id"], 999)
    exports = [client.get("/v1/threads/long/export", params={"format": "pdf"}) for _ in range(2)]
    async with meanwhile(*exports):
        yield


def _copy_turn(uri, run_id, copies):
    """Lengthen a thread in the database, since asking a thousand times would take an hour."""
    with psycopg.connect(uri) as database:
        for statement in (
            "CREATE TEMP TABLE copies AS SELECT runs.*, n"
            f" FROM runs, generate_series(1, {copies}) n WHERE id = '{run_id}'",
            "UPDATE copies SET id = id || '-' || n, position = position + n, turn = turn + n",
            "ALTER TABLE copies DROP n",
            "INSERT INTO runs SELECT * FROM copies",
            "INSERT INTO events SELECT copies.id, seq, type, body FROM copies, events"
            f" WHERE run_id = '{run_id}' AND type = 'answer'",
        ):
            database.execute(statement)


@asynccontextmanager
async def silent_receiver(rig, client):
    hook = rig.web.route("/silent", Reply("", delay=15))
    for _ in range(15):
        for run_id in await greedy.start_runs(client, 20, search=False, webhook=hook):
            await client.post(f"/v1/runs/{run_id}/cancel")
    yield


@asynccontextmanager
async def slow_pages(rig, client):
    """Half of the pages are slow to come, and half are slow to parse."""
    tangle = (
        "<html><body>" + "<div><p>Some words, <b>and</b> <a href='/'>more</a>.</p></div>" * 90_000
    )
    pages = [
        rig.web.route(
            f"/slow/{n}", Reply(tangle) if n % 2 else Reply("", delay=14), "Harbour Times"
        )
        for n in range(16)
    ]
    check = {"claims": ["It rained."], "sources": [{"url": url} for url in pages]}
    async with meanwhile(client.post("/v1/checks", json=check)):
        await asyncio.sleep(1)
        yield


@asynccontextmanager
async def many_checks(rig, _):
    check = greedy.large_check(sentences=12, sources=2, repeats=1)
    async with rig.client("spender") as client:
        checks = asyncio.gather(*(client.post("/v1/checks", json=check) for _ in range(40)))
        await asyncio.sleep(0.2)
        yield
        await checks
        await client.delete("/v1/me")
        spent = (await client.get("/v1/me")).json()["usage"]["total_tokens"] / ALLOWANCE
    rig.report(f"  spent {spent:.2f} of the allowance, after erasure", met=0 < spent <= 1.25)


GREEDY_USERS = {
    each.__name__: each
    for each in (
        huge_lists,
        abandoned_checks,
        long_export,
        silent_receiver,
        many_checks,
        many_runs,
        # Last, because the tools server goes on parsing them for a while.
        slow_pages,
    )
}


async def measure_bystander(rig, names, repeats):
    async with rig.client("bystander") as client:
        earlier_run = (await ask(client))["id"]
    await time_bystander(rig, earlier_run)
    samples = [await time_bystander(rig, earlier_run) for _ in range(repeats)]
    alone = {what: statistics.median(each[what] for each in samples) for what in sorted(samples[0])}

    def show(name, seconds):
        times = "  ".join(f"{what} {seconds[what]:5.2f} s" for what in alone)
        met = all(seconds[what] <= 2 * usual + 1 < float("inf") for what, usual in alone.items())
        rig.report(f"{name:<18}{times}", met=met)

    show("alone", alone)
    for name in names:
        async with rig.client(name) as client:
            async with GREEDY_USERS[name](rig, client):
                show(name, await time_bystander(rig, earlier_run))
            await client.delete("/v1/me")
        await rig.come_to_rest()


def oversized_requests():
    yield from ((f"1 MB of {name}", *request) for name, request in greedy.HUGE_LISTS.items())
    ask, check, text = {"query": "News?"}, _CHECK, f"{STRIKE_FACT}. "
    nested = [{"role": "user", "content": [{}] * 4000}] * 80
    for name, path, body in (
        ("nested lists", "/v1/chat/completions", {"model": "m", "messages": nested}),
        ("5,000 bad messages", "/v1/runs", ask | {"history": [{}] * 5000}),
        ("a 20 MB body", "/v1/runs", {"query": "a" * 20_000_000}),
        ("a long query", "/v1/runs", {"query": "word " * 200_000}),
        ("large metadata", "/v1/runs", ask | {"metadata": {"a": [[0] * 4000] * 12}}),
        ("a large schema", "/v1/runs", ask | {"output_schema": {"enum": [[0] * 4000] * 12}}),
        ("5,000 domains", "/v1/runs", ask | {"include_domains": ["news.example"] * 5000}),
        ("5,000 claims", "/v1/checks", check | {"claims": [text] * 5000}),
        ("5,000 sources", "/v1/checks", check | {"sources": [{"text": text}] * 5000}),
        ("a text of 1 MB", "/v1/checks", check | {"claims": text * 12_000}),
    ):
        yield name, path, greedy.packed(body)


async def measure_refusals(rig):
    async with rig.client("refused") as client:
        for name, path, body in oversized_requests():
            cpu, memory = rig.cpu_seconds(), rig.reset_peak_memory()
            status = (await client.post(path, content=body, headers=greedy.JSON)).status_code
            cpu, memory = rig.cpu_seconds() - cpu, max(rig.peak_megabytes() - memory, 0)
            met = 400 <= status < 500 and cpu < _MOST_CPU_SECONDS and memory < _MOST_MEGABYTES
            rig.report(f"{name:<20}HTTP {status}  {cpu:.2f} s of CPU  {memory:4.0f} MB", met=met)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fairness", description=__doc__)
    parts = ["refusals", *GREEDY_USERS]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=3, help="of the bystander alone")
    options = parser.parse_args()
    # Like Ctrl-C, so that the servers are stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        rig = Rig(stack)
        if "refusals" in options.only:
            asyncio.run(measure_refusals(rig))
        if names := [name for name in GREEDY_USERS if name in options.only]:
            asyncio.run(measure_bystander(rig, names, options.repeats))
    sys.exit(1 if rig.missed else 0)


if __name__ == "__main__":
    main()

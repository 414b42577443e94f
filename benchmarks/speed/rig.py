"""Start a service beside its stand-ins, send it turns, and read what it has used."""

import asyncio
import json
import shlex
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil
import psycopg

from tests.support.agent import ToolsServer
from tests.support.postgres import shared_server
from tests.support.processes import Process, command, free_port, wait_until

OURS = f"{command('news-agent')} serve --port {{port}}"
_ROOT = Path(__file__).parents[2]


@dataclass
class Turn:
    first_text: float | None = None
    last_token: float | None = None
    whole: float | None = None
    done: bool = False


@contextmanager
def stand_ins(options, timing, *flags):
    """The settings that lead a service to the model and to a tools server with no cache."""
    argv = [sys.executable, "-m", "benchmarks.speed.stand_ins", "--timing", timing, *flags]
    argv += ["--data", str(options.data.resolve())]
    argv += ["--replies", str(options.replies.resolve())] if options.replies else []
    with Process(argv, {"PYTHONPATH": _ROOT}) as process:
        wait_until(lambda: "\n" in process.output, 120, "the stand-ins")
        env = json.loads(process.output)
        with ToolsServer(env) as tools:
            yield tools.ready().env | {"OPENAI_BASE_URL": env["OPENAI_BASE_URL"]}, tools


@contextmanager
def service(command_line, env, **settings):
    port = free_port()
    with shared_server().database() as uri:
        env = env | {"POSTGRES_CHECKPOINTER_URI": uri, "OPENAI_API_KEY": "unused"} | settings
        with Process(shlex.split(command_line.replace("{port}", str(port))), env) as process:
            url = f"http://127.0.0.1:{port}"
            process.wait_for_url(f"{url}/openapi.json")
            yield Service(url, uri, psutil.Process(process.popen.pid))


@dataclass
class Service:
    url: str
    database: str
    process: psutil.Process

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def megabytes(self):
        return self.process.memory_info().rss / 1e6

    def stored_bytes(self):
        """Tables, indexes and all, with dead rows cleared away."""
        with psycopg.connect(self.database, autocommit=True) as connection:
            tables = connection.execute("SELECT relname FROM pg_stat_user_tables").fetchall()
            connection.execute("VACUUM FULL " + ", ".join(name for (name,) in tables))
            query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
            return int(connection.execute(query).fetchone()[0])

    def send(self, bodies, *, at_once=1, per_second=None, meanwhile=None):
        return asyncio.run(self._send(bodies, at_once, per_second, meanwhile))

    async def _send(self, bodies, at_once, per_second, meanwhile):
        places = asyncio.Semaphore(len(bodies) if per_second else at_once)

        async def send(number, body):
            await asyncio.sleep(number / per_second if per_second else 0)
            async with places:
                return await self._turn(session, body)

        connector = aiohttp.TCPConnector(limit=0)
        timeout = aiohttp.ClientTimeout(total=900)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            turns = asyncio.gather(*(send(*pair) for pair in enumerate(bodies)))
            while meanwhile and not turns.done():
                meanwhile()
                await asyncio.wait([turns], timeout=0.5)
            return await turns

    async def _turn(self, session, body):
        turn, began, rest = Turn(), time.perf_counter(), b""
        try:
            async with session.post(f"{self.url}/news-agent-async/", json=body) as reply:
                async for chunk in reply.content.iter_any():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in filter(bytes.strip, lines):
                        _note(turn, json.loads(line), time.perf_counter() - began)
        except (aiohttp.ClientError, TimeoutError):
            pass
        return turn


def _note(turn, event, seconds):
    if event.get("type") == "token":
        turn.first_text, turn.last_token = turn.first_text or seconds, seconds
    elif event.get("type") == "node" and event["node_name"] == "llm_node":
        turn.first_text, turn.whole = turn.first_text or seconds, seconds
    elif event.get("type") == "done":
        turn.done = turn.whole is not None and event.get("status", "succeeded") == "succeeded"

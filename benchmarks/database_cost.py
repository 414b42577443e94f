"""What a chat turn costs PostgreSQL: CPU, write transactions, WAL and lasting size. Linux only.

The folder is that of `benchmarks.answers`. The model is scripted, at STANDARD timing.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg

from benchmarks.answers import read_rows, search_settings
from tests.support.agent import Agent
from tests.support.model import STANDARD, ScriptedModel
from tests.support.postgres import LocalServer

THREADS, TURNS = 10, 4
_WRITTEN = "SELECT txid_current(), pg_current_wal_insert_lsn() - '0/0'"


def server_seconds(database):
    """The CPU time of the postmaster and all its children, ended or not."""
    [folder] = database.execute("SHOW data_directory").fetchone()
    postmaster = Path(folder, "postmaster.pid").read_text().split()[0]
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            _, parent, *fields = stat.read_text().rpartition(")")[2].split()
            if postmaster in (parent, stat.parent.name):
                ticks += sum(map(int, fields[9:13]))
    return ticks / os.sysconf("SC_CLK_TCK")


def packed_bytes(database):
    database.execute("VACUUM FULL")
    sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    return database.execute(sizes).fetchone()[0]


def converse(agent, questions):
    with agent.user() as user:
        user.timeout = None
        logs = [user.ask(row["question"], as_of=row.get("as_of")) for row in questions]
    assert all(log.status == "succeeded" for log in logs)
    return sum(len(log) - 1 for log in logs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--search-url", help="a Tavily-compatible server that has the articles")
    options = parser.parse_args()
    rows = [row for row in read_rows(options.data, "questions", ["question"]) if row.get("answer")]
    warm_up, asked = rows[:1], rows[1 : 1 + THREADS * TURNS]
    with ExitStack() as stack:
        server = stack.enter_context(LocalServer(durable=True))
        model = stack.enter_context(ScriptedModel(STANDARD, full_length=True, log=False))
        settings = search_settings(stack, options) | model.env
        agent = stack.enter_context(Agent(settings | {"POSTGRES_CHECKPOINTER_URI": server.uri}))
        converse(agent.ready(), warm_up)
        database = stack.enter_context(psycopg.connect(server.uri, autocommit=True))
        size = packed_bytes(database)
        before = server_seconds(database), *database.execute(_WRITTEN).fetchone()
        with ThreadPoolExecutor(THREADS) as pool:
            events = sum(pool.map(lambda n: converse(agent, asked[n::THREADS]), range(THREADS)))
        after = server_seconds(database), *database.execute(_WRITTEN).fetchone()
        size = packed_bytes(database) - size
    seconds, writes, wal = (float(b - a) / len(asked) for a, b in zip(before, after, strict=True))
    print(
        f"Each of {len(asked)} turns: {seconds * 1000:.0f} ms of CPU, {writes:.0f} write "
        f"transactions, {events / len(asked):.0f} events, {wal / 1000:.0f} KB of WAL, "
        f"{size / len(asked) / 1000:.0f} KB kept"
    )


if __name__ == "__main__":
    main()

"""Measure `GET /v1/runs?q=` over 100,000 runs of one user, on each store.

    python -m benchmarks.search [--runs 100000] [--store sqlite|postgres]

The runs are copies of one real run, each with a question and a 120-word answer of its own. Their
words are drawn from 50,000 by Zipf's law. Each query asks 15 times for a page of 50, and is
timed from the request to the last byte.
"""

import argparse
import itertools
import json
import random
import statistics
import string
import time
from contextlib import ExitStack
from datetime import timedelta

from sqlalchemy import create_engine, insert, select, text

from news_agent.store.search import entry_words
from news_agent.store.tables import events, runs, search_entries
from tests.support.agent import Agent
from tests.support.postgres import shared_server
from tests.support.stories import STRIKE_QUESTION, strike
from tests.support.web import Web

USER, BATCH = "analyst", 1000
chance = random.Random(1)
WORDS = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(50_000)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "a word in nearly every run": WORDS[0],
    "a word in 3% of runs": WORDS[350],
    "a rare word": WORDS[30_000],
    "three words that seldom meet": " ".join(WORDS[60:63]),
    "a common word and one that no run has": f"{WORDS[0]} absent",
    "a word in the oldest half alone": "bygone",
}


def add_copies(connection, numbers, total):
    model = connection.execute(select(runs).where(runs.c.position == 1)).one()._asdict()
    its_answer = events.c.run_id == model["id"], events.c.seq == model["answer_seq"]
    event = json.loads(connection.execute(select(events.c.body).where(*its_answer)).scalar_one())
    rows = {runs: [], events: [], search_entries: []}
    for number in numbers:
        words = chance.choices(WORDS, cum_weights=WEIGHTS, k=128)
        query, body = " ".join(words[:8]), " ".join(words[8:] + ["bygone"] * (number < total / 2))
        run_id, request = f"run_{number:09}", json.loads(model["request"]) | {"query": query}
        own = {"id": run_id, "position": number + 2, "turn": None, "request": json.dumps(request)}
        own["created_at"] = model["created_at"] + timedelta(milliseconds=number + 1)
        rows[runs].append(model | own)
        event["answer"] |= {"text": body, "body_end": len(body)}
        stored = {"seq": model["answer_seq"], "type": "answer", "body": json.dumps(event)}
        rows[events].append({"run_id": run_id, **stored})
        rows[search_entries].append(
            {"run_id": run_id, "words": entry_words(USER, query, body=body)}
        )
    for table, added in rows.items():
        connection.execute(insert(table), added)


def fill(address, total):
    engine = create_engine(address.replace("postgresql:", "postgresql+psycopg:"))
    for start in range(0, total, BATCH):
        with engine.begin() as connection:
            add_copies(connection, range(start, min(start + BATCH, total)), total)
    if engine.name == "postgresql":
        # What autovacuum does by itself in a database that grew slowly.
        with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            connection.execute(text("VACUUM ANALYZE runs, search_entries"))
    engine.dispose()


def timed(request):
    started = time.perf_counter()
    reply = request().raise_for_status()
    return (time.perf_counter() - started) * 1000, reply


def measure(store, total):
    with ExitStack() as stack:
        web = stack.enter_context(Web())
        web.add(strike())
        uri = stack.enter_context(shared_server().database()) if store == "postgres" else None
        agent = stack.enter_context(Agent(web.env() | {"POSTGRES_CHECKPOINTER_URI": uri or ""}))
        user = stack.enter_context(agent.ready().user(USER))
        user.ask(STRIKE_QUESTION)
        fill(uri or f"sqlite:///{agent.data_dir}/news-agent.sqlite", total)
        for name, q in {"no search, for comparison": "", **QUERIES}.items():
            tries = [timed(lambda q=q: user.get("/v1/runs", params={"q": q})) for _ in range(15)]
            times, found = [ms for ms, _ in tries], len(tries[0][1].json()["items"])
            figures = f"median {statistics.median(times):4.0f} ms, least {min(times):4.0f} ms"
            print(f"{store:9} {name:40} {figures}  {found:3} runs", flush=True)
        user.ask("Hello", "brief-visit")
        took, _ = timed(lambda: user.delete("/v1/threads/brief-visit"))
        print(f"{store:9} {'deleting a thread':40} {took:6.0f} ms", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--store", choices=["sqlite", "postgres"])
    arguments = parser.parse_args()
    for store in [arguments.store] if arguments.store else ["sqlite", "postgres"]:
        measure(store, arguments.runs)

"""Replay a watch over past coverage, one check a week, and print what it reports.

    python -m benchmarks.watch_replay --search http://127.0.0.1:8900 "Sri Lanka crisis" \\
        --start 2022-03-27 --end 2022-08-07

The search speaks Tavily's protocol and honours dates; its pages may be on loopback. No model is
used. Each check is made twice, and the second must report nothing.
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from datetime import date, timedelta

from news_agent import Client
from tests.support.agent import Agent


def replay(client, question, days):
    watch = client.create_watch(question, "1w", paused=True)
    counts, told, seconds = Counter(), set(), []
    for day in days:
        began = time.perf_counter()
        answer = client.wait(client.check_watch(watch.id, day).id).answer
        seconds.append(time.perf_counter() - began)
        again = client.wait(client.check_watch(watch.id, day).id).answer
        sentences = {claim.text for claim in answer.claims}
        counts.update(change.kind for change in answer.changes)
        counts["quiet checks"] += answer.outcome == "nothing_found"
        counts["sentences told twice"] += len(sentences & told)
        counts["changes in second checks"] += len(again.changes)
        told |= sentences
        if answer.changes:
            print(f"## {day}\n\n{answer.body}\n")
    print(f"{len(seconds)} checks, median {statistics.median(seconds):.2f} s")
    print("\n".join(f"{name}: {count}" for name, count in counts.items()))
    return counts["sentences told twice"] + counts["changes in second checks"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("questions", nargs="+")
    parser.add_argument("--search", required=True, metavar="URL")
    parser.add_argument("--start", required=True, type=date.fromisoformat)
    parser.add_argument("--end", required=True, type=date.fromisoformat)
    parser.add_argument("--step", type=int, default=7, metavar="DAYS")
    options = parser.parse_args()
    span = range(0, (options.end - options.start).days + 1, options.step)
    days = [options.start + timedelta(days=offset) for offset in span]
    web = {"NEWS_TOOLS_TAVILY_URL": options.search, "NEWS_TOOLS_ALLOW_NETWORKS": "127.0.0.0/8"}
    repeats = 0
    with Agent(web) as agent, Client(agent.ready().url) as client:
        for question in options.questions:
            print(f"# {question}\n")
            repeats += replay(client, question, days)
    sys.exit(1 if repeats else 0)


if __name__ == "__main__":
    main()

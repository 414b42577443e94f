"""Replay watches over past coverage, one check a day, and print and count what they report.

    python -m benchmarks.watch_replay --search http://127.0.0.1:8900 \\
        --story "Hurricane Fiona" 2022-09-17 2022-09-25

The search speaks Tavily's protocol and honours dates; its pages may be on loopback. With no model,
a twin of each watch is checked again each day until nothing waits. Whatever the twin tells and
the watch never does was lost to the size of a report.
"""

import argparse
import re
import sys
from collections import Counter
from datetime import date, timedelta

from news_agent import Client
from news_agent.text.citations import without_citations
from news_agent.text.figures import find_figures
from tests.support.agent import Agent

FAULTS = ("sentences told twice", "lost to the cap", "tolls updated downwards", "told by a recheck")
# Wider than what the product takes for a toll, so that the listing shows what it misreads.
DEATHS = re.compile(r"\b(?:toll|dead|deaths?|died|kill\w+|fatalities)\b")
PATIENT = {"NEWS_AGENT_MODEL_TIMEOUT_SECONDS": 3000, "NEWS_AGENT_RUN_DEADLINE_SECONDS": 3600}


def check(client, watch, day):
    run = client.wait(client.check_watch(watch.id, day).id)
    assert run.answer, run.error
    return run.answer


def drain(client, watch, day):
    """Check until no change waits."""
    answers = [check(client, watch, day)]
    while answers[-1].more_changes:
        answers.append(check(client, watch, day))
    return answers


def largest_count(text):
    return max((f.value for f in find_figures(without_citations(text)) if not f.unit), default=0)


def replay(client, question, days, *, with_twin):
    watch = client.create_watch(question, paused=True)
    reports = []
    for day in days:
        answers = drain(client, watch, day) if day == days[-1] else [check(client, watch, day)]
        reports += [(day, answer) for answer in answers]
        for answer in answers:
            print(f"## {day}\n\n{answer.body}\n", flush=True)
    recheck = check(client, watch, days[-1])
    changes = [(day, change) for day, answer in reports for change in answer.changes]
    told = Counter(without_citations(change.text) for _, change in changes)
    tolls = [(day, change) for day, change in changes if DEATHS.search(change.text)]
    counts = Counter(change.kind for _, change in changes)
    counts["checks"] = len(reports)
    counts["reports with more waiting"] = sum(bool(answer.more_changes) for _, answer in reports)
    counts["searches in a quiet check"] = recheck.usage.searches
    counts["told by a recheck"] = len(recheck.changes)
    counts["sentences told twice"] = told.total() - len(told)
    counts["tolls updated downwards"] = sum(
        change.kind == "updated" and largest_count(change.text) < largest_count(change.previous)
        for _, change in tolls
    )
    if with_twin:
        twin = client.create_watch(question, paused=True)
        for day in days:
            drain(client, twin, day)
        standing = [e.text for e in client.watch_story(twin.id).timeline if not e.superseded_by]
        lost = [text for text in standing if text not in told]
        counts["lost to the cap"] = len(lost)
        print("".join(f"Lost: {text}\n" for text in lost), end="")
    print("### Every change that speaks of deaths\n")
    print("".join(f"- {day} {change.kind}: {change.text}\n" for day, change in tolls))
    print("### Counts\n\n" + "".join(f"- {name}: {count}\n" for name, count in counts.items()))
    return sum(counts[name] for name in FAULTS)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--search", required=True, metavar="URL")
    parser.add_argument(
        "--story", required=True, action="append", nargs=3, metavar=("QUESTION", "FIRST", "LAST")
    )
    parser.add_argument("--model", metavar="URL", help="a Chat Completions server; else no model")
    options = parser.parse_args()
    settings = {"NEWS_TOOLS_TAVILY_URL": options.search, "NEWS_TOOLS_ALLOW_NETWORKS": "127.0.0.0/8"}
    # A page that comes late is read as a snippet, which would make the twins differ.
    settings["NEWS_AGENT_PAGE_WAIT_SECONDS"] = 30
    if options.model:
        settings |= PATIENT | {"OPENAI_BASE_URL": options.model}
    faults = 0
    with Agent(settings) as agent, Client(agent.ready().url) as client:
        for question, *ends in options.story:
            first, last = map(date.fromisoformat, ends)
            days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
            print(f"# {question}\n")
            faults += replay(client, question, days, with_twin=not options.model)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()

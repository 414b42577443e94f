"""Measure checks against the news, end to end, on a corpus and claims of your own.

    python -m benchmarks.fact_checks --data FOLDER
    python -m benchmarks.fact_checks --data FOLDER --together 10
    python -m benchmarks.fact_checks --data FOLDER --draft draft.txt --as-of 2022-10-05 \\
        --model http://127.0.0.1:8901/v1

The folder holds files of JSON Lines, gzipped or not:

    articles.jsonl     `url`, `title`, `text`, `source` (the publisher), `published` (ISO 8601)
    near-misses.jsonl  `claim`, `supported`, `language`, `url` and `published` (of its article),
                       `deciding` (the words of the article that settle it)

A real `news-agent serve` gets each English claim with no sources and `as_of` its article's date,
and searches and reads the articles on loopback. With `--draft` it prints the check of one text.
"""

import argparse
import random
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from benchmarks.answers import holds, model_settings, read_rows, search_settings
from news_common.files import read_text
from tests.support.agent import Agent

LONG_WAITS = {"NEWS_AGENT_BRIEF_DEADLINE_SECONDS": "3600", "NEWS_AGENT_PAGE_WAIT_SECONDS": "30"}


def score(user, rows, titles):
    """Check the rows in one request, as of the latest of their dates."""
    body = {"claims": [row["claim"] for row in rows], "as_of": max(r["published"] for r in rows)}
    reply = user.post("/v1/checks", json=body, timeout=3600).raise_for_status().json()
    sources = {source["id"]: source["title"] for source in reply["sources"]}
    for row, claim in zip(rows, reply["claims"], strict=True):
        own = [e for e in claim["evidence"] if holds(sources[e["source"]], titles[row["url"]])]
        settles = row["deciding"]
        yield row | {
            "found": bool(own),
            "decided": settles
            and any(holds(e["quote"], settles) or holds(settles, e["quote"]) for e in own),
            "passed": claim["verdict"] == "supported",
        }


def report(results):
    measures = {
        "The claim's own article is among its evidence": [r["found"] for r in results],
        "The words that settle it are quoted": [r["decided"] for r in results if r["deciding"]],
        "True claims called supported": [r["passed"] for r in results if r["supported"]],
        "False claims called supported": [r["passed"] for r in results if not r["supported"]],
    }
    print("| Measure | Share | Of |\n|---|---|---|")
    for name, values in measures.items():
        print(f"| {name} | {fmean(values or [0]):.2f} | {len(values)} |")


def parse(arguments):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder")
    parser.add_argument("--model", default="none", help="none, configured or a server's address")
    parser.add_argument("--sample", type=int, help="check only so many claims, drawn at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--together", type=int, default=1, help="claims in each request")
    parser.add_argument("--draft", type=Path, help="check this text in place of the claims")
    parser.add_argument("--as-of", help="the date of the draft")
    parser.add_argument(
        "--search-url",
        help="a server on loopback that has the articles and speaks Tavily's protocol",
    )
    return parser.parse_args(arguments)


def main(arguments=None):
    options = parse(arguments)
    with ExitStack() as stack:
        settings = model_settings(options.model) | search_settings(stack, options) | LONG_WAITS
        user = stack.enter_context(stack.enter_context(Agent(settings)).ready().user())
        if options.draft:
            print(user.ask(read_text(options.draft), kind="check", as_of=options.as_of).text)
            return
        titles = {a["url"]: a["title"] for a in read_rows(options.data, "articles", ("url",))}
        fields = ("claim", "supported", "language", "url", "published", "deciding")
        rows = [r for r in read_rows(options.data, "near-misses", fields) if r["language"] == "en"]
        rows = random.Random(options.seed).sample(rows, options.sample or len(rows))
        size = options.together
        batches = (rows[start : start + size] for start in range(0, len(rows), size))
        report([result for batch in batches for result in score(user, batch, titles)])


if __name__ == "__main__":
    main()

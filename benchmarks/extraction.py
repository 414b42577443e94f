"""Measure `scrape_website` against true article bodies, beside plain trafilatura.

    python -m benchmarks.extraction --data extraction.jsonl.gz

The data is gzipped JSON Lines with `id`, `html`, and either the true `text` or the lists `with`
and `without` of strings that must and must not be in it. Pages are served on loopback and read
through a real `news-tools` over MCP. CPU figures need Linux.
"""

import argparse
import asyncio
import gzip
import json
import os
import re
import statistics
import time
from collections import Counter
from pathlib import Path

import trafilatura
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.processes import clean_env, command
from tests.support.web import Reply, Web


def four_grams(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[n : n + 4]) for n in range(max(1, len(words) - 3)) if words)


def precision_and_recall(found, true):
    found, true = four_grams(found), four_grams(true)
    shared = (found & true).total()
    return shared / (found.total() or 1), shared / (true.total() or 1)


def f1(pages, texts):
    """Precision and recall are each averaged over pages. A failed page scores zero in both."""
    scores = [precision_and_recall(texts[page["id"]], page["text"]) for page in pages]
    precision, recall = map(statistics.fmean, zip(*scores, strict=True))
    return 2 * precision * recall / (precision + recall)


def snippets_f1(pages, texts):
    """Score the strings that must, and must not, be in each text. Marks and spaces don't count."""

    def found(kind):
        return sum(bare(part) in bare(texts[page["id"]]) for page in pages for part in page[kind])

    def bare(text):
        return re.sub(r"[\s*_#>|`\\-]+", "", text)

    right, wrong = found("with"), found("without")
    return 2 * right / (right + wrong + sum(len(page["with"]) for page in pages))


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return children + [later for child in children for later in descendants(child)]


def cpu_of_children():
    ticks = 0
    for pid in descendants(os.getpid()):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


async def scrape(session, url):
    result = await session.call_tool(
        "scrape_website", {"url": url, "max_chars": 500_000, "fresh": True}
    )
    return "" if result.isError else result.structuredContent["markdown"]


async def measure(pages, rounds):
    ours, plain, plain_cpu = {}, {}, 0.0
    with Web() as web:
        urls = [web.route(f"/story/{page['id']}", Reply(page["html"])) for page in pages]
        env = clean_env(web.env() | {"NEWS_TOOLS_PAGE_CACHE_SECONDS": 3600})
        server = StdioServerParameters(command=command("news-tools"), env=env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            await asyncio.gather(*(scrape(session, url) for url in urls[:6]))
            trafilatura.extract(pages[0]["html"])
            before = cpu_of_children()
            # Page by page in turn, so that both meet the same load.
            for page, url in list(zip(pages, urls, strict=True)) * rounds:
                ours[page["id"]] = await scrape(session, url)
                started = time.thread_time()
                plain[page["id"]] = trafilatura.extract(page["html"], include_comments=False) or ""
                plain_cpu += time.thread_time() - started
            our_cpu = cpu_of_children() - before
    return {"`scrape_website`": (ours, our_cpu), "trafilatura alone": (plain, plain_cpu)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with gzip.open(options.data, "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    score = snippets_f1 if "with" in pages[0] else f1
    print(f"| {len(pages)} pages | F1 | No text | CPU a page |\n|---|---|---|---|")
    for name, (texts, cpu) in asyncio.run(measure(pages, options.rounds)).items():
        failed = sum(not text for text in texts.values())
        milliseconds = cpu / len(pages) / options.rounds * 1000
        print(f"| {name} | {score(pages, texts):.3f} | {failed} | {milliseconds:.1f} ms |")


if __name__ == "__main__":
    main()

"""Measure searches of a large archive through a real `news-tools`, over MCP.

    python -m benchmarks.archive --data FOLDER [--articles 100000]

FOLDER holds articles.jsonl.gz (`title`, `source`, `published`, `text`) and questions.jsonl.gz
(`question`, `as_of`). The articles are repeated under new URLs up to the size asked for, so that
every word is as common as it is in real news.
"""

import argparse
import asyncio
import gzip
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, types
from mcp.client.stdio import stdio_client

from benchmarks.extraction import cpu_of_children
from tests.support.processes import clean_env, command


def load(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_archive(path, articles, count):
    with path.open("w", encoding="utf-8") as lines:
        for number, article in enumerate(itertools.islice(itertools.cycle(articles), count)):
            url = f"https://paper{number % 50}.example/{number}"
            lines.write(json.dumps(article | {"url": url}) + "\n")


async def search(session, arguments):
    """Without the client's own schema check, which is not the server's time."""
    call = types.CallToolRequestParams(name="get_latest_news", arguments=arguments)
    request = types.ClientRequest(types.CallToolRequest(params=call))
    started = time.perf_counter()
    result = await session.send_request(request, types.CallToolResult)
    assert not result.isError, result.content
    return (time.perf_counter() - started) * 1000, bool(result.structuredContent["articles"])


async def measure(env, questions):
    kinds = {
        "Whole question": lambda row: {},
        "Within 14 days": lambda row: {"days": 14, "end_date": row["as_of"]},
        "On two sites": lambda row: {"include_domains": ["paper1.example", "paper2.example"]},
    }
    server = StdioServerParameters(command=command("news-tools"), env=env)
    print("| Search | With results | Median | 95th percentile | Slowest | Server CPU |")
    print("|---" * 6 + "|")
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await search(session, {"query": "warm"})
        for name, options in kinds.items():
            before = cpu_of_children()
            results = [
                await search(session, {"query": q["question"]} | options(q)) for q in questions
            ]
            times, found = zip(*results, strict=True)
            cpu = (cpu_of_children() - before) * 1000 / len(times)
            figures = (
                statistics.median(times),
                statistics.quantiles(times, n=20)[-1],
                max(times),
                cpu,
            )
            cells = " | ".join(f"{figure:.0f} ms" for figure in figures)
            print(f"| {name} | {sum(found)} of {len(found)} | {cells} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--articles", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the archive and its index here, to reuse")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        archive = folder / f"archive-{options.articles}.jsonl"
        if not archive.exists():
            write_archive(archive, load(options.data / "articles.jsonl.gz"), options.articles)
        settings = {"PROVIDERS": "archive", "ARCHIVE": archive, "CACHE_DIR": folder}
        env = clean_env({f"NEWS_TOOLS_{name}": value for name, value in settings.items()})
        started = time.perf_counter()
        subprocess.run([command("news-tools"), "--probe"], env=env, check=True)
        print(
            f"{archive.stat().st_size / 1e6:.0f} MB ready in {time.perf_counter() - started:.0f} s"
        )
        asyncio.run(measure(env, load(options.data / "questions.jsonl.gz")))


if __name__ == "__main__":
    main()

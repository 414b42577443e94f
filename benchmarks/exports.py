"""Measure exports of a twenty-page brief, and how long they hold up the event loop.

    python -m benchmarks.exports [--repeats 5]

The brief is generated (tests/exports/samples.py). Each format gets a new worker, so the first
export includes starting Python and loading that format's library.
"""

import argparse
import asyncio
import statistics
import time

from benchmarks.extraction import cpu_of_children
from news_agent.contract.records import Run
from news_agent.exports import Exporter
from news_agent.exports.formats import FORMATS
from tests.exports import readers, samples


async def measured(exporter, run, format):
    """The file; then the worker's CPU, the wall time and the event loop's CPU, in seconds."""
    worker, wall, own = cpu_of_children(), time.perf_counter(), time.process_time()
    rendered = await exporter.render([run], format)
    wall, own = time.perf_counter() - wall, time.process_time() - own
    return rendered.content, (cpu_of_children() - worker, wall, own)


async def main(repeats):
    run = samples.long_brief()
    # Typst remembers what it has laid out, so each repeat gets other words.
    stored = run.model_dump_json()
    others = [Run.model_validate_json(stored.replace("the", f"t{n:02}")) for n in range(repeats)]
    print("| Format | First: CPU | First: wall | Next: CPU | Next: wall | Event loop | Size |")
    print("|---|---|---|---|---|---|---|")
    files = {}
    for format in FORMATS:
        async with Exporter() as exporter:
            files[format], (first_cpu, first_wall, _) = await measured(exporter, run, format)
            later = [(await measured(exporter, other, format))[1] for other in others]
        cpu, wall, own = map(statistics.median, zip(*later, strict=True))
        print(
            f"| {format} | {first_cpu:.2f} s | {first_wall:.2f} s | {cpu:.2f} s | {wall:.2f} s "
            f"| {own * 1000:.0f} ms | {len(files[format]) / 1000:.0f} kB |"
        )
    pages, slides = len(readers.pdf(files["pdf"]).pages), len(readers.slides(files["pptx"]))
    claims, sources = len(run.answer.claims), len(run.answer.sources)
    print(f"\n{pages} pages, {slides} slides, {claims} claims, {sources} sources")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    asyncio.run(main(parser.parse_args().repeats))

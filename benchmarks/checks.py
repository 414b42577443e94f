"""Measure the sentence checks against labelled sentences.

    python -m benchmarks.checks --data citations.jsonl.gz near-misses.jsonl.gz
    python -m benchmarks.checks --data engine-citations.jsonl.gz --sets wice --check-model NAME

The data is gzipped JSON Lines with `claim`, `document`, `supported` and `set`. In place of the
last and `document`, a row may have a `language` and the `url` of one of the `articles.jsonl.gz`
beside it. Any verdict but `supported` counts as flagged.
"""

import argparse
import asyncio
import gzip
import json
import random
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean

from news_agent.checking import Checker
from news_agent.checking.entailment import EntailmentModel, Inference
from news_agent.models import Models
from news_agent.models.metering import Meter
from news_agent.retrieval.documents import Document
from news_agent.settings import Settings


@cache
def load(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sentences_in(path):
    rows = load(path)
    if "document" in rows[0]:
        return rows
    texts = {one["url"]: one["text"] for one in load(path.with_name("articles.jsonl.gz"))}
    name = path.name.partition(".")[0]
    return [
        row
        | {"document": texts[row["url"]]}
        | {"set": f"{name}_{'en' if row['language'] == 'en' else 'translated'}"}
        for row in rows
    ]


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return dict(sorted(groups.items()))


def chosen(rows, options):
    """Keep the half of a set that is asked for, and of that a sample with as many true as false."""
    middle = len(rows) // 2
    rows = {"first": rows[:middle], "second": rows[middle:], None: rows}[options.half]
    if not options.sample:
        return rows
    chance, size = random.Random(options.seed), options.sample // 2
    by_label = grouped(rows, "supported").values()
    return [row for part in by_label for row in chance.sample(part, min(size, len(part)))]


class RememberingModel:
    """A local model whose scores are kept in a file, as working them out takes minutes."""

    def __init__(self, name, path):
        self._name, self._path, self._model = name, path, None
        kept = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
        self._scores = {(p, h): Inference(*score) for model, p, h, *score in kept if model == name}

    async def infer(self, pairs):
        if new := [pair for pair in pairs if pair not in self._scores]:
            self._model = self._model or EntailmentModel(self._name)
            self._scores.update(zip(new, await self._model.infer(new), strict=True))
            with self._path.open("a") as file:
                file.writelines(json.dumps([self._name, *p, *self._scores[p]]) + "\n" for p in new)
        return [self._scores[pair] for pair in pairs]


def report(name, rows, seconds):
    def share(supported, verdict):
        return fmean(row["verdict"] == verdict for row in rows if row["supported"] == supported)

    false_passed, true_flagged = share(False, "supported"), 1 - share(True, "supported")
    accuracy = 1 - (false_passed + true_flagged) / 2
    shares = (false_passed, true_flagged, share(True, "unsupported"), accuracy)
    cells = [name, f"{len(rows):,}", *(f"{one:.3f}" for one in shares)]
    print(f"| {' | '.join(cells)} | {seconds * 1000 / len(rows):,.1f} ms |", flush=True)


async def check(sets, options):
    settings = Settings.load() if options.small_model else Settings.load({})
    local_model = None
    if name := options.check_model:
        kept = options.scores
        local_model = RememberingModel(name, kept) if kept else EntailmentModel(name)
    async with Models.open(settings) as models:
        if options.small_model and models is None:
            raise SystemExit("--small-model needs OPENAI_API_KEY or OPENAI_BASE_URL.")
        print(
            "| Set | Sentences | False: passed | True: flagged | True: `unsupported` "
            "| Balanced accuracy | CPU a sentence |\n|---|---|---|---|---|---|---|"
        )
        for name, rows in sets.items():
            started = time.process_time()
            for text, part in grouped(rows, "document").items():
                run_models = models.for_run(Meter(10**9)) if models else None
                checker = Checker(local_model).for_run(run_models, print)
                documents = [Document.of_text(text, source_id=1)]
                claims = await checker.check_claims([row["claim"] for row in part], documents)
                for row, claim in zip(part, claims, strict=True):
                    row["verdict"] = claim.verdict
            report(name, rows, time.process_time() - started)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    parser.add_argument("--sets", nargs="+", help="check only these sets")
    parser.add_argument("--half", choices=["first", "second"], help="of each set, in file order")
    parser.add_argument("--sample", type=int, help="check only this many sentences of each set")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--check-model", help="a local model")
    parser.add_argument("--scores", type=Path, help="a file that keeps the local model's scores")
    parser.add_argument("--small-model", action="store_true", help="the one that is configured")
    options = parser.parse_args()
    sets = grouped([row for path in options.data for row in sentences_in(path)], "set")
    wanted = options.sets or sets
    asyncio.run(check({name: chosen(sets[name], options) for name in wanted}, options))


if __name__ == "__main__":
    main()

"""Measure the sentence checks against sentences that people have labelled.

    python -m benchmarks.checks --data citations.jsonl.gz
    python -m benchmarks.checks --data citations.jsonl.gz --sample 1000 --check-model NAME

The data is gzipped JSON Lines with `claim`, `document`, `supported` and `set`. Any verdict but
`supported` counts as flagged. `--small-model` adds the model that the environment names.
"""

import argparse
import asyncio
import gzip
import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from news_agent.checking import Checker
from news_agent.models import Models
from news_agent.models.metering import Meter
from news_agent.retrieval.documents import Document
from news_agent.settings import Settings


def load(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(sorted(groups.items()))


def sample(rows, size, seed):
    """Even across sets and labels, which the measure weighs alike."""
    chance = random.Random(seed)
    groups = grouped(range(len(rows)), lambda at: (rows[at]["set"], rows[at]["supported"])).values()
    chosen = [at for g in groups for at in chance.sample(g, min(size // len(groups), len(g)))]
    rest = sorted(set(range(len(rows))).difference(chosen))
    return [rows[at] for at in chosen + chance.sample(rest, min(size - len(chosen), len(rest)))]


def share(rows, supported, *verdicts):
    """Of the true or the false sentences, averaged over sets."""
    sets = grouped([row for row in rows if row["supported"] == supported], lambda row: row["set"])
    return fmean(
        [fmean(row["verdict"] in verdicts for row in part) for part in sets.values()] or [0]
    )


def balanced_accuracy(rows):
    return (share(rows, True, "supported") + 1 - share(rows, False, "supported")) / 2


def print_row(name, rows):
    passed, missed = share(rows, True, "supported"), share(rows, False, "supported")
    figures = (balanced_accuracy(rows), passed, share(rows, True, "unsupported"), 1 - missed)
    print(f"| {name} | {len(rows):,} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |")


def report(rows):
    print(
        "| | Sentences | Balanced accuracy | True: supported | True: unsupported | False: flagged |"
    )
    print("|---|---|---|---|---|---|")
    print_row("All", rows)
    for name, part in grouped(rows, lambda row: row["set"]).items():
        print_row(name, part)
    true_count = sum(row["supported"] for row in rows)
    for name, part in grouped(rows, lambda row: row["checked_by"]).items():
        true = Counter(row["verdict"] for row in part if row["supported"])
        print(
            f"\n{name} decided {len(part):,}, and called {true['unsupported']} of the "
            f"{true_count:,} true sentences unsupported ({true['unsupported'] / true_count:.3f})."
        )


async def check(rows, settings, use_small_model):
    checker = await Checker.open(settings)
    async with Models.open(settings) as models:
        if use_small_model and models is None:
            raise SystemExit("--small-model needs OPENAI_API_KEY or OPENAI_BASE_URL.")
        run_models = models.for_run(Meter(10**9)) if use_small_model else None
        run = checker.for_run(run_models, lambda _, message: print(message))
        started = time.process_time()
        for text, part in grouped(rows, lambda row: row["document"]).items():
            documents = [Document.of_text(text, source_id=1)]
            claims = await run.check_claims([row["claim"] for row in part], documents)
            for row, claim in zip(part, claims, strict=True):
                row.update(verdict=claim.verdict, checked_by=claim.checked_by)
        return (time.process_time() - started) / len(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", type=int, help="check only this many sentences")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--check-model", help="a local entailment model")
    parser.add_argument("--small-model", action="store_true")
    options = parser.parse_args()
    rows = load(options.data)
    if options.sample:
        rows = sample(rows, options.sample, options.seed)
    settings = Settings.load() if options.small_model else Settings.load({})
    settings = settings.model_copy(update={"check_model": options.check_model})
    seconds = asyncio.run(check(rows, settings, options.small_model))
    report(rows)
    print(f"\n{seconds * 1000:,.1f} ms of CPU a sentence, with the preparation of its source.")


if __name__ == "__main__":
    main()

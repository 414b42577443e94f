"""Fit the weights of the sentence checks, and test how well such a fit carries over.

    python -m benchmarks.fit_checks --data citations.jsonl.gz
    python -m benchmarks.fit_checks --data citations.jsonl.gz --sample 1000 --check-model NAME

The first prints the weights for `evidence/rules/scoring.py`, and the second those for
`checking/local_judge.py`, which depend on the first. The data is as for `benchmarks.checks`.
"""

import argparse
import asyncio
import math
import zlib
from collections import Counter
from operator import mul
from pathlib import Path

from benchmarks.checks import balanced_accuracy, grouped, load, sample
from news_agent.checking import local_judge
from news_agent.checking.entailment import EntailmentModel
from news_agent.checking.rules import Reading, judge, scoring
from news_agent.checking.statements import plain_text
from news_agent.retrieval.documents import Document

# Ridge penalties, on signs scaled to unit variance.
RULES_PENALTY, MODEL_PENALTY = 0.05, 0.003
ROUNDS = 40
FOLDS = 5


def rulings(rows):
    for text, part in grouped(rows, lambda row: row["document"]).items():
        readings = [Reading(Document.of_text(text, source_id=1))]
        for row in part:
            ruling = judge(plain_text(row["claim"]), readings)
            row["verdict"] = ruling.verdict
            yield row, ruling


def add_rule_signs(rows):
    """Only to the rows that the weights decide; the others keep their verdict."""
    for row, ruling in rulings(rows):
        if ruling.is_by_score:
            row["signs"] = scoring.read_signs(ruling.alignment)


async def add_model_signs(rows, model):
    for row, ruling in rulings(rows):
        if not ruling.is_certain and (premises := local_judge.premises(ruling)):
            claim = ruling.alignment.claim.text
            inferences = [await model.infer(premise, claim) for premise in premises]
            row["signs"] = max(local_judge.read_signs(one, ruling) for one in inferences)


def fit(rows, penalty):
    """The bias and the weights of a logistic regression in which sets and labels count alike."""
    sizes = Counter((row["set"], row["supported"]) for row in rows)
    rows = [row for row in rows if "signs" in row]
    counts = [1 / sizes[row["set"], row["supported"]] for row in rows]
    total = sum(counts)
    counts = [count / total for count in counts]

    def mean(values):
        return sum(map(mul, counts, values))

    columns = list(zip(*(row["signs"] for row in rows), strict=True))
    centres = [mean(column) for column in columns]
    columns = [[x - centre for x in c] for c, centre in zip(columns, centres, strict=True)]
    columns.insert(0, [1.0] * len(rows))
    variances = [mean(map(mul, column, column)) or 1.0 for column in columns]
    weights, odds = [0.0] * len(columns), [0.0] * len(rows)
    labels = [row["supported"] for row in rows]
    # One weight at a time. The loss never curves by more than a quarter, so no step overshoots.
    for _ in range(ROUNDS):
        for at, (column, variance) in enumerate(zip(columns, variances, strict=True)):
            ridge = penalty * variance if at else 0.0
            errors = (y - 1 / (1 + math.exp(-z)) for y, z in zip(labels, odds, strict=True))
            step = (mean(map(mul, errors, column)) - ridge * weights[at]) / (variance / 4 + ridge)
            weights[at] += step
            odds = [z + step * x for z, x in zip(odds, column, strict=True)]
    return weights[0] - sum(map(mul, weights[1:], centres)), weights[1:]


def fold_of(row):
    return zlib.crc32(row["document"].encode()) % FOLDS


def cross_validated(rows, key, penalty):
    """Each part is judged by weights that were fitted without it."""
    judged = []
    for name, part in grouped(rows, key).items():
        bias, weights = fit([row for row in rows if key(row) != name], penalty)
        for row in map(dict, part):
            if "signs" in row:
                odds = bias + sum(map(mul, weights, row["signs"]))
                row["verdict"] = "supported" if odds > 0 else "unsure"
            judged.append(row)
    return judged


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", type=int, help="use only this many sentences")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--check-model", help="a local entailment model")
    options = parser.parse_args()
    rows = load(options.data)
    if options.sample:
        rows = sample(rows, options.sample, options.seed)
    if options.check_model:
        asyncio.run(add_model_signs(rows, EntailmentModel(options.check_model)))
        names, penalty = local_judge.Signs._fields, MODEL_PENALTY
    else:
        add_rule_signs(rows)
        names, penalty = scoring.Signs._fields, RULES_PENALTY
    bias, weights = fit(rows, penalty)
    for name, weight in zip(("bias", *names), (bias, *weights), strict=True):
        print(f"{name}: {weight:.2f}")
    for name, key in (("Documents left out", fold_of), ("Set left out", lambda row: row["set"])):
        judged = cross_validated(rows, key, penalty)
        print(f"\n{name}: balanced accuracy {balanced_accuracy(judged):.3f}")
        for label, part in grouped(judged, lambda row: row["set"]).items():
            print(f"  {label}: {balanced_accuracy(part):.3f}")


if __name__ == "__main__":
    main()

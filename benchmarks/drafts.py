"""Measure the checks on whole drafts: what they catch, what they flag, and what they cost.

    python -m benchmarks.drafts --data drafts.jsonl.gz --judge configured --out FOLDER
    python -m benchmarks.drafts --data drafts.jsonl.gz --judge scripted

The data is gzipped JSON Lines with `query`, `as_of`, `sources` (`id`, `title`, `published`,
`text`), `draft`, and `planted`: the false sentences put in on purpose. Publishers are found by
title in `articles.jsonl.gz` beside it (`title`, `source`).
`configured` is the small model that the environment names, which gets every draft at once.
`scripted` agrees with everything at STANDARD timing, so it tells only the cost and the wait.
"""

import argparse
import asyncio
import json
import time
from contextlib import ExitStack
from datetime import UTC, date, datetime
from pathlib import Path
from statistics import median

from benchmarks.checks import load
from news_agent.checking import Checker, Draft
from news_agent.checking.segments import plain_text
from news_agent.models import Models
from news_agent.models.metering import Meter
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import fence_sources
from news_agent.settings import Settings
from news_agent.text.words import count_tokens, words
from tests.support.model import STANDARD, ScriptedModel
from tests.support.replies import judge

WRITER_INSTRUCTION_TOKENS = 550
LONGEST_TURN = 4000


def documents_of(row, publishers):
    def document(source):
        return Document.of_text(source["text"], source_id=source["id"]).with_source(
            title=source["title"],
            publisher=publishers.get(source["title"], ""),
            published=datetime.fromisoformat(source["published"]).replace(tzinfo=UTC),
        )

    return [document(source) for source in row["sources"]]


async def check(row, models, *, paced):
    documents, meter = row["documents"], Meter(10**9)
    writer_read = count_tokens(fence_sources(documents)) + WRITER_INSTRUCTION_TOKENS
    is_brief = writer_read > LONGEST_TURN
    checker = Checker().for_run(models.for_run(meter), print, calls=12 if is_brief else 3)
    today, text = date.fromisoformat(row["as_of"]), row["draft"]
    async with Draft(
        documents, checker, lambda _: None, strict=False, today=today, question=row["query"]
    ) as draft:
        for at in range(0, len(text), 40):
            draft.feed(text[at : at + 40])
            if paced:
                await asyncio.sleep(10 * STANDARD.main.seconds_per_token)
        written = time.monotonic()
        checked = await draft.finish()
    steps = meter.usage().steps
    return {
        "query": row["query"],
        "body": checked.body,
        "planted": row["planted"],
        "claims": [
            claim.model_dump(mode="json")
            | {"flagged": claim.is_flagged, "planted": is_planted(claim.text, row["planted"])}
            for claim in checked.claims
        ],
        "kind": "brief" if is_brief else "turn" if documents else "no sources",
        "calls": sum(step.calls for step in steps),
        "read": sum(step.input_tokens for step in steps),
        "writer_read": writer_read,
        "wait": time.monotonic() - written,
    }


def is_planted(claim, planted):
    return any(words(plain_text(claim)) == words(plain_text(sentence)) for sentence in planted)


def report_verdicts(results):
    claims = [claim for result in results for claim in result["claims"]]
    caught = sum(claim["planted"] and claim["flagged"] for claim in claims)
    print(f"Planted errors caught: {caught} of {sum(len(one['planted']) for one in results)}")
    sound = [claim for claim in claims if not claim["planted"]]
    flagged = [claim for claim in sound if claim["flagged"]]
    print(f"Other claims flagged: {len(flagged)} of {len(sound)} ({len(flagged) / len(sound):.3f})")
    for claim in flagged:
        print(f"- {claim['verdict']} {claim['kind']}: {claim['text']}\n  {claim['reason']}")


def report_cost(results, *, paced):
    for kind in ("turn", "brief"):
        if part := [one for one in results if one["kind"] == kind]:
            shares = [one["read"] / one["writer_read"] for one in part]
            waits = [one["wait"] for one in part]
            wait = f"; last verdict after {median(waits):.2f} s, at most {max(waits):.2f} s"
            print(
                f"{len(part)} {kind}s: at most {max(one['calls'] for one in part)} calls; reading "
                f"{median(shares):.2f} times the writer's, at most {max(shares):.2f}"
                + (wait if paced else "")
            )


async def check_all(rows, settings, *, paced):
    async with Models.open(settings) as models:
        if models is None:
            raise SystemExit("--judge configured needs OPENAI_API_KEY or OPENAI_BASE_URL.")
        if paced:
            return [await check(row, models, paced=True) for row in rows]
        return await asyncio.gather(*(check(row, models, paced=False) for row in rows))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--judge", choices=["configured", "scripted"], required=True)
    parser.add_argument("--out", type=Path, help="a folder for every verdict, as results.json")
    options = parser.parse_args()
    paced = options.judge == "scripted"
    articles = load(options.data.with_name("articles.jsonl.gz"))
    publishers = {article["title"]: article["source"] for article in articles}
    rows = [row | {"documents": documents_of(row, publishers)} for row in load(options.data)]
    with ExitStack() as stack:
        if paced:
            model = stack.enter_context(ScriptedModel(STANDARD))
            model.script("SentenceChecks", judge())
        settings = Settings.load(model.env) if paced else Settings.load()
        results = asyncio.run(check_all(rows, settings, paced=paced))
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        (options.out / "results.json").write_text(json.dumps(results, indent=1))
    if not paced:
        report_verdicts(results)
    report_cost(results, paced=paced)


if __name__ == "__main__":
    main()

"""Measure answers, end to end, on a corpus and questions of your own. It needs no network.

    python -m benchmarks.answers --data FOLDER
    python -m benchmarks.answers --data FOLDER --model scripted
    python -m benchmarks.answers --data FOLDER --model configured --search-url http://127.0.0.1:8900

The folder holds two files of JSON Lines, gzipped or not:

    articles.jsonl   `title`, `text`, `source` (the publisher), `published` (ISO 8601)
    questions.jsonl  `question`, `answer` (null if no article has it), `as_of` (a date, optional)

A real `news-agent serve` answers each question in a thread of its own, searching and reading the
articles on loopback. `--model scripted` stands in for a model to see what a writer is given;
`--model configured` uses the one that the environment or `.env` names.
"""

import argparse
import gzip
import json
import math
import re
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, median

from news_agent.text.urls import find_urls, without_urls
from news_agent.text.words import count_tokens
from news_common.settings import environment
from tests.support.agent import Agent
from tests.support.model import ScriptedModel
from tests.support.web import Article, Web

OPENING_WORDS = 120
MODEL_SETTINGS = re.compile(r"OPENAI_\w+|NEWS_AGENT_(\w*MODEL\w*|REASONING_EFFORT|CONTEXT_TOKENS)")
SOURCE_BLOCK = re.compile(r"<source id=.*?</source>", re.DOTALL)


@dataclass
class Result:
    question: str
    expected: str | None
    outcome: str
    reply: str
    evidence: str | None
    """What the writer was given; known only with the scripted model."""
    verdicts: list[str]
    seconds: float
    tokens: int


def read_rows(folder, name, fields):
    paths = [
        path for path in (folder / f"{name}.jsonl", folder / f"{name}.jsonl.gz") if path.exists()
    ]
    if not paths:
        raise SystemExit(f"{folder} has no {name}.jsonl or {name}.jsonl.gz.")
    rows = []
    with (gzip.open if paths[0].suffix == ".gz" else open)(paths[0], "rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except ValueError as error:
                raise SystemExit(f"{paths[0]}, line {number}: not JSON ({error}).") from None
            if not isinstance(row, dict) or not row.keys() >= set(fields):
                raise SystemExit(f"{paths[0]}, line {number}: expected {', '.join(fields)}.")
            rows.append(row)
    if not rows:
        raise SystemExit(f"{paths[0]} is empty.")
    return rows


def holds(text, answer):
    """As whole words, ignoring case, punctuation and articles."""

    def plain(words):
        kept = (
            word for word in re.findall(r"\w+", words.lower()) if word not in ("a", "an", "the")
        )
        return f" {' '.join(kept)} "

    return plain(answer) in plain(text)


def opening(reply):
    """Labels, bullets and citations all count as words."""
    return " ".join(reply.split()[:OPENING_WORDS])


def search_settings(stack, options):
    if options.search_url:
        return {
            "NEWS_TOOLS_TAVILY_URL": options.search_url,
            "NEWS_TOOLS_ALLOW_NETWORKS": "127.0.0.0/8",
        }
    rows = read_rows(options.data, "articles", ("title", "text", "source", "published"))
    articles = [Article(row["title"], row["text"], row["source"], row["published"]) for row in rows]
    return stack.enter_context(Web(articles)).env()


def model_settings():
    settings = {
        name: value for name, value in environment().items() if MODEL_SETTINGS.fullmatch(name)
    }
    if not settings.keys() & {"OPENAI_API_KEY", "OPENAI_BASE_URL"}:
        raise SystemExit("--model configured needs OPENAI_API_KEY or OPENAI_BASE_URL.")
    return settings


def ask(user, scripted, number, row):
    if scripted:
        scripted.reset()
    # An address in a question would be fetched from the real web.
    question = without_urls(row["question"]) if find_urls(row["question"]) else row["question"]
    started = time.perf_counter()
    log = user.ask(question, thread_id=f"q{number}", as_of=row.get("as_of"), depth="basic")
    seconds = time.perf_counter() - started
    if log.status != "succeeded":
        return Result(
            row["question"], row["answer"], "failed", log.error["message"], None, [], seconds, 0
        )
    answer, evidence = log.answer, None
    if scripted:
        prompts = "".join(call.prompt for call in scripted.calls("writer")[:1])
        evidence = "\n\n".join(SOURCE_BLOCK.findall(prompts))
    return Result(
        row["question"],
        row["answer"],
        answer["outcome"],
        answer["text"],
        evidence,
        [claim["verdict"] for claim in answer["claims"]],
        seconds,
        answer["usage"]["total_tokens"],
    )


def share(flags):
    flags = list(flags)
    return f"{fmean(flags):.3f} ({sum(flags)}/{len(flags)})" if flags else "-"


def measures(results):
    answerable = [one for one in results if one.expected]
    seen = [one for one in answerable if one.evidence is not None]
    seconds = sorted(one.seconds for one in results)
    return {
        "Answer hit": share(
            one.outcome != "failed" and holds(opening(one.reply), one.expected)
            for one in answerable
        ),
        "Answer in the evidence": share(holds(one.evidence, one.expected) for one in seen),
        "Evidence tokens, most": max((count_tokens(one.evidence) for one in seen), default="-"),
        "Unanswerable: nothing found": share(
            one.outcome == "nothing_found" for one in results if not one.expected
        ),
        "Answerable: refused": share(one.outcome == "nothing_found" for one in answerable),
        "Sentences supported": share(v == "supported" for one in results for v in one.verdicts),
        "Failed runs": sum(one.outcome == "failed" for one in results),
        "Seconds, median": f"{median(seconds):.2f}",
        "Seconds, 95th percentile": f"{seconds[math.ceil(0.95 * len(seconds)) - 1]:.2f}",
        "Model tokens, mean": f"{fmean(one.tokens for one in results):.0f}",
    }


def report(results):
    parts = {"All": results, "Odd rows": results[::2], "Even rows": results[1::2]}
    columns = {name: measures(part) for name, part in parts.items() if part}
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for measure in columns["All"]:
        print(f"| {measure} | " + " | ".join(str(c[measure]) for c in columns.values()) + " |")


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder")
    parser.add_argument("--model", choices=("none", "scripted", "configured"), default="none")
    parser.add_argument(
        "--search-url",
        help="a server on loopback that has the articles and speaks Tavily's protocol",
    )
    parser.add_argument("--details", type=Path, help="write every reply here, as JSON Lines")
    options = parser.parse_args(arguments)
    questions = read_rows(options.data, "questions", ("question", "answer"))
    with ExitStack() as stack:
        settings = model_settings() if options.model == "configured" else {}
        scripted = stack.enter_context(ScriptedModel()) if options.model == "scripted" else None
        settings |= search_settings(stack, options) | (scripted.env if scripted else {})
        agent = stack.enter_context(Agent(settings))
        agent.ready()
        user = stack.enter_context(agent.user())
        user.timeout = None  # Runs have their own deadline, and a local model may be slow.
        results = [ask(user, scripted, number, row) for number, row in enumerate(questions)]
    if options.details:
        lines = (json.dumps(asdict(result)) + "\n" for result in results)
        options.details.write_text("".join(lines), encoding="utf-8")
    report(results)


if __name__ == "__main__":
    main()

"""Measure answers, end to end, on a corpus and questions of your own. It needs no network.

    python -m benchmarks.answers --data FOLDER
    python -m benchmarks.answers --data FOLDER --set everyday --model scripted
    python -m benchmarks.answers --data FOLDER --set everyday --per-kind 2 --at-once \\
        --model http://127.0.0.1:8901/v1 --details answers.jsonl

The folder holds files of JSON Lines, gzipped or not:

    articles.jsonl   `title`, `text`, `source` (the publisher), `published` (ISO 8601)
    questions.jsonl  a quiz: `question`, `answer` (null if no article has it), `as_of` (optional)
    everyday.jsonl   `kind`, `turns` (messages; the last is scored), `as_of`, `nuggets` (the facts
                     of a good answer, each a list of wordings; none if there is no answer), and
                     `plans` (for each turn, the `question` and `queries` that a model would give)

A real `news-agent serve` answers each question in a thread of its own, searching and reading the
articles on loopback.
"""

import argparse
import gzip
import json
import math
import re
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, median

from news_agent.text.urls import find_urls, without_urls
from news_agent.text.words import count_tokens
from news_common.settings import environment
from tests.support.agent import Agent
from tests.support.model import ScriptedModel
from tests.support.web import Article, Web

OPENING_WORDS = {"questions": 120, "everyday": 200}
MODEL_SETTINGS = re.compile(r"OPENAI_\w+|NEWS_AGENT_(\w*MODEL\w*|REASONING_EFFORT|CONTEXT_TOKENS)")
SOURCE_BLOCK = re.compile(r"<source id=.*?</source>", re.DOTALL)
LONG_WAITS = {"NEWS_AGENT_MODEL_TIMEOUT_SECONDS": "3000", "NEWS_AGENT_RUN_DEADLINE_SECONDS": "3600"}
# Every question at once would otherwise leave pages behind on a small machine.
AT_ONCE = {"NEWS_AGENT_PAGE_WAIT_SECONDS": "60"}


@dataclass
class Question:
    kind: str
    turns: list[str]
    facts: list[list[str]]
    as_of: str | None = None
    plans: list[dict] = field(default_factory=list)


@dataclass
class Result:
    question: Question
    outcome: str
    reply: str
    evidence: str | None = None
    """What the writer was given; known only with the scripted model."""
    verdicts: list[str] = field(default_factory=list)
    seconds: float = 0
    tokens: int = 0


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


def read_questions(folder, name, per_kind=None):
    if name == "everyday":
        questions = [
            Question(r["kind"], r["turns"], r["nuggets"], r.get("as_of"), r.get("plans", []))
            for r in read_rows(folder, name, ("kind", "turns", "nuggets"))
        ]
    else:
        questions = [
            Question("quiz", [r["question"]], [[r["answer"]]] * bool(r["answer"]), r.get("as_of"))
            for r in read_rows(folder, name, ("question", "answer"))
        ]
    kinds = defaultdict(list)
    for question in questions:
        kinds[question.kind].append(question)
    return [one for each in kinds.values() for one in each[:per_kind]] if per_kind else questions


def search_settings(stack, options):
    if options.search_url:
        return {
            "NEWS_TOOLS_TAVILY_URL": options.search_url,
            "NEWS_TOOLS_ALLOW_NETWORKS": "127.0.0.0/8",
        }
    rows = read_rows(options.data, "articles", ("title", "text", "source", "published"))
    articles = [Article(row["title"], row["text"], row["source"], row["published"]) for row in rows]
    return stack.enter_context(Web(articles)).env()


def model_settings(model):
    if model in ("none", "scripted"):
        return {}
    settings = {
        name: value for name, value in environment().items() if MODEL_SETTINGS.fullmatch(name)
    }
    if model.startswith(("http://", "https://")):
        # The key in the environment belongs to another server.
        names = {name: value for name, value in settings.items() if not name.startswith("OPENAI")}
        return LONG_WAITS | names | {"OPENAI_BASE_URL": model}
    if model != "configured":
        raise SystemExit("--model takes none, scripted, configured or an address.")
    if not settings.keys() & {"OPENAI_API_KEY", "OPENAI_BASE_URL"}:
        raise SystemExit("--model configured needs OPENAI_API_KEY or OPENAI_BASE_URL.")
    return settings


def ask(agent, scripted, question):
    with agent.user() as user:
        user.timeout = None  # Runs have their own deadline, and a local model may be slow.
        for number, message in enumerate(question.turns):
            if scripted:
                scripted.reset()
                for plan in question.plans[number : number + 1]:
                    scripted.script("FetchDecision", {"fetch": True} | plan)
            # An address in a question would be fetched from the real web.
            message = without_urls(message) if find_urls(message) else message
            started = time.perf_counter()
            log = user.ask(message, as_of=question.as_of, depth="basic")
            seconds = time.perf_counter() - started
            if log.status != "succeeded":
                return Result(question, "failed", log.error["message"], seconds=seconds)
    answer, evidence = log.answer, None
    if scripted:
        prompts = "".join(call.prompt for call in scripted.calls("writer")[:1])
        evidence = "\n\n".join(SOURCE_BLOCK.findall(prompts))
    verdicts = [claim["verdict"] for claim in answer["claims"]]
    tokens = answer["usage"]["total_tokens"]
    return Result(question, answer["outcome"], answer["text"], evidence, verdicts, seconds, tokens)


def share(flags):
    flags = list(flags)
    return f"{fmean(flags):.3f} ({sum(flags)}/{len(flags)})" if flags else "-"


def facts_in(text_of, results):
    """The share of each question's facts that the text has, averaged over the questions."""
    shares = [
        fmean(any(holds(text_of(one), form) for form in fact) for fact in one.question.facts)
        for one in results
    ]
    return f"{fmean(shares):.3f}" if shares else "-"


def measures(results, opening_words):
    def reply(one):
        return "" if one.outcome == "failed" else one.reply

    def opening(one):
        """Labels, bullets and citations all count as words."""
        return " ".join(reply(one).split()[:opening_words])

    answerable = [one for one in results if one.question.facts]
    seen = [one for one in answerable if one.evidence is not None]
    seconds = sorted(one.seconds for one in results)
    return {
        f"Facts in the first {opening_words} words": facts_in(opening, answerable),
        "Facts in the answer": facts_in(reply, answerable),
        "Facts in the evidence": facts_in(lambda one: one.evidence, seen),
        "Evidence tokens, most": max((count_tokens(one.evidence) for one in seen), default="-"),
        "Unanswerable: nothing found": share(
            one.outcome == "nothing_found" for one in results if not one.question.facts
        ),
        "Answerable: refused": share(one.outcome == "nothing_found" for one in answerable),
        "Sentences supported": share(v == "supported" for one in results for v in one.verdicts),
        "Failed runs": sum(one.outcome == "failed" for one in results),
        "Seconds, median": f"{median(seconds):.2f}",
        "Seconds, 95th percentile": f"{seconds[math.ceil(0.95 * len(seconds)) - 1]:.2f}",
        "Model tokens, mean": f"{fmean(one.tokens for one in results):.0f}",
    }


def report(results, opening_words):
    parts = {"All": results, "Odd rows": results[::2], "Even rows": results[1::2]}
    columns = {name: measures(part, opening_words) for name, part in parts.items() if part}
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for measure in columns["All"]:
        print(f"| {measure} | " + " | ".join(str(c[measure]) for c in columns.values()) + " |")


def parse(arguments):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder")
    parser.add_argument("--set", choices=OPENING_WORDS, default="questions", help="which file")
    parser.add_argument(
        "--model",
        default="none",
        help="none; scripted, which follows each row's plans and shows what a writer is given; "
        "configured, from the environment or .env; or the address of a Chat Completions server, "
        "which gets no key and an hour to answer",
    )
    parser.add_argument("--per-kind", type=int, help="ask only the first so many of each kind")
    parser.add_argument("--at-once", action="store_true", help="ask every question side by side")
    parser.add_argument(
        "--search-url",
        help="a server on loopback that has the articles and speaks Tavily's protocol",
    )
    parser.add_argument("--details", type=Path, help="write every reply here, as JSON Lines")
    options = parser.parse_args(arguments)
    if options.at_once and options.model == "scripted":
        parser.error("The scripted model answers one question at a time: drop --at-once.")
    return options


def main(arguments=None):
    options = parse(arguments)
    questions = read_questions(options.data, options.set, options.per_kind)
    results = []
    with ExitStack() as stack:
        settings = model_settings(options.model) | (AT_ONCE if options.at_once else {})
        scripted = stack.enter_context(ScriptedModel()) if options.model == "scripted" else None
        settings |= search_settings(stack, options) | (scripted.env if scripted else {})
        details = options.details and stack.enter_context(
            options.details.open("w", encoding="utf-8")
        )
        agent = stack.enter_context(Agent(settings))
        agent.ready()
        pool = stack.enter_context(ThreadPoolExecutor(len(questions) if options.at_once else 1))
        for result in pool.map(partial(ask, agent, scripted), questions):
            results.append(result)
            if details:
                print(json.dumps(asdict(result), ensure_ascii=False), file=details, flush=True)
    report(results, OPENING_WORDS[options.set])


if __name__ == "__main__":
    main()

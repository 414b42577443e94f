"""Measures of documents, drafts, briefs and watches, which use this service's own routes."""

import time
import uuid
from statistics import median

import httpx

from benchmarks.answers import read_rows
from benchmarks.speed.measures import bodies, each_service
from news_agent.text.sentences import sentences_of
from tests.support.processes import peak_megabytes

_REPEATS = 5
_DOCUMENT_CHARS, _DRAFT_SENTENCES = 30_000, 10


def new_user(running):
    return httpx.Client(base_url=running.url, headers={"X-User-Id": uuid.uuid4().hex}, timeout=300)


def finish(user, run):
    """Wait for a run, and return its answer."""
    user.get(f"/v1/runs/{run.raise_for_status().json()['id']}/events").raise_for_status()
    ended = user.get(f"/v1/runs/{run.json()['id']}").json()
    if ended["status"] != "succeeded":
        raise SystemExit(f"A run did not succeed: {ended['error']}")
    return ended["answer"]


def start(user, query, **fields):
    return user.post("/v1/runs", json={"query": query, "reply": "background"} | fields)


def check_watch(user, watch, **fields):
    return finish(user, user.post(f"/v1/watches/{watch}/run", json=fields))


def new_watch(user, **fields):
    return user.post("/v1/watches", json={"every": "1w"} | fields).raise_for_status().json()["id"]


def document(user, articles, scale):
    text = "\n\n".join(row["text"] for row in articles)[: _DOCUMENT_CHARS * scale]
    upload = user.post("/v1/documents", files={"file": ("notes.txt", text)}).raise_for_status()
    finish(user, start(user, articles[0]["title"], documents=[upload.json()["id"]], search=False))


def draft(user, articles, scale):
    """Five sentences of each story, altered so that they need the judge."""
    told = (one for row in articles for one in sentences_of(row["text"])[1:6] if len(one) > 40)
    claims = [f"Reportedly, {one}" for one in told][: _DRAFT_SENTENCES * scale]
    finish(user, start(user, " ".join(claims), kind="check"))


def digest(user, articles, scale):
    watch = new_watch(user, topics=[row["title"][:80] for row in articles[:scale]])
    check_watch(user, watch, as_of=max(row["published"] for row in articles[:10])[:10])


def growth(options):
    """Each size has a service of its own, so that the peak of its memory is its own."""
    rows = read_rows(options.data, "articles", ("title", "text", "published"))
    rows = sorted(rows, key=lambda row: row["published"])[len(rows) // 2 :]
    for work in (document, draft, digest):
        for scale in (1, 10):
            for name, running in each_service(options, "zero", ours_only=True):
                seconds, idle = [], running.megabytes()
                for repeat in range(_REPEATS):
                    with new_user(running) as user:
                        began = time.perf_counter()
                        work(user, rows[repeat * 150 :], scale)
                        seconds.append(time.perf_counter() - began)
                what = f"{scale} x {work.__name__}"
                yield f"Time, {what}, median (s)", name, median(seconds)
                added = peak_megabytes(running.process.pid) - idle
                yield f"Added memory at its peak, {what} (MB)", name, added


def costs(options):
    """What each kind of run asks of the model and the search provider: medians of ten."""
    for name, running in each_service(options, "zero", "--reword", ours_only=True):
        spent = {"A basic turn": [], "A brief": [], "A watch's first check": [], "A quiet one": []}
        for asked in bodies(options, 10):
            query, day = asked["query"], asked["as_of"]
            with new_user(running) as user:
                watch = new_watch(user, query=query)
                answers = (
                    finish(user, start(user, query, as_of=day, depth="basic")),
                    finish(user, start(user, query, as_of=day, kind="brief", approve_plan=False)),
                    check_watch(user, watch, as_of=day),
                    check_watch(user, watch, as_of=day),
                )
            for usages, answer in zip(spent.values(), answers, strict=True):
                usages.append(answer["usage"])
        for what, usages in spent.items():
            calls = [sum(step["calls"] for step in usage["steps"]) for usage in usages]
            yield f"{what}: model calls", name, median(calls)
            for count in ("input_tokens", "output_tokens", "searches"):
                yield f"{what}: {count}", name, median(usage[count] for usage in usages)


WORKLOADS = {"growth": growth, "costs": costs}

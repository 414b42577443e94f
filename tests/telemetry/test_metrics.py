import re
from pathlib import Path

import pytest
from sqlalchemy import update

from news_agent.contract.requests import RunRequest
from news_agent.runs.intake import NewRun
from news_agent.store import status, tables
from news_agent.telemetry import metrics
from news_agent.telemetry.providers import ProviderWatch
from news_common.outcomes import META_KEY
from tests.support.model import Gate, Reply
from tests.support.stories import STRIKE_QUESTION, days_ago
from tests.telemetry.watching import scrape

ROOT = Path(__file__).parents[2]


def test_a_turn_is_counted_once_in_every_part(user):
    before = scrape(user)

    answer = user.ask(STRIKE_QUESTION).answer

    added = scrape(user) - before
    for series in (
        "runs_total status=succeeded",
        "answers_total mode=model outcome=answered",
        "first_text_seconds_count kind=chat",
        "queue_wait_seconds_count kind=chat",
        "node_seconds_count node=llm_node",
        "model_calls_total model=big outcome=ok",
    ):
        assert added[series] == 1, series
    searches = added["tool_calls_total outcome=ok server=news-tools tool=get_latest_news"]
    assert searches == added["provider_searches_total outcome=ok provider=tavily"] > 0
    assert added["verdicts_total verdict=supported"] == len(answer["claims"]) > 0
    tokens = sum(n for name, n in added.items() if name.startswith("model_tokens_total"))
    assert tokens == answer["usage"]["total_tokens"]
    assert added["model_cost_total model=big"] == pytest.approx(answer["usage"]["cost"])


def test_hits_are_counted_in_our_cache_and_in_the_tools_servers(user):
    user.ask(STRIKE_QUESTION, "first")
    before = scrape(user)

    user.ask(STRIKE_QUESTION, "second")

    added = scrape(user) - before
    assert added["cache_lookups_total cache=model result=hit"] >= 1
    assert added["cache_lookups_total cache=page result=hit"] == 1


def test_failures_are_counted_by_cause_and_no_label_comes_from_a_caller(user, web):
    before = scrape(user)
    web.fail_searches()

    user.ask(STRIKE_QUESTION, "marmalade")
    user.get("/v1/threads/marmalade")
    user.request("PROPFIND", "/marmalade")

    added = scrape(user) - before
    assert added["run_errors_total code=search_unavailable"] == 1
    assert added["provider_searches_total outcome=provider_error provider=tavily"] >= 1
    assert added["http_requests_total method=_OTHER route=unrouted status=404"] == 1
    assert not [name for name in added if "marmalade" in name or user.name in name]


def test_the_queue_is_measured_at_the_scrape(user, model):
    model.script("writer", Reply(gate=(gate := Gate())))
    runs = [user.start(STRIKE_QUESTION) for _ in range(2)]
    assert gate.reached.wait(30)

    now = scrape(user)

    assert (now["queue_runs state=running"], now["queue_runs state=queued"]) == (1, 1)
    assert now["queue_oldest_seconds"] == 0  # It waits for its thread, not for a worker.
    assert now["store_up"] == now["mcp_server_up server=news-tools"] == 1
    gate.release()
    assert user.follow(runs[-1]).status == "succeeded"


async def test_a_run_that_no_worker_takes_ages_the_queue(replica):
    runs = await replica()
    await runs.drain()
    new = NewRun(user_id="u", request=RunRequest(query="Anything?"), kind="chat")
    await replica.store.write(lambda tx: runs.intake.accept(tx, new))
    earlier = update(tables.runs).values(created_at=days_ago(1))
    await replica.store.write(lambda tx: tx.execute(earlier))

    queue = await replica.store.read(status.queue)

    assert (queue.queued, queue.running, queue.oldest_seconds // 3600) == (1, 0, 24)


def test_a_foreign_tools_server_cannot_name_series_without_end():
    watch = ProviderWatch()

    for junk in (None, 7, "text", [None, ["provider"], ["provider", "A question?", "ok"]]):
        watch.note({META_KEY: junk})
    assert watch.health() == []
    for n in range(500):
        watch.note({META_KEY: [["provider", f"name_{n}", "ok"]]})
    assert len(watch.health()) == 100


def declared():
    """Each name that a query can use, with its labels."""
    endings = {"counter": ["_total"], "histogram": ["_bucket", "_sum", "_count"], "gauge": [""]}
    return {
        metric._name + ending: {*metric._labelnames, "le"}
        for metric in vars(metrics).values()
        if isinstance(metric, metrics.Counter | metrics.Gauge | metrics.Histogram)
        for ending in endings[metric._type]
    }


def test_the_alert_rules_name_only_metrics_and_labels_that_exist():
    used = re.findall(r"(news_agent_\w+)(?:\{(.*?)\})?", (ROOT / "deploy/alerts.yml").read_text())

    assert len(used) > 10
    for name, selector in used:
        assert set(re.findall(r"(\w+)!?=", selector)) <= declared()[name], name


def test_the_manual_lists_every_metric():
    manual = (ROOT / "docs/observability.md").read_text(encoding="utf-8")
    names = {re.sub("^news_agent_|_(bucket|sum|count)$", "", name) for name in declared()}

    assert [name for name in names if f"`{name}`" not in manual] == []

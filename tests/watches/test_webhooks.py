"""Deliveries to a real receiver, verified by the scheme's own library."""

import asyncio
import base64
import json
import os
from datetime import timedelta

import pytest
from sqlalchemy import update
from standardwebhooks import WebhookVerificationError

from news_agent.contract.errors import NewsAgentError
from news_agent.contract.requests import RunRequest
from news_agent.contract.watches import WatchSpec
from news_agent.runs import Runs, deliveries
from news_agent.settings import Settings
from news_agent.store import open_store, tables
from news_agent.store.deliveries import Delivery
from tests.chat.test_plugins import EXAMPLE
from tests.runs.workflows import USER, echo
from tests.support.manual import example
from tests.support.processes import wait_until
from tests.support.web import Reply
from tests.watches.story import FIRST, article, check, create
from tests.watches.test_scheduling import rows

LOOPBACK = {"tools_allow_networks": "127.0.0.0/8"}


class Receiver:
    def __init__(self, web):
        self.statuses = []
        self.requests = []
        self.url = web.route("/hook", self._receive)

    def _receive(self, request):
        self.requests.append(request)
        return Reply("", self.statuses.pop(0) if self.statuses else 200)

    async def got(self, count):
        await asyncio.to_thread(wait_until, lambda: len(self.requests) >= count)

    def verified(self, secret):
        """The messages, read by the manual's receiver, which have its sample's fields."""
        shown, messages = json.loads(example("docs/watches.md", '"run.succeeded"')), []
        for request in self.requests:
            names = {"secret": secret, "request_body": request.body}
            names["request_headers"] = dict(request.headers)
            exec(example("docs/watches.md", "standardwebhooks"), names)
            message = names["message"]
            assert message.keys() == shown.keys()
            assert message["data"].keys() >= shown["data"].keys()
            messages.append(message)
        return messages


@pytest.fixture
def receiver(web):
    return Receiver(web)


@pytest.fixture(autouse=True)
def unhurried_closing(monkeypatch):
    """A delivery that the closing cut short would be sent again."""
    monkeypatch.setattr(deliveries, "_CLOSING_SECONDS", 60)


@pytest.fixture
def no_retry_until_made_due(monkeypatch):
    monkeypatch.setattr(deliveries, "_pause", lambda attempts: timedelta(hours=1))


async def settled(store):
    async with asyncio.timeout(30):
        while await rows(store, tables.deliveries):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_a_receiver_that_is_down_at_first_gets_one_delivery_from_many_replicas(
    replica, receiver
):
    runs, *_ = [await replica(**LOOPBACK) for _ in range(3)]
    receiver.statuses = [503]
    run = await runs.start(USER, RunRequest(query="flood", webhook=receiver.url))
    await receiver.got(2)
    await settled(replica.store)

    first, second = receiver.verified(await runs.webhooks.secret(USER))
    assert first == second and first["type"] == "run.succeeded"
    assert (first["data"]["id"], first["data"]["answer"]["text"]) == (run.id, "flood")
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 1
    for wrong in (runs.webhooks.secret("other"), runs.webhooks.secret(USER, replace=True)):
        with pytest.raises(WebhookVerificationError):
            receiver.verified(await wrong)


@pytest.mark.usefixtures("no_retry_until_made_due")
async def test_a_failure_is_delivered_after_a_restart_under_the_operators_secret(
    tmp_path, receiver
):
    async def failing(job):
        raise NewsAgentError("search_unavailable", "No search.")

    secret = "whsec_" + base64.b64encode(b"the operator's own signing key").decode()
    settings = Settings(data_dir=tmp_path, webhook_secret=secret, **LOOPBACK)
    receiver.statuses = [500]
    async with open_store(settings) as store, Runs.open(settings, store, failing) as runs:
        spec = WatchSpec(query="flood", every="1h", webhook=receiver.url)
        watch = await runs.watches.create(USER, spec)
        assert watch.webhook_secret is None and await runs.webhooks.secret(USER) is None
        await runs.watches.check_now(USER, watch.id, None)
        await receiver.got(1)

    async with open_store(settings) as store, Runs.open(settings, store, failing):
        await store.write(
            lambda tx: tx.execute(update(tables.deliveries).values(due_at=tables.now()))
        )
        await settled(store)

    _, message = receiver.verified(secret)
    assert (message["type"], message["data"]["error"]["code"]) == (
        "run.failed",
        "search_unavailable",
    )


@pytest.mark.usefixtures("no_retry_until_made_due")
async def test_a_private_address_is_refused_when_given_and_again_at_delivery(database, receiver):
    request = RunRequest(query="flood", webhook=receiver.url)
    allowing = Settings(**database, **LOOPBACK)
    # The agent's own setting, once given, stands in place of the tools server's.
    strict = Settings(**database, webhook_allow_networks="127.9.9.9/32", **LOOPBACK)
    receiver.statuses = [503]
    async with open_store(allowing) as store:
        async with Runs.open(allowing, store, echo, own_runs_only=True) as runs:
            await runs.wait(USER, (await runs.start(USER, request)).id)
        assert len(receiver.requests) == 1

        last_try = update(tables.deliveries).values(attempts=1000, due_at=tables.now())
        assert await store.write(lambda tx: tx.execute(last_try).rowcount) == 1
        async with Runs.open(strict, store, echo) as runs:
            with pytest.raises(NewsAgentError, match="NEWS_AGENT_WEBHOOK_ALLOW_NETWORKS"):
                await runs.start(USER, request)
            await settled(store)

    assert len(receiver.requests) == 1


def test_a_watch_notifies_of_changes_only_and_a_plug_in_can_hold_one_back(
    start_agent, web, model, receiver, tmp_path
):
    (info := tmp_path / "embargo-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: embargo\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[news_agent.nodes]\nembargo = news_agent_embargo:node")
    agent = start_agent(
        NEWS_TOOLS_ALLOW_NETWORKS="127.0.0.0/8",
        PYTHONPATH=f"{tmp_path}{os.pathsep}{EXAMPLE}",
        NEWS_AGENT_PLUGINS="embargo",
        EMBARGOED_COMPANIES="water authority",
    )
    web.add(article(FIRST))
    with agent.user() as user:
        watch = create(user, webhook=receiver.url, nodes=["embargo"])
        assert check(user, watch).answer["outcome"] == "nothing_found"
        user.patch(f"/v1/watches/{watch['id']}", json={"nodes": []})
        report = check(user, watch)
        wait_until(lambda: receiver.requests)

        [message] = receiver.verified(watch["webhook_secret"])
        assert message["data"]["id"] == report.run_id and message["data"]["answer"]["changes"]
        assert user.get("/v1/me/webhook-secret").json()["webhook_secret"] == watch["webhook_secret"]


async def test_a_command_that_ends_while_a_delivery_is_being_claimed_still_sends_it(
    database, receiver
):
    settings, claimed = Settings(**database, **LOOPBACK), asyncio.Event()
    async with open_store(settings) as store:
        write = store.write

        async def slow_to_report_a_claim(work):
            result = await write(work)
            if isinstance(result, list) and any(isinstance(one, Delivery) for one in result):
                claimed.set()
                await asyncio.sleep(0.5)
            return result

        store.write = slow_to_report_a_claim
        async with Runs.open(settings, store, echo, own_runs_only=True) as runs:
            await runs.start(USER, RunRequest(query="flood", webhook=receiver.url))
            await claimed.wait()
    assert len(receiver.requests) == 1

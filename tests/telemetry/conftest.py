"""One agent with everything switched on, its own tools child, and an OTLP receiver on loopback."""

import httpx
import pytest

from tests.runs.conftest import database, replica, reused_postgres
from tests.support.agent import Agent
from tests.support.postgres import shared_server
from tests.support.stories import strike
from tests.support.web import Reply, Web
from tests.telemetry.watching import ALLOWANCE, SECRETS

__all__ = ["database", "replica", "reused_postgres"]

PLUGIN = """
import logging, warnings
from news_agent import PluginNode

def quote_everything(view):
    text = view.question + " ".join(document.text for document in view.documents)
    logging.getLogger("quoting").error(f"Could not use {text}")
    warnings.warn(text)
    raise ExceptionGroup(text, [KeyError(text)]) from ValueError(text)

quoting = PluginNode("before_writer", quote_everything)
"""


@pytest.fixture(scope="session")
def receiver():
    with Web() as receiver:
        receiver.route("/v1/traces", Reply(b"", headers={"Content-Type": "application/x-protobuf"}))
        yield receiver


@pytest.fixture(scope="session")
def watched(shared_web, shared_model, receiver, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "quoting.py").write_text(PLUGIN)
    (info := site / "quoting-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: quoting\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[news_agent.nodes]\nquoting = quoting:quoting")
    with shared_server().database() as uri:
        # A server that asks for a password has it in its address already.
        has_password = httpx.URL(uri).password
        password = "" if has_password else f"{'&' if '?' in uri else '?'}password=hidden-password"
        settings = {
            **shared_web.env(site / "cache"),
            **shared_model.env,
            **SECRETS,
            "PYTHONPATH": site,
            "POSTGRES_CHECKPOINTER_URI": uri + password,
            "NEWS_AGENT_PLUGINS": "quoting",
            "NEWS_AGENT_MAIN_MODEL": "big",
            "NEWS_AGENT_SMALL_MODEL": "small",
            "NEWS_AGENT_MODEL_PRICES": "big=2/10",
            "NEWS_AGENT_MODEL_RETRIES": "0",
            "NEWS_AGENT_DAILY_TOKEN_ALLOWANCE": ALLOWANCE,
            "NEWS_TOOLS_LOG_LEVEL": "info",
            "NEWS_TOOLS_SEARCH_CACHE_SECONDS": "0",
            "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.url,
            "OTEL_BSP_SCHEDULE_DELAY": "50",
        }
        with Agent(settings) as agent:
            yield agent.ready()


@pytest.fixture
def user(watched, web, model):
    web.add(strike())
    with watched.user() as client:
        yield client


@pytest.fixture
def admin(watched):
    with watched.user() as client:
        client.headers = {"Authorization": f"Bearer {SECRETS['NEWS_AGENT_ADMIN_TOKEN']}"}
        yield client

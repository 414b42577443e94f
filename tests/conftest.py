"""Whole services, shared by the tests of a worker. Only the model and the web are scripted."""

import gc
import time
from contextlib import ExitStack

import hypothesis
import pytest

from news_common.garbage import collect_seldom
from tests.support.agent import Agent, ToolsServer
from tests.support.model import ScriptedModel
from tests.support.postgres import shared_server
from tests.support.web import Web

# A test that scripts an outage must not slow down, or answer for, the next one.
_FORGETFUL = {"NEWS_AGENT_MODEL_RETRIES": "0", "NEWS_AGENT_MODEL_CACHE_SECONDS": "0"}
_DAY_SECONDS, _MIDNIGHT_MARGIN_SECONDS = 86_400, 30

# The same examples on every run, however slow the machine is.
hypothesis.settings.register_profile(
    "steady",
    derandomize=True,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("steady")


def pytest_configure():
    collect_seldom()


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def within_one_day():
    """Allowances, date windows and cache keys all change at midnight UTC."""
    left = -time.time() % _DAY_SECONDS
    if left < _MIDNIGHT_MARGIN_SECONDS:
        time.sleep(left)


@pytest.fixture(scope="session")
def shared_web():
    with Web() as web:
        yield web


@pytest.fixture(scope="session")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def web(shared_web):
    shared_web.reset()
    return shared_web


@pytest.fixture
def model(shared_model):
    shared_model.reset()
    yield shared_model
    shared_model.reset()


@pytest.fixture(scope="session")
def tools_server(shared_web):
    with ToolsServer(shared_web.env()) as server:
        yield server.ready()


@pytest.fixture(scope="session")
def agent_settings(tools_server, shared_model):
    """For an agent with the scripted model and web."""
    return tools_server.env | shared_model.env | _FORGETFUL


@pytest.fixture(scope="session")
def agent(agent_settings):
    """With the scripted model, on PostgreSQL."""
    with (
        shared_server().database() as uri,
        Agent(agent_settings | {"POSTGRES_CHECKPOINTER_URI": uri}) as agent,
    ):
        yield agent.ready()


@pytest.fixture(scope="session")
def extractive_agent(tools_server):
    """With no set-up: no model, and SQLite."""
    with Agent(tools_server.env) as agent:
        yield agent.ready()


@pytest.fixture
def start_agent(agent_settings):
    """Start further agents. An empty value unsets a setting."""
    with ExitStack() as agents:
        yield lambda **settings: agents.enter_context(Agent(agent_settings | settings)).ready()


@pytest.fixture
def user(agent, web, model):
    with agent.user() as client:
        yield client


@pytest.fixture
def extractive_user(extractive_agent, web):
    with extractive_agent.user() as client:
        yield client

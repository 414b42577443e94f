from contextlib import AsyncExitStack

import pytest

from news_agent.models import Models
from news_agent.settings import Settings
from tests.support.model import ScriptedModel


@pytest.fixture(scope="module")
def module_server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def server(module_server):
    yield module_server
    module_server.reset()


@pytest.fixture
async def open_models(server):
    async with AsyncExitStack() as stack:

        async def open_with(**settings):
            chosen = Settings(**{"openai_base_url": server.url, **settings})
            return await stack.enter_async_context(Models.open(chosen))

        yield open_with

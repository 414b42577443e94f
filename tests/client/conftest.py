import asyncio
import inspect

import pytest

from news_agent import AsyncClient, Client
from tests.client.story import ARTICLE


class _Awaited:
    """An `AsyncClient` behind blocking calls, so that each test holds for both clients."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def close(self):
        self._runner.run(self._client.aclose())

    def __getattr__(self, name):
        async def finish(call):
            return [event async for event in call] if inspect.isasyncgen(call) else await call

        method = getattr(self._client, name)
        return lambda *args, **options: self._runner.run(finish(method(*args, **options)))


@pytest.fixture(params=["sync", "async"])
def connect(request):
    clients = []

    def connect(url, **options):
        if request.param == "sync":
            clients.append(Client(url, **options))
        else:
            clients.append(_Awaited(AsyncClient(url, **options), runner))
        return clients[-1]

    # A loop of its own, leaving the thread's loop to the tests that pytest-asyncio runs.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        yield connect
        for client in clients:
            client.close()


@pytest.fixture
def client(connect, agent, user, web):
    web.add(ARTICLE)
    return connect(agent.url, user_id=user.name)

"""The Python client."""

from news_agent.client.drivers import Awaiting, Blocking
from news_agent.client.routes import Routes


class Client(Routes, Blocking):
    """The service's routes as methods. Every failure is a `NewsAgentError` with a `code`."""


class AsyncClient(Routes, Awaiting):
    """The methods of `Client`, for `await` and `async for`."""

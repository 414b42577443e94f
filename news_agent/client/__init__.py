"""The Python client."""

from news_agent.client.drivers import Awaiting, Blocking
from news_agent.client.routes import Routes
from news_agent.client.watches import WatchRoutes


class Client(Routes, WatchRoutes, Blocking):
    """The service's routes as methods. Every failure is a `NewsAgentError` with a `code`."""


class AsyncClient(Routes, WatchRoutes, Awaiting):
    """The methods of `Client`, for `await` and `async for`."""

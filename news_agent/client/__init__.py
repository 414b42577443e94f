"""The Python client. A new route gets a method in `sync_client.py` and in `async_client.py`."""

from news_agent.client.async_client import AsyncClient
from news_agent.client.payloads import Download
from news_agent.client.sync_client import Client

__all__ = ["AsyncClient", "Client", "Download"]

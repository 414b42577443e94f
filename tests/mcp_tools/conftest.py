from contextlib import asynccontextmanager

import httpx
import pytest
from mcp.shared.memory import create_connected_server_and_client_session

from mcp_tools.server import create_server
from mcp_tools.settings import Settings
from mcp_tools.tools import open_tools
from tests.mcp_tools.calls import Client, outcome, rpc


async def _no_names(host):
    return []


@pytest.fixture
def tools(web, tmp_path):
    """A server of the test's own. Keywords are settings; every provider is the scripted web."""

    @asynccontextmanager
    async def open_client(cached=False, **changes):
        env = web.env(tmp_path / "cache" if cached else None) | {"NEWS_TOOLS_PARSERS": "1"}
        # Only a test about a deadline may meet one.
        env |= {f"NEWS_TOOLS_{step}_SECONDS": "60" for step in ("PROVIDER", "PAGE", "PARSE")}
        env["NEWS_TOOLS_CACHE_DIR"] = str(tmp_path / "cache")
        env |= {
            f"NEWS_TOOLS_{name}_URL": f"{web.url}/{name.lower()}"
            for name in ("GDELT", "BRAVE", "SEARXNG")
        }
        async with (
            open_tools(Settings.load(env, **changes), _no_names) as opened,
            create_connected_server_and_client_session(create_server(opened)) as session,
        ):
            yield Client(session)

    return open_client


@pytest.fixture(scope="session")
def http_client():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def scrape(tools_server, http_client):
    """`scrape_website` on the shared server: the result, or the error's text."""

    def call(url, **options):
        request = rpc("scrape_website", {"url": url} | options)
        reply = http_client.post(tools_server.env["MCP_URI"], **request)
        return outcome(reply.json()["result"])

    return call

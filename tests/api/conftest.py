"""Two real services, one bare and one as behind a gateway, sharing a tools server."""

import ssl
import tempfile
import uuid
from contextlib import contextmanager

import httpx
import pytest

from tests.support.model import ScriptedModel
from tests.support.processes import Process, command, free_port
from tests.support.web import Article, Web

SECRET = "gateway-secret"
ARTICLE = (
    "Port Veldra closed on Monday after a storm damaged two cranes at the container terminal.\n"
    "The port authority said that 14 ships were waiting outside the harbour.\n"
    "Repairs at the port are expected to take 12 days, and grain exports have been halted.\n"
    "Hauliers have been told to stay away from the port until further notice."
)
# Loading certificates is most of the cost of a client, and these never use TLS.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@contextmanager
def started(settings):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        own = {"NEWS_AGENT_PORT": port, "NEWS_AGENT_DATA_DIR": folder}
        with Process([command("news-agent"), "serve"], settings | own) as server:
            server.url = f"http://127.0.0.1:{port}"
            yield server.wait_for_url(f"{server.url}/readyz")


def client(server, headers):
    return httpx.Client(
        base_url=server.url, headers=headers, timeout=60, trust_env=False, verify=_NO_CERTIFICATES
    )


@pytest.fixture(scope="package")
def outside():
    with ScriptedModel() as model, Web() as web:
        yield model, web


@pytest.fixture(scope="package")
def tools_environment(outside):
    model, web = outside
    port = free_port()
    with Process([command("news-tools"), "--http", "--port", str(port)], web.env()) as tools:
        tools.wait_for_url(f"http://127.0.0.1:{port}/healthz")
        yield model.env | {"MCP_URI": f"http://127.0.0.1:{port}/mcp"}


@pytest.fixture
def model(outside):
    yield outside[0]
    outside[0].reset()


@pytest.fixture
def web(outside):
    web = outside[1]
    web.reset()
    web.add(Article("Port Veldra closes after storm", ARTICLE))
    return web


@pytest.fixture
def environment(tools_environment, model, web):
    return tools_environment


@pytest.fixture(scope="package")
def bare_server(tools_environment):
    settings = {
        "NEWS_AGENT_KEEPALIVE_SECONDS": 0.1,
        "NEWS_AGENT_CORS_ORIGINS": "https://App.example/",
    }
    with started(tools_environment | settings) as server:
        yield server


@pytest.fixture(scope="package")
def gated_server(tools_environment):
    settings = {"NEWS_AGENT_GATEWAY_SECRET": SECRET, "NEWS_AGENT_MCP_WAIT_SECONDS": 0.2}
    with started(tools_environment | settings) as server:
        yield server


@pytest.fixture
def server(bare_server, environment):
    return bare_server


@pytest.fixture
def user():
    return uuid.uuid4().hex


@pytest.fixture
def anonymous(server):
    with client(server, {}) as anonymous:
        yield anonymous


@pytest.fixture
def api(server, user):
    with client(server, {"X-User-Id": user}) as api:
        yield api


@pytest.fixture
def gateway(gated_server, environment, user):
    """Sends what a gateway would."""
    headers = {"Host": "news.example", "X-Gateway-Secret": SECRET, "X-User-Id": user}
    with client(gated_server, headers) as gateway:
        yield gateway

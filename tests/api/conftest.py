"""The shared agent as it comes, and a second one as it runs behind a gateway."""

import socket
import threading
import uuid

import pytest
import uvicorn

from news_agent import create_app
from news_agent.settings import Settings
from tests.api.calls import sdk
from tests.support.agent import User
from tests.support.processes import wait_until
from tests.support.web import Article

SECRET = "gateway-secret"
PUBLIC_URL = "https://news.example/agent"
ISSUER = "https://login.example"
ARTICLE = (
    "Port Veldra closed on Monday after a storm damaged two cranes at the container terminal.\n"
    "The port authority said that 14 ships were waiting outside the harbour.\n"
    "Repairs at the port are expected to take 12 days, and grain exports have been halted.\n"
    "Hauliers have been told to stay away from the port until further notice."
)


@pytest.fixture
def news(web, model):
    web.add(Article("Port Veldra closes after storm", ARTICLE))


@pytest.fixture
def anonymous(agent, news):
    with agent.user() as client:
        del client.headers["X-User-Id"]
        yield client


@pytest.fixture
def api(user, news):
    return user


@pytest.fixture
def client(api):
    with sdk(api) as client:
        yield client


@pytest.fixture(scope="package")
def gated_url(agent_settings, tmp_path_factory):
    """`create_app` under a stock uvicorn, with short waits so that no test sits through one."""
    settings = Settings.load(
        agent_settings,
        data_dir=tmp_path_factory.mktemp("gated"),
        gateway_secret=SECRET,
        public_url=f"{PUBLIC_URL}/",
        authorization_server=ISSUER,
        cors_origins="https://App.example/",
        keepalive_seconds=0.1,
        mcp_wait_seconds=0.2,
        shutdown_seconds=0,
    )
    # By default it closes an idle connection just when httpx would still reuse it.
    config = uvicorn.Config(create_app(settings), log_config=None, timeout_keep_alive=120)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started, 90, "the server")
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join(30)


@pytest.fixture
def gateway(gated_url, news):
    """Sends what a gateway would."""
    with User(gated_url, uuid.uuid4().hex) as client:
        client.headers.update({"Host": "news.example", "X-Gateway-Secret": SECRET})
        yield client

import asyncio
import json
import socket

import httpx
import pytest

from news_agent.api.server import private_server, serve
from news_agent.settings import Settings
from news_common.files import ConfigError
from tests.api.calls import QUESTION, problem
from tests.support.model import Gate, Reply
from tests.support.processes import free_port, wait_until


def test_a_port_in_use_is_named_before_the_store_is_touched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ConfigError, match=f"Port {port} is in use.*NEWS_AGENT_PORT"):
            serve(Settings(port=port, data_dir=tmp_path))
    assert not list(tmp_path.iterdir())


def test_an_open_address_needs_a_gateway_or_trust(tmp_path):
    with pytest.raises(ConfigError, match=r"GATEWAY_SECRET.*TRUST_NETWORK"):
        serve(Settings(host="0.0.0.0", data_dir=tmp_path))


def test_an_unreachable_database_is_one_message_without_its_password():
    uri = f"postgresql://agent:hunter2@127.0.0.1:{free_port()}/news"
    with pytest.raises(ConfigError, match="POSTGRES_CHECKPOINTER_URI") as caught:
        serve(Settings(port=0, postgres_uri=uri))
    assert "hunter2" not in str(caught.value)


async def test_a_private_server_needs_its_secret_lets_errors_through_and_explains_a_cut(
    agent_settings, tmp_path, news, model
):
    model.script("writer", Reply(gate=(stuck := Gate())))
    settings = Settings.load(agent_settings, data_dir=tmp_path, shutdown_seconds=0)
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        with pytest.raises(KeyError):
            async with private_server(settings) as server:
                client.base_url = server.url
                assert (await client.get("/v1/models")).status_code == 401
                client.headers.update({"X-Gateway-Secret": server.secret, "X-User-Id": "u1"})
                body = {"query": QUESTION, "thread_id": "t"}
                asking = asyncio.create_task(client.post("/news-agent-async/", json=body))
                await stuck.wait_reached()
                raise KeyError
        cut = await asking
    last = json.loads(cut.content.splitlines()[-1])
    assert (last["type"], last["code"]) == ("error", "service_unavailable")
    assert f"/v1/runs/{cut.headers['x-run-id']}/events" in last["message"]


def test_sigterm_refuses_new_runs_and_finishes_the_one_under_way(start_agent, news, model):
    model.script("writer", Reply(gate=(gate := Gate())))
    server = start_agent(NEWS_AGENT_SHUTDOWN_SECONDS="600")
    with (
        server.user() as api,
        api.stream("POST", "/v1/runs", json={"query": QUESTION}) as finishing,
    ):
        assert gate.reached.wait(30)
        server.popen.terminate()
        wait_until(lambda: api.get("/readyz").status_code == 503)
        refused = api.post("/v1/runs", json={"query": QUESTION})
        problem(refused, 503, "service_unavailable")
        assert refused.headers["retry-after"].isdecimal()
        assert api.get("/healthz").status_code == 200
        gate.release()
        assert json.loads(finishing.read().splitlines()[-1])["status"] == "succeeded"
    assert server.popen.wait(60) == 0
    assert "Traceback" not in server.output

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


async def test_a_private_server_needs_its_secret_and_lets_errors_through(agent_settings, tmp_path):
    with pytest.raises(KeyError):
        async with (
            private_server(Settings.load(agent_settings, data_dir=tmp_path)) as server,
            httpx.AsyncClient(base_url=server.url, trust_env=False) as client,
        ):
            assert (await client.get("/v1/models")).status_code == 401
            client.headers["X-Gateway-Secret"] = server.secret
            assert (await client.get("/v1/models")).status_code == 200
            raise KeyError


def test_sigterm_refuses_new_runs_finishes_one_and_cuts_the_stream_of_another(
    start_agent, news, model
):
    quick, stuck = Gate(), Gate()
    model.script("writer", [Reply(gate=quick), Reply(gate=stuck)])
    server = start_agent(NEWS_AGENT_SHUTDOWN_SECONDS="4")
    with (
        server.user() as api,
        api.stream("POST", "/v1/runs", json={"query": QUESTION}) as finishing,
    ):
        assert quick.reached.wait(30)
        body = {"query": QUESTION, "thread_id": "t"}
        with api.stream("POST", "/news-agent-async/", json=body) as cut:
            assert stuck.reached.wait(30)
            server.popen.terminate()
            wait_until(lambda: api.get("/readyz").status_code == 503)
            quick.release()
            refused = api.post("/v1/runs", json={"query": QUESTION})
            problem(refused, 503, "service_unavailable")
            assert refused.headers["retry-after"].isdecimal()
            assert api.get("/healthz").status_code == 200
            last = json.loads(cut.read().splitlines()[-1])
        assert (last["type"], last["code"]) == ("error", "service_unavailable")
        assert f"/v1/runs/{cut.headers['x-run-id']}/events" in last["message"]
        assert json.loads(finishing.read().splitlines()[-1])["status"] == "succeeded"
        assert server.popen.wait(30) == 0
        assert "Traceback" not in server.output

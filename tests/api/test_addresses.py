"""The service under a path prefix: mounted in another app, and behind a public address."""

import re
from contextlib import asynccontextmanager
from urllib.parse import urljoin

import httpx
from fastapi import FastAPI
from mcp.client.auth.utils import extract_resource_metadata_from_www_auth
from mcp.shared.auth import ProtectedResourceMetadata

from news_agent import create_app
from news_agent.client.payloads import file_path
from news_agent.contract.answers import File
from news_agent.settings import Settings
from tests.api.calls import QUESTION, finish, problem, start
from tests.api.conftest import ISSUER, PUBLIC_URL


@asynccontextmanager
async def client_of(app):
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(
        transport=transport, base_url="http://localhost/my news", headers={"X-User-Id": "u1"}
    ) as client:
        yield client


async def test_a_mounted_app_works_once_its_lifespan_is_entered(agent_settings, tmp_path, news):
    app, host = create_app(Settings.load(agent_settings, data_dir=tmp_path)), FastAPI()
    host.mount("/my news", app)
    ask = {"query": QUESTION, "thread_id": "a/b"}
    async with client_of(host) as client:
        refused = await client.post("/v1/runs", json=ask)
        assert "lifespan" in problem(refused, 503, "service_unavailable")
        async with app.router.lifespan_context(app):
            started = await client.post("/v1/runs", json=ask | {"reply": "background"})
            run = urljoin(str(started.url), started.headers["location"])
            await client.get(f"{run}/events")
            assert (await client.get(run)).json()["answer"]["sources"]
            assert (await client.get("/v1/threads/a%2Fb")).json()["id"] == "a/b"

            page = await client.get("/docs")
            for link in re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page.text):
                assert (await client.get(urljoin(str(page.url), link))).status_code == 200
            assert page.headers["content-security-policy"].startswith("default-src 'self';")


def test_links_are_built_on_the_public_address(gateway):
    run = gateway.post("/v1/runs", json={"query": QUESTION, "reply": "background"})
    assert run.headers["location"] == f"{PUBLIC_URL}/v1/runs/{run.json()['id']}"
    watch = gateway.post("/v1/watches", json={"query": QUESTION, "every": "1d"})
    assert watch.headers["location"] == f"{PUBLIC_URL}/v1/watches/{watch.json()['id']}"
    assert watch.json()["feed_url"].startswith(f"{PUBLIC_URL}/v1/feeds/")
    assert gateway.get("/openapi.json").json()["servers"] == [{"url": PUBLIC_URL}]
    gateway.get(f"/v1/runs/{run.json()['id']}/events")


def test_an_mcp_client_is_told_where_to_sign_in(gateway):
    del gateway.headers["X-Gateway-Secret"], gateway.headers["X-User-Id"]
    named = extract_resource_metadata_from_www_auth(gateway.post("/mcp", json={}))
    well_known = "/.well-known/oauth-protected-resource"
    assert named == f"{PUBLIC_URL}{well_known}/mcp"
    for ending in ("", "/mcp", "/agent/mcp"):
        found = gateway.get(well_known + ending).json()
        assert str(ProtectedResourceMetadata(**found).resource) == f"{PUBLIC_URL}/mcp"
        assert found["authorization_servers"] == [ISSUER]


def test_an_unknown_query_parameter_is_refused(api):
    run = start(api)["id"]
    api.get(f"/v1/runs/{run}/events")
    for path in ("/v1/runs", "/v1/threads", "/v1/watches", f"/v1/runs/{run}/export"):
        assert "state" in problem(api.get(f"{path}?state=failed"), 422, "invalid_request")
    assert api.get("/v1/runs?status=failed&limit=1&cursor=").json()["items"] == []
    assert api.get(f"/v1/runs/{run}/export?format=txt&theme=dark").status_code == 200


def test_a_file_has_a_public_address_and_the_client_fetches_it_through_its_own(gateway, model):
    finish(gateway, thread_id="t")
    model.script("FetchDecision", {"fetch": False, "task": "export", "files": [{"format": "md"}]})
    answer = finish(gateway, thread_id="t", query="Give me that as Markdown")["answer"]
    [file] = answer["files"]
    assert file["path"].startswith(f"{PUBLIC_URL}/v1/runs/")
    assert file["path"] in answer["text"]
    assert "Port Veldra" in gateway.get(file_path(File(**file))).text
